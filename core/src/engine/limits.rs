//! What keeps one object from harming another: limits on its work, and a fence around a panic.
//!
//! docs/webhook.md states those that show in a verdict.

use std::panic::{AssertUnwindSafe, catch_unwind};

/// An object with more gets `object-too-large`. A cron trigger for each hour of a week takes 168.
pub const TRIGGERS: usize = 500;
/// The same for its fields and list items. A ScaledJob with 500 variables from Secrets has 3,000.
pub const VALUES: usize = 20_000;

/// Past this many, the least severe findings are left out.
pub const FINDINGS: usize = 1000;
/// Each takes a pass over a container's env.
pub const VARIABLES: usize = 256;
/// Keys that a scaler does not read. Each is compared with those that it does.
pub const UNREAD_KEYS: usize = 2000;
/// Lookups of other objects, and the entries in those that are followed in turn.
pub const REFERENCES: usize = 20_000;
/// Searches for a similar name, and the names of about the right length that one compares.
pub const SUGGESTIONS: usize = 16;
pub const CANDIDATES: usize = 512;

/// `None` if `work` panics. The process's panic hook has logged and counted that by then.
pub fn contained<T>(work: impl FnOnce() -> T) -> Option<T> {
    // Callers drop whatever `work` has built, and rules change nothing else.
    catch_unwind(AssertUnwindSafe(work)).ok()
}
