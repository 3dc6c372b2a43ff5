//! KEDA's kinds, its operator, and the workloads that it scales.

pub mod authentication;
pub mod job;
pub mod operator;
pub mod scaled;
pub mod vault;
pub mod workload;
