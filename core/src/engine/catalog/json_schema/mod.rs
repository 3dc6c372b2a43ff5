//! A scaler as a JSON Schema for its triggers.
//!
//! A schema sees one trigger and no other object, so it refuses only what KEDA refuses whatever the
//! authentication and the container's env supply.

mod logic;
mod patterns;
mod proof;
#[cfg(test)]
mod tests;

use serde_json::{Map, Value, json};

pub use self::patterns::or_placeholder;
use self::{
    logic::{all, any, has, implies, in_metadata},
    proof::Prover,
};
use super::{
    Condition, Parameter, Place, Problem, Scaler, Source, syntax::Syntax, wording::choices,
};
use crate::engine::version::Version;

impl Scaler {
    /// With `is_partial`, a patch or a chart's template may add to the trigger, so nothing is required.
    pub fn json_schema(&self, version: Version, is_partial: bool) -> Value {
        let prover = Prover {
            scaler: self,
            version,
            is_partial,
        };
        let mut schema = json!({
            "properties": {
                "type": {"description": self.summary},
                "metadata": {"properties": prover.descriptions()},
            },
        });
        if self.is_exact(version) {
            let parameters = (self.parameters(version)).flat_map(|own| prover.constraints(own));
            let conditions = (self.conditions(version)).map(|own| prover.condition(own));
            let rest = [prover.metric_type(), prover.removed_keys()];
            schema["allOf"] = json!([all(parameters.chain(conditions).chain(rest))]);
        }
        schema
    }
}

