//! A formula's words.

use super::Problem;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Token<'a> {
    Name(&'a str),
    Number(&'a str),
    /// An operator, a bracket or a keyword.
    Symbol(&'a str),
}

/// Longer ones first.
const SYMBOLS: [&str; 31] = [
    "**", "==", "!=", "<=", ">=", "&&", "||", "??", "..", "?:", "+", "-", "*", "/", "%", "^", "<",
    ">", "!", "?", ":", "(", ")", "[", "]", ",", ";", "=", "{", "}", "#",
];
/// What starts a string, comment, member or pipe.
const UNSUPPORTED: [&str; 11] = [
    "#acc", "#index", "\"", "'", "`", "//", "/*", "$", "::", "?.", "|",
];

pub fn tokens(formula: &str) -> Result<Vec<Token<'_>>, Problem<'_>> {
    let mut tokens = Vec::new();
    let mut rest = formula.trim_start();
    while !rest.is_empty() {
        let (token, after) = next(rest)?;
        tokens.push(token);
        rest = after.trim_start();
    }
    Ok(tokens)
}

fn next(text: &str) -> Result<(Token<'_>, &str), Problem<'_>> {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let split = |length: usize| text.split_at_checked(length).unwrap_or((text, ""));

    if text
        .strip_prefix('.')
        .unwrap_or(text)
        .starts_with(|c: char| c.is_ascii_digit())
    {
        let (number, rest) = split(number_length(text));
        return match rest.starts_with(is_word) {
            // Hexadecimal and its like.
            true if number == "0" => Err(Problem::Unsupported),
            true => Err(Problem::Unexpected(
                text.split(|c| !is_word(c) && c != '.').next(),
            )),
            false => Ok((Token::Number(number), rest)),
        };
    }
    if text.starts_with(is_word) {
        let (word, rest) = split(text.find(|c| !is_word(c)).unwrap_or(text.len()));
        return match word {
            "and" | "or" | "not" | "in" | "let" => Ok((Token::Symbol(word), rest)),
            "if" | "else" | "matches" | "contains" | "startsWith" | "endsWith" => {
                Err(Problem::Unsupported)
            }
            _ => Ok((Token::Name(word), rest)),
        };
    }
    if !text.starts_with("||") && UNSUPPORTED.iter().any(|start| text.starts_with(start)) {
        return Err(Problem::Unsupported);
    }
    match SYMBOLS
        .iter()
        .find_map(|symbol| Some((*symbol, text.strip_prefix(symbol)?)))
    {
        Some((symbol, rest)) => Ok((Token::Symbol(symbol), rest)),
        None if text.starts_with('.') => Err(Problem::Unsupported),
        None => Err(Problem::Unexpected(Some(
            split(text.chars().next().map_or(0, char::len_utf8)).0,
        ))),
    }
}

fn number_length(text: &str) -> usize {
    fn after_digits(text: &str) -> &str {
        text.trim_start_matches(|c: char| c.is_ascii_digit() || c == '_')
    }
    let mut rest = after_digits(text);
    if let Some(fraction) = rest
        .strip_prefix('.')
        .filter(|fraction| !fraction.starts_with('.'))
    {
        rest = after_digits(fraction);
    }
    if let Some(exponent) = rest.strip_prefix(['e', 'E']) {
        rest = after_digits(exponent.strip_prefix(['+', '-']).unwrap_or(exponent));
    }
    text.len() - rest.len()
}
