//! From paths to units of objects. Each stage imports only those before it:
//! `files`, `objects`, `plan`, `render`, `trace`.

mod files;
mod objects;
mod plan;
mod render;
mod revision;
mod trace;
mod units;

#[cfg(fuzzing)]
pub use self::plan::{Template, Variables};
pub use self::{
    files::{Repository, config_file, kustomization_in, may_deploy, patterns},
    objects::{
        At, Deployer, Excerptable, Fault, Identity, Located, Manifest, Origin, Place,
        SchemaFindings, Unread, has_keda_kind, identify, objects,
    },
    plan::{
        Affects, Cause, Cluster, ClusterSettings, Clusters, Inputs, Purpose, Role, Source, Tool,
        Trial, Unchecked,
    },
    render::{Renderer, Rendering, Unit},
    revision::Revision,
    trace::Written,
    units::Units,
};
