//! YAML and JSON as kubectl reads them, with the place of every value.

mod error;
mod file;
mod lines;
mod node;
mod parse;
mod repair;
mod scalar;
pub mod splice;
mod split;
mod tabs;
#[cfg(test)]
mod tests;

pub use error::{Error, Problem};
pub use file::TextFile;
use lines::Lines;
pub use lines::{Position, line_around, words};
pub use node::{Content, Entry, Node, Span};
pub use parse::parse;
pub use split::split;

/// The most text in one stream. It also lets an offset fit in 32 bits.
pub const MAX_BYTES: usize = 1 << 30;
/// The deepest nesting. The largest CRDs reach about 40.
const MAX_DEPTH: usize = 200;
/// Aliases may make a document this many times larger, plus [`ALIAS_ALLOWANCE`].
const MAX_ALIAS_FACTOR: usize = 10;
const ALIAS_ALLOWANCE: usize = 4 << 20;

/// The documents of a stream, without the empty ones and without map entries that are null.
/// A document that cannot be read does not hide those after it.
pub fn values(text: &str) -> impl Iterator<Item = Result<serde_json::Value, Error>> {
    split(text).filter_map(|span| match parse(text, span) {
        Ok(node) if node.is_null() => None,
        result => Some(result.map(|node| node.to_value())),
    })
}
