//! Kubernetes' own kinds, and the parts that all objects have.

pub mod known_metadata;
pub mod metadata;
pub mod pod;
pub mod selector;
pub mod surroundings;
pub mod target;
