//! All hiding of credentials in what scaleguard prints.
//!
//! The engine never holds a Secret's value, and hides the rest with [`credential::is_in`]. This is
//! for text that the engine has not seen: source files, and the words of other programs.
//!
//! [`credential::is_in`]: crate::engine::credential::is_in

mod manifest;
mod message;
mod public;
mod secrets;
#[cfg(test)]
mod tests;

pub use self::{
    manifest::{Excerpt, Mask, hide_lines, unparsed_excerpt},
    message::{message, regex},
    public::is_public,
    secrets::{Secrets, generator_values, is_secret, secret_values},
};

const HIDDEN: &str = "…";
