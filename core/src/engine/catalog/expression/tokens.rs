//! Splits an expression into words, quoted text and symbols.

use crate::engine::catalog::Name;

/// Longer ones first, so that `<=` is not read as `<`.
const SYMBOLS: [&str; 14] = [
    "&&", "||", "==", "!=", "<=", ">=", "<", ">", "!", "(", ")", "[", "]", ",",
];

pub struct Tokens {
    rest: Name,
}

impl Tokens {
    pub fn new(text: Name) -> Self {
        Self {
            rest: text.trim_start(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.rest.is_empty()
    }

    /// Takes `token`, a symbol or a word, if it is next.
    pub fn eat(&mut self, token: &str) -> bool {
        let symbol = SYMBOLS
            .into_iter()
            .find(|symbol| self.rest.starts_with(symbol));
        let next = symbol.unwrap_or_else(|| self.peek_word());
        if next == token {
            self.skip(token.len());
        }
        next == token
    }

    pub fn expect(&mut self, token: &str) -> Result<(), String> {
        if self.eat(token) {
            Ok(())
        } else {
            Err(self.expected(&format!("`{token}`")))
        }
    }

    /// A name or a number.
    pub fn word(&mut self) -> Result<Name, String> {
        let word = self.peek_word();
        if word.is_empty() {
            return Err(self.expected("a name or a number"));
        }
        self.skip(word.len());
        Ok(word)
    }

    pub fn at_quote(&self) -> bool {
        self.rest.starts_with('\'')
    }

    pub fn quoted(&mut self) -> Result<Name, String> {
        let quoted = self
            .rest
            .strip_prefix('\'')
            .and_then(|rest| rest.split_once('\''));
        let (text, rest) = quoted.ok_or_else(|| self.expected("text in single quotes"))?;
        self.rest = rest.trim_start();
        Ok(text)
    }

    pub fn expected(&self, what: &str) -> String {
        format!("expected {what} at {:?}", self.rest)
    }

    fn peek_word(&self) -> Name {
        let mut words = self
            .rest
            .split(|c: char| !c.is_ascii_alphanumeric() && !"_.-".contains(c));
        words.next().unwrap_or_default()
    }

    fn skip(&mut self, length: usize) {
        self.rest = self.rest.get(length..).unwrap_or_default().trim_start();
    }
}