impl Prover<'_> {
    /// What an editor shows of each key. None of it refuses anything.
    fn descriptions(&self) -> Map<String, Value> {
        let mut keys = Map::new();
        for parameter in self.scaler.parameters(self.version) {
            for place in parameter
                .places(self.version)
                .filter(|own| own.prefix().is_none())
            {
                let described = match place.source {
                    Source::Metadata => self.describe(parameter),
                    Source::Env => {
                        json!({"description": format!("The container's variable that holds `{}`.", place.name)})
                    }
                    Source::Auth => continue,
                };
                keys.entry(place.key()).or_insert(described);
            }
        }
        let retired = (self.scaler.retired.iter()).filter(|own| own.applies(self.version));
        for (retired, key) in retired.filter_map(|own| Some((own, own.place.metadata_key()?))) {
            let notice = json!({"deprecationMessage": retired.instead, "doNotSuggest": true});
            keys.insert(key, notice);
        }
        keys
    }

    fn describe(&self, parameter: &Parameter) -> Value {
        let syntax = self.scaler.syntax_of(parameter, self.version);
        let of_authentication =
            (parameter.places(self.version)).find(|own| own.source == Source::Auth);
        let facts = [
            parameter
                .is_always_required()
                .then(|| "required".to_owned()),
            Some(self.expectation(parameter)),
            parameter
                .default
                .map(|default| format!("default `{default}`")),
            of_authentication
                .map(|place| format!("an authentication may supply it as `{}`", place.name)),
            parameter
                .credential
                .then(|| "a credential, so keep it out of metadata".to_owned()),
        ];
        let mut schema =
            json!({"description": Vec::from_iter(facts.into_iter().flatten()).join("; ")});
        if let Some(default) = parameter.default {
            schema["default"] = default.into();
        }
        let words = match syntax {
            Syntax::Bool { .. } => &["true", "false"],
            _ => &*parameter.values,
        };
        if !words.is_empty() {
            // Offers the words, and leaves it to the constraints to refuse others.
            schema["anyOf"] = json!([{"enum": words}, {}]);
        }
        schema
    }

    /// As in "must be …".
    fn expectation(&self, parameter: &Parameter) -> String {
        let mut expectation = match &*parameter.values {
            [] => (self
                .scaler
                .syntax_of(parameter, self.version)
                .expectation(None))
            .to_owned(),
            words => choices(words, "or"),
        };
        if let bounds = parameter.bounds()
            && !bounds.is_empty()
        {
            expectation += &format!(", {bounds}");
        }
        match parameter.separator {
            Some(separator) => {
                format!("a list separated by `{separator}`, each item {expectation}")
            }
            None => expectation,
        }
    }

    fn constraints(&self, parameter: &Parameter) -> [Value; 2] {
        let applies =
            || (parameter.guard.as_ref()).map_or(json!(true), |guard| self.surely(guard, true));
        let is_needed = parameter.required && parameter.default.is_none();
        let presence = if is_needed {
            self.demand(parameter)
        } else {
            json!(true)
        };
        [presence, self.form(parameter)].map(|constraint| implies(applies(), constraint))
    }

    /// The parameter must come from somewhere. Said with `required`, which validators word well.
    fn demand(&self, parameter: &Parameter) -> Value {
        let value = match self.scaler.parser_of(parameter, self.version) {
            parser if parser.takes_empty() => json!({"type": "string"}),
            parser if parser.trims() => patterns::text("[^ ]"),
            _ => json!({"type": "string", "minLength": 1}),
        };
        let mut places = parameter.places(self.version).peekable();
        if self.is_partial || places.peek().is_none() {
            return json!(true);
        }
        any(places.map(|place| match place.metadata_key() {
            None => json!({"required": ["authenticationRef"]}),
            Some(_) if place.prefix().is_some() => json!(true),
            Some(key) => has(&key, value.clone()),
        }))
    }

    /// A key's value matters only where no earlier place supplies the parameter.
    fn form(&self, parameter: &Parameter) -> Value {
        let parser = self.scaler.parser_of(parameter, self.version);
        let syntax = self.scaler.syntax_of(parameter, self.version);
        let Some(mut value) = patterns::allowed(parameter, syntax, parser) else {
            return json!(true);
        };
        let message = format!("must be {}", self.expectation(parameter));
        (value["patternErrorMessage"], value["errorMessage"]) = (json!(message), json!(message));
        if !parameter.values.is_empty() {
            // The pattern alone would do, but is no help in a validator's message.
            value = json!({"anyOf": [{"enum": parameter.values}, value]});
        }
        let value = or_placeholder(value);
        let checks = (self.keys(parameter))
            .map(|(is_first, key)| implies(is_first, in_metadata(key, value.clone())));
        all(checks)
    }

    fn condition(&self, condition: &Condition) -> Value {
        let holds = self.surely(&condition.when, true);
        match condition.problem {
            Problem::Require => {
                let subjects = self.scaler.subjects(condition, self.version);
                implies(holds, all(subjects.map(|own| self.demand(own))))
            }
            Problem::Missing | Problem::Invalid | Problem::Conflict => {
                refuse(holds, format!("{}; {}", condition.message, condition.help))
            }
            // KEDA builds such a trigger.
            _ => json!(true),
        }
    }

    fn metric_type(&self) -> Value {
        match self.scaler.metric_types(self.version) {
            [] => json!(true),
            types => {
                let allowed =
                    json!([{"enum": types}, {"type": ["string", "null"], "maxLength": 0}]);
                json!({"properties": {"metricType": or_placeholder(json!({"anyOf": allowed}))}})
            }
        }
    }

    fn removed_keys(&self) -> Value {
        let refused = (self.scaler.retired.iter())
            .filter(|own| own.is_removed(self.version) && !own.is_ignored(self.version));
        all(refused.map(|retired| {
            let message = format!("`{}` was removed; {}", retired.place.key(), retired.instead);
            refuse(given(retired.place), message)
        }))
    }
}

/// Holds if the place surely has a value, which a schema can tell only of metadata.
fn given(place: Place) -> Value {
    match place.source {
        Source::Metadata if place.prefix().is_none() => has(place.name, patterns::known_text()),
        _ => json!(false),
    }
}

/// A failed `not` is worded as just that. A failed `const` is shown with its value or its message.
fn refuse(fault: Value, message: String) -> Value {
    let never = json!({"const": format!("(refused: {message})"), "errorMessage": message});
    implies(fault, json!({"properties": {"type": never}}))
}
