//! What the rules say of an object: the start of its state.

use jiff::Timestamp;

use super::state::{Scaled, SecretProducer, State};
use crate::{
    config::Config,
    engine::{
        Judgement,
        failure::Conditions,
        finding::{Access, Finding},
        installation::Presence,
        model::{Key, Kind, Object, Relation},
        version::Version,
        world::{Lookup, World},
    },
    sorted::distinct,
};

pub struct Judged {
    version: Version,
    findings: Vec<Finding>,
    producers: Vec<SecretProducer>,
    pub operator: Option<Key>,
    unchecked: Option<String>,
}

impl Judged {
    pub fn new(config: &Config, object: &Object, world: &dyn World) -> Self {
        let judgement = config.engine.judge(object, world);
        let keda = &judgement.resolved.keda;
        let unseen = "KEDA's operator: its Deployment is not among those that you can read";
        let unchecked = matches!(keda.presence, Presence::Unseen).then(|| {
            match config.engine.overrides.version {
                Some(_) => unseen.into(),
                None => format!(
                    "{unseen}, so KEDA {} is assumed; --keda-version names another",
                    keda.version
                ),
            }
        });
        Self {
            version: keda.version,
            producers: producers(&judgement, world),
            operator: keda.operator().map(|operator| operator.key.clone()),
            unchecked,
            findings: judgement.findings,
        }
    }

    /// With nothing else read yet.
    pub fn into_state(mut self, config: &Config, object: &Object, scaled: Scaled) -> State {
        // What KEDA has worked with was deleted, and not put in another namespace by mistake.
        let has_worked = scaled.status.conditions.when_true("Ready").is_some();
        let is_relevant = |access: &Access| match access {
            Access::Get(Key { namespace, .. }) | Access::List(_, namespace) => {
                !has_worked || *namespace == object.key.namespace
            }
        };
        self.findings
            .iter_mut()
            .for_each(|finding| finding.reveal(is_relevant));
        State {
            now: Timestamp::now(),
            key: object.key.clone(),
            scaled,
            version: self.version,
            reported: config.policy.grade(object, self.findings.clone()),
            findings: self.findings,
            events: Vec::new(),
            operator: None,
            producers: self.producers,
            hpa: Lookup::Absent,
            metrics: Default::default(),
            has_silent_operator: false,
            target: None,
            jobs: None,
            unchecked: Vec::from_iter(self.unchecked),
        }
    }
}

/// The objects that produce the Secrets which it needs, as yet without their conditions.
fn producers(judgement: &Judgement, world: &dyn World) -> Vec<SecretProducer> {
    let resolved = &judgement.resolved;
    let missing = resolved.unresolved.iter().map(|reference| &reference.key);
    let missing = missing
        .filter(|key| key.kind == Kind::Secret)
        .chain(resolved.stalled.keys());
    let secrets = distinct(resolved.secrets.iter().chain(missing));
    let producers = secrets.into_iter().flat_map(|secret| {
        let producers = world.related(&Relation::Produces(secret.clone())).objects;
        // One that delivers from another namespace is known only once it has stalled.
        let stalled = resolved
            .stalled
            .get(secret)
            .map(|stalled| &stalled.producer);
        let keys = producers
            .iter()
            .map(|producer| &producer.key)
            .chain(stalled)
            .cloned();
        distinct(keys).into_iter().map(|key| SecretProducer {
            key,
            secret: secret.clone(),
            secret_is_absent: matches!(world.get(secret), Lookup::Absent),
            conditions: Conditions::default(),
        })
    });
    producers.collect()
}
