//! Byte offsets to lines and columns.

use std::{fmt, ops::Range};

/// A line and a column in characters, both counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.line, self.column)
    }
}

/// The position of every so many bytes, so that a lookup is quick even in one long line of JSON.
#[derive(Clone)]
pub struct Lines(Vec<Position>);

const STRIDE: usize = 1024;
const START: Position = Position { line: 1, column: 1 };

impl Lines {
    pub fn new(text: &str) -> Self {
        let mut at = START;
        let next = |start| {
            let here = at;
            at = advance(here, text, start..start + STRIDE);
            here
        };
        Self((0..=text.len()).step_by(STRIDE).map(next).collect())
    }

    pub fn position(&self, text: &str, offset: usize) -> Position {
        let offset = text.floor_char_boundary(offset);
        let known = self.0.get(offset / STRIDE).unwrap_or(&START);
        advance(*known, text, offset - offset % STRIDE..offset)
    }
}

fn advance(from: Position, text: &str, over: Range<usize>) -> Position {
    let rest = text.as_bytes().get(over.start..).unwrap_or_default();
    let part = rest.get(..over.len()).unwrap_or(rest);
    let is_lone_return = |at: usize| part[at] == b'\r' && rest.get(at + 1) != Some(&b'\n');
    let mut ends = part.iter().filter(|byte| **byte == b'\n').count();
    if part.contains(&b'\r') {
        ends += (0..part.len()).filter(|at| is_lone_return(*at)).count();
    }
    let last_end = (0..part.len()).rfind(|at| part[*at] == b'\n' || is_lone_return(*at));
    let line = last_end.map_or(0, |at| at + 1)..part.len();
    let characters = line.filter(|at| text.is_char_boundary(over.start + at));
    Position {
        line: from.line + ends,
        column: characters.count() + last_end.map_or(from.column, |_| 1),
    }
}

/// The names and kinds in text that may not parse.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_alphanumeric() && !matches!(c, '-' | '.'))
        .filter(|word| !word.is_empty())
}

/// The line that holds `offset`, without its line end.
pub fn line_around(text: &str, offset: usize) -> Range<usize> {
    let (before, after) = text.split_at(text.floor_char_boundary(offset));
    let start = before.rfind(['\n', '\r']).map_or(0, |at| at + 1);
    start..before.len() + after.find(['\n', '\r']).unwrap_or(after.len())
}
