//! How each deploy tool applies objects.

mod argo_cd;
mod flux;
pub mod helm;
mod kubectl;
mod tools;
mod velero;
