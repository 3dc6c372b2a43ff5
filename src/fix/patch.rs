//! What edits mean, as JSON Patch.

use json_patch::{
    AddOperation, MoveOperation, PatchOperation, RemoveOperation, TestOperation,
    jsonptr::PointerBuf,
};
use serde_json::{Value, json};

use crate::engine::{
    finding::Edit,
    model::{FieldPath, Segment},
};

/// Makes the edits in `object`, and gives the operations that did it. `None`, with the object as
/// it was, if they do not fit.
pub fn apply(object: &mut Value, edits: &[Edit]) -> Option<Vec<PatchOperation>> {
    let mut operations = Vec::new();
    for edit in edits {
        match edit {
            Edit::Remove(path) => operations.push(PatchOperation::Remove(RemoveOperation {
                path: pointer(path.segments()),
            })),
            Edit::Move { from, to } => {
                add_parents(object, to, &mut operations);
                let (from, path) = (pointer(from.segments()), pointer(to.segments()));
                operations.push(PatchOperation::Move(MoveOperation { from, path }));
            }
            Edit::Set { path, value } => {
                add_parents(object, path, &mut operations);
                operations.push(add(path.segments(), value.clone()));
            }
        }
    }
    json_patch::patch(object, &operations).ok()?;
    Some(operations)
}

/// An operation that fails if another trigger has since taken the place of the one at `path`.
pub fn guard(object: &Value, path: &FieldPath) -> Option<PatchOperation> {
    let path = pointer(
        FieldPath::of("spec.triggers")
            .index(path.trigger()?)
            .key("type")
            .segments(),
    );
    let value = object.pointer(path.as_str())?.clone();
    Some(PatchOperation::Test(TestOperation { path, value }))
}

fn add_parents(object: &Value, path: &FieldPath, operations: &mut Vec<PatchOperation>) {
    let segments = path.segments();
    for parent in (1..segments.len()).map(|length| segments.split_at(length).0) {
        let operation = add(parent, json!({}));
        if object.pointer(pointer(parent).as_str()).is_none() && !operations.contains(&operation) {
            operations.push(operation);
        }
    }
}

fn add(segments: &[Segment], value: Value) -> PatchOperation {
    PatchOperation::Add(AddOperation {
        path: pointer(segments),
        value,
    })
}

pub fn pointer(segments: &[Segment]) -> PointerBuf {
    PointerBuf::from_tokens(segments.iter().map(|segment| match segment {
        Segment::Key(key) => key.to_string(),
        Segment::Index(index) => index.to_string(),
    }))
}
