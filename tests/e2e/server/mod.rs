//! The process: its certificate, its connections, and its limits.

mod certificates;
mod connections;
mod containment;
pub mod faults;
mod load;
