//! Writing for a terminal or a pipe.

use std::{
    borrow::Cow,
    fmt,
    io::{self, BufWriter, Write},
};

pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

fn is_active(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
}

/// Text from outside, such as a file's name, with nothing in it that a terminal would act on.
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(is_active) {
        return text.into();
    }
    text.chars()
        .map(|c| {
            if is_active(c) {
                c.escape_default().to_string()
            } else {
                c.to_string()
            }
        })
        .collect()
}

/// What an output is written in, which says how it can spell a character in another way.
#[derive(Clone, Copy, PartialEq)]
pub enum Syntax {
    /// The user's own bytes, or the program's.
    Verbatim,
    Text,
    Json,
    Xml,
}

impl Syntax {
    /// Without what a CI runner obeys wherever it stands in a line, as GitHub's and Azure's do.
    fn inert(self, text: &str) -> Cow<'_, str> {
        let hash = match self {
            Self::Verbatim => return text.into(),
            Self::Text => r"\#",
            Self::Json => r"\u0023",
            Self::Xml => "&#35;",
        };
        let mut text = Cow::from(text);
        if text.contains("##") {
            text = text
                .replace("##[", &format!("#{hash}["))
                .replace("##vso[", &format!("#{hash}vso["))
                .into();
        }
        // JSON itself escapes only the controls below the space.
        let is_raw = |c: char| c > '~' && is_active(c);
        if self == Self::Json && text.contains(is_raw) {
            let escape = |c: char| {
                if is_raw(c) {
                    format!("\\u{:04x}", u32::from(c))
                } else {
                    c.into()
                }
            };
            text = text.chars().map(escape).collect();
        }
        text
    }
}

/// Writes to standard output. A reader that leaves early, as `head` does, is no error.
pub fn to_stdout(
    syntax: Syntax,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let mut lines = Lines {
        out: BufWriter::with_capacity(64 << 10, io::stdout().lock()),
        pending: Vec::new(),
        syntax,
    };
    match write(&mut lines).and_then(|()| lines.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result,
    }
}

/// Writes a line to standard error, if that is open.
pub fn to_stderr(line: impl fmt::Display) {
    _ = writeln!(io::stderr(), "{}", Syntax::Text.inert(&line.to_string()));
}

/// Passes on whole lines, made inert.
struct Lines<W> {
    out: W,
    pending: Vec<u8>,
    syntax: Syntax,
}

impl<W: Write> Lines<W> {
    fn pass_on(&mut self) -> io::Result<()> {
        match str::from_utf8(&self.pending) {
            Ok(text) => self.out.write_all(self.syntax.inert(text).as_bytes())?,
            Err(_) => self.out.write_all(&self.pending)?,
        }
        self.pending.clear();
        Ok(())
    }
}

impl<W: Write> Write for Lines<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.pending.extend_from_slice(bytes);
        if bytes.ends_with(b"\n") {
            self.pass_on()?;
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.pass_on()?;
        self.out.flush()
    }
}
