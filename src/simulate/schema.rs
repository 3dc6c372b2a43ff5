//! The JSON Schema of a scenario or a test file.

use serde_json::{Value, json};

pub fn schema() -> Value {
    let duration = |description: &str| json!({"description": description, "anyOf": [{"type": "string", "pattern": "^\\s*[0-9Pp]", "examples": ["90s", "1h30m", "2d"]}, {"const": 0}]});
    let count = json!({"type": "integer", "minimum": 0});
    let number =
        json!({"anyOf": [{"type": "number"}, {"type": "string", "pattern": "^[-+]?[0-9.]"}]});
    let step = json!({
        "type": "object",
        "required": ["at"],
        "additionalProperties": false,
        "properties": {
            "at": duration("The time since the start."),
            "set": {
                "description": "A value for each trigger, by its name or its type. It holds until it is set again.",
                "type": "object",
                "additionalProperties": {"anyOf": [number, {"const": "error"}]},
            },
            "expect": {
                "description": "The count at this time, before this step's `set`.",
                "anyOf": [count, {"type": "object", "minProperties": 1, "additionalProperties": false, "properties": {"min": count, "max": count}}],
            },
        },
    });
    json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "A scaleguard scenario or scaling test",
        "type": "object",
        "additionalProperties": false,
        "properties": {
            "object": {"description": "[NAMESPACE/]NAME of the ScaledObject or ScaledJob, if there are several.", "type": "string"},
            "start": {"description": "The time that cron triggers see at the start.", "type": "string", "examples": ["2030-01-07T08:00:00Z"]},
            "replicas": {"description": "The count at the start.", "allOf": [count]},
            "jobDuration": duration("How long each Job of a ScaledJob runs."),
            "startupTime": duration("How long a new pod takes to be ready."),
            "targets": {"description": "The target of each trigger whose target is not in the files.", "type": "object", "additionalProperties": number},
            "until": duration("The end. By default, the last step."),
            "steps": {"type": "array", "items": step},
        },
    })
}
