//! What KEDA's own release gets wrong.

mod facts;
mod known_bug;
mod operator;
#[cfg(test)]
mod tests;

pub use known_bug::RULE as KNOWN_BUG;
pub use operator::findings as of_operator;

use super::Entry;

pub static RULES: &[Entry] = &[
    (&KNOWN_BUG, Some(known_bug::check)),
    (&operator::VULNERABLE, None),
    (&operator::TOO_NEW, None),
];
