//! What KEDA and the HPA do with an object: its triggers' values give replica counts, with reasons.
//!
//! [`Settings`] are what the object asks for, and answer the common questions. A [`Run`] plays
//! values over time.

mod ask;
mod cron;
mod hpa;
mod jobs;
mod profile;
mod reason;
mod run;
mod settings;
mod state;
#[cfg(test)]
mod tests;
mod triggers;
mod workload;

pub use ask::{Demand, MetricType, Tolerance};
pub use cron::Window;
pub use jobs::Strategy;
pub use profile::Settled;
pub use reason::{duration, number};
pub use run::{Change, Run, Start};
pub use settings::{FallbackBehavior, Modifiers, Pause, Settings, Source, Trigger, Unmodelled};

/// A length of time, or a time counted from the object's creation.
pub type Seconds = i64;

/// A trigger's value. `None` if it cannot be read.
pub type Value = Option<f64>;
