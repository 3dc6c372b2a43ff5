//! What KEDA's CRDs allow, and what the API server would refuse or prune.

mod advice;
mod authentication;
mod conform;
mod job;
mod scaled;
mod shape;
#[cfg(test)]
mod tests;

pub use advice::from_version_1;
pub use conform::{Conformed, Release, conform};
use shape::{Field, Shape, field, text};

use crate::engine::model::Kind;

const STRINGS: Shape = Shape::Map(&Shape::Text);

const METADATA: Shape = Shape::Object(
    &[
        text("name"),
        text("generateName"),
        text("namespace"),
        field("labels", STRINGS),
        field("annotations", STRINGS),
    ],
    "creationTimestamp deletionGracePeriodSeconds deletionTimestamp finalizers generation \
     managedFields ownerReferences resourceVersion selfLink uid",
);

/// SOPS adds its block to every document of a file, and takes it off again before the apply.
const BESIDE_SPEC: &str = "apiVersion kind status sops";
const METADATA_FIELD: Field = field("metadata", METADATA).required();

static SCALED_OBJECT: Shape = Shape::Object(
    &[METADATA_FIELD, field("spec", scaled::OBJECT).required()],
    BESIDE_SPEC,
);
static SCALED_JOB: Shape =
    Shape::Object(&[METADATA_FIELD, field("spec", scaled::JOB)], BESIDE_SPEC);
static AUTHENTICATION: Shape = Shape::Object(
    &[
        METADATA_FIELD,
        field("spec", authentication::SPEC).required(),
    ],
    BESIDE_SPEC,
);

fn shape_of(kind: &Kind) -> &'static Shape {
    match kind {
        Kind::ScaledObject => &SCALED_OBJECT,
        Kind::ScaledJob => &SCALED_JOB,
        _ => &AUTHENTICATION,
    }
}

/// The name of every field that is described, at any depth of any kind.
pub fn field_names() -> impl Iterator<Item = &'static str> {
    let kinds = [&SCALED_OBJECT, &SCALED_JOB, &AUTHENTICATION];
    kinds
        .into_iter()
        .flat_map(Shape::descendants)
        .map(|(_, field)| field.name)
}
