//! Byte offsets to lines and columns.

use std::{fmt, ops::Range};

/// A line and a column in characters, both counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.line, self.column)
    }
}

/// A cursor over a text. A lookup costs its distance from the last one, so that many findings
/// in one file, or on one line of compact JSON, take linear time.
pub struct Lines<'a> {
    text: &'a str,
    offset: usize,
    at: Position,
}

impl<'a> Lines<'a> {
    pub fn new(text: &'a str) -> Self {
        let at = Position { line: 1, column: 1 };
        Self {
            text,
            offset: 0,
            at,
        }
    }

    pub fn position(&mut self, offset: usize) -> Position {
        let offset = self.text.floor_char_boundary(offset);
        let between = self.offset.min(offset)..self.offset.max(offset);
        let breaks = between.clone().filter(|&at| self.ends_line(at)).count();
        let width = |range| self.text.get(range).map_or(0, |s: &str| s.chars().count());
        let Position { line, column } = self.at;
        let forward = offset >= self.offset;
        self.at = Position {
            line: if forward {
                line + breaks
            } else {
                line - breaks
            },
            column: match breaks {
                0 if forward => column + width(between),
                0 => column - width(between),
                _ => 1 + width(self.start_of_line(offset)..offset),
            },
        };
        self.offset = offset;
        self.at
    }

    fn start_of_line(&self, offset: usize) -> usize {
        let previous = (0..offset).rfind(|&at| self.ends_line(at));
        previous.map_or(0, |at| at + 1)
    }

    fn ends_line(&self, at: usize) -> bool {
        let bytes = self.text.as_bytes();
        match bytes.get(at) {
            Some(b'\r') => bytes.get(at + 1) != Some(&b'\n'),
            byte => byte == Some(&b'\n'),
        }
    }
}

/// The line that holds `offset`, without its line end.
pub fn line_around(text: &str, offset: usize) -> Range<usize> {
    let (before, after) = text.split_at(text.floor_char_boundary(offset));
    let start = before.rfind(['\n', '\r']).map_or(0, |at| at + 1);
    start..before.len() + after.find(['\n', '\r']).unwrap_or(after.len())
}
