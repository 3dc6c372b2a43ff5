//! One file for each output format.

pub mod github;
pub mod gitlab;
pub mod json;
pub mod junit;
pub mod markdown;
pub mod policy_report;
pub mod sarif;
pub mod text;
