//! From paths to objects, and from findings back to the text.

mod diff;
mod discover;
mod document;
mod edit;
mod encoding;
mod fix;
mod identify;
mod locate;
mod manifests;
mod mask;
mod patch;
mod privacy;
mod repeats;
mod review;
mod schema;
mod source;
#[cfg(test)]
mod tests;
mod unread;
mod verdict;

pub use diff::diff;
pub use discover::Inputs;
pub use fix::{fix, json_patches};
pub use manifests::{File, Manifests};
pub use review::Review;
pub use source::{Role, Source};
pub use verdict::Verdict;
