//! Logs and counts every panic, contained or not.

use std::{
    collections::HashMap,
    sync::LazyLock,
    time::{Duration, Instant},
};

use parking_lot::Mutex;
use prometheus_client::metrics::counter::Counter;
use tracing::span::EnteredSpan;

/// The monitor meets a stored object's panic again on each pass.
const REPEAT_AFTER: Duration = Duration::from_secs(600);

pub static COUNT: LazyLock<Counter> = LazyLock::new(Counter::default);

/// `log` gets the place in the code. A panic's own message is dropped: it may quote a Secret.
pub fn report_with(log: fn(&str)) {
    let logged = Mutex::new(HashMap::<String, Instant>::new());
    std::panic::set_hook(Box::new(move |panic| {
        COUNT.inc();
        let place = panic
            .location()
            .map(ToString::to_string)
            .unwrap_or_default();
        let mut logged = logged.lock();
        if logged
            .get(&place)
            .is_none_or(|at| at.elapsed() > REPEAT_AFTER)
        {
            log(&place);
            logged.insert(place, Instant::now());
        }
    }));
}

/// Names the object in the log line of a panic, for as long as this is held.
pub fn span(namespace: &str, name: &str) -> EnteredSpan {
    tracing::error_span!("judging", namespace, name).entered()
}
