//! Tells the API server from other clients by the path that it calls.

use std::collections::HashSet;

use parking_lot::RwLock;

/// The path of a webhook configuration that names one itself. A secret path lies below it.
pub const PUBLIC_PATH: &str = "/validate";

#[derive(Default)]
pub struct Gate(RwLock<State>);

#[derive(Default)]
struct State {
    /// A keyed hash, so the time of a lookup says nothing of a near miss.
    paths: HashSet<String>,
    /// Whether every path will do. `None` until there has been a look at the configuration.
    is_open: Option<bool>,
}

impl Gate {
    pub fn set_paths(&self, paths: impl IntoIterator<Item = String>) {
        self.0.write().paths = paths.into_iter().collect();
    }

    pub fn set_open(&self, is_open: bool) {
        self.0.write().is_open = Some(is_open);
    }

    pub fn is_set(&self) -> bool {
        self.0.read().is_open.is_some()
    }

    pub fn admits(&self, path: &str) -> bool {
        let state = self.0.read();
        state.is_open == Some(true) || state.paths.contains(path)
    }
}
