//! What the webhook decides, and why.

mod changes;
pub mod control;
mod custom_rules;
mod installation;
mod producers;
pub mod rules;
mod versions;
