//! Secrets and ConfigMaps, and the objects whose controllers make them.

pub mod contents;
pub mod expected;
pub mod external_secret;
pub mod place;
pub mod producers;
