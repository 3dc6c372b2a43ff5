//! Keeps requests flowing while a test does its damage.

use std::{
    panic::{AssertUnwindSafe, catch_unwind, resume_unwind},
    sync::atomic::{AtomicBool, Ordering},
    thread,
    time::Duration,
};

/// Calls `check` over and over: before `action`, while it runs, and once more after it.
pub fn while_repeating<T>(check: impl Fn() + Sync, action: impl FnOnce() -> T) -> T {
    let done = AtomicBool::new(false);
    check();
    let outcome = thread::scope(|scope| {
        scope.spawn(|| {
            while !done.load(Ordering::Relaxed) {
                check();
                thread::sleep(Duration::from_millis(20));
            }
        });
        let outcome = catch_unwind(AssertUnwindSafe(action));
        done.store(true, Ordering::Relaxed);
        outcome.unwrap_or_else(|panic| resume_unwind(panic))
    });
    check();
    outcome
}
