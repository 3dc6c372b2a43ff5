//! Logs and counts every panic, contained or not.

use std::{
    cell::Cell,
    collections::HashMap,
    sync::LazyLock,
    time::{Duration, Instant},
};

use parking_lot::Mutex;
use prometheus_client::metrics::counter::Counter;

use crate::engine::model::Key;

/// The monitor meets a stored object's panic again on each pass.
const REPEAT_AFTER: Duration = Duration::from_secs(600);

pub static COUNT: LazyLock<Counter> = LazyLock::new(Counter::default);

thread_local! {
    /// A tracing span would format the name for each request.
    static JUDGED: Cell<Option<Key>> = const { Cell::new(None) };
}

/// `log` gets the place in the code, and the object if it is known. A panic's own message is dropped:
/// it may quote a Secret.
pub fn report_with(log: fn(&str, Option<&Key>)) {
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
            let object = JUDGED.try_with(Cell::take).ok().flatten();
            log(&place, object.as_ref());
            _ = JUDGED.try_with(|judged| judged.set(object));
            logged.insert(place, Instant::now());
        }
    }));
}

/// Names the object in the log line of a panic on this thread, for as long as this is held.
pub struct Judging(Option<Key>);

impl Judging {
    pub fn of(key: &Key) -> Self {
        Self(JUDGED.replace(Some(key.clone())))
    }
}

impl Drop for Judging {
    fn drop(&mut self) {
        JUDGED.set(self.0.take());
    }
}
