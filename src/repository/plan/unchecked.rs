//! What is not known of a unit, why, and what that can change.

use super::inputs::Source;
use crate::{engine::wording::quoted, repository::files::Miss};

#[derive(Clone)]
pub struct Unchecked {
    pub at: Source,
    pub cause: Cause,
    pub affects: Affects,
    /// A clause, such as `the chart "redis" is not in this repository`.
    pub reason: String,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Cause {
    /// The deployer cannot build it either.
    Fails,
    /// The deployer builds it only with a setting that is off by default.
    MayFail,
    /// It is in another repository or a registry.
    Remote,
    /// The same for KEDA itself, which holds no object to judge.
    Keda,
    /// The tool is not installed, or cannot be started.
    NoTool,
    /// Only the cluster, a plugin or a pipeline has it.
    Unknown,
    /// scaleguard chose the values.
    Guess,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Affects {
    /// Nothing was rendered, and the files were read as they are.
    WholeUnit,
    AnyField,
    /// What came out is right, but there may be more.
    MoreObjects,
    /// What Helm's values decide, unless later values decide it again.
    Values,
    /// The keys of its Secrets and ConfigMaps.
    Data,
    /// No more than the values that stay placeholders.
    Nothing,
}

impl Miss {
    /// Why `what`, which is named `written`, was not read.
    pub(super) fn explain(self, what: &str, written: &str) -> (Cause, String) {
        let (cause, why) = match self {
            _ if written.contains("${") => (Cause::Unknown, "has a variable in its name"),
            Self::Absent => (Cause::Fails, "does not exist"),
            Self::Untracked => (Cause::Unknown, "is kept out of this checkout"),
            Self::Outside => (Cause::Unknown, "is outside the repository"),
        };
        (cause, format!("{what} {} {why}", quoted(written)))
    }
}
