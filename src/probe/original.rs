//! A ScaledObject or ScaledJob as the files have it.

use serde_json::Value;

use crate::{
    cluster::Inspector,
    engine::{
        Judgement,
        model::{Key, Object, Trigger},
        resolve::Resolved,
        world::Lookup,
    },
    repository::{Located, Manifest, Unit},
    simulate::Subject,
};

/// Finds the definition that a unit's objects see.
pub type Definitions<'a, 'u> = &'a dyn Fn(&Unit, &Key) -> Option<(&'u Unit, &'u Located)>;

pub struct Original<'a> {
    pub unit: &'a Unit,
    pub object: &'a Object,
    pub json: Value,
    pub subject: Subject<'a>,
    /// The Secrets and authentications that the files have, or will produce.
    expected: Vec<Key>,
}

impl<'a> Original<'a> {
    pub fn new(unit: &'a Unit, manifest: &'a Manifest, judgement: &Judgement<'a>) -> Self {
        let Resolved {
            secrets,
            authentications,
            ..
        } = &judgement.resolved;
        Self {
            unit,
            object: &manifest.object,
            json: manifest.origin.node.to_value(),
            subject: Subject::new(judgement, &unit.plan.name, &unit.secrets),
            expected: secrets
                .iter()
                .chain(authentications.iter().map(|used| used.key()))
                .cloned()
                .collect(),
        }
    }

    pub fn triggers(&self) -> &'a [Trigger] {
        self.object.scaled().map_or(&[], |scaled| &scaled.triggers)
    }

    /// Whether the deploy will bring an object that the cluster lacks.
    pub fn is_yet_to_come(&self, key: &Key) -> bool {
        self.expected.contains(key)
    }

    pub fn in_files(&self, files: Definitions, key: &Key) -> Option<Value> {
        Some(files(self.unit, key)?.1.origin()?.node.to_value())
    }

    /// The spec of the pods that its triggers take their env from, or why there is none.
    pub async fn pod(
        &self,
        files: Definitions<'_, '_>,
        inspector: &Inspector,
    ) -> (Value, Option<String>) {
        let target = self
            .object
            .scaled()
            .and_then(|scaled| scaled.scale_target_ref.as_ref());
        let Some(target) = target.map(|target| target.key(&self.object.key.namespace)) else {
            return (
                self.json["spec"]["jobTargetRef"]["template"]["spec"].clone(),
                None,
            );
        };
        let workload = match self.in_files(files, &target) {
            Some(workload) => Lookup::Found((String::new(), workload)),
            None => inspector.read(&target).await,
        };
        let reason = match workload {
            Lookup::Found((_, workload)) => {
                return (workload["spec"]["template"]["spec"].clone(), None);
            }
            Lookup::Absent => format!("{target} is in neither the files nor the cluster"),
            Lookup::Unknown(_) => inspector.take_unchecked().concat(),
        };
        (
            Value::Null,
            Some(format!("its triggers got no env: {reason}")),
        )
    }
}
