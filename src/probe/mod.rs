//! `scaleguard probe`: has the cluster's own KEDA try each trigger, through a short-lived copy.
//!
//! [`copies`] makes the objects of one [`trial::Trial`], with no I/O. [`access`] sees that they can be
//! created, [`trial`] creates them and waits for KEDA, and [`results`] puts its answer into words.

mod access;
mod answer;
mod copies;
mod original;
mod preview;
mod results;
mod trial;

use std::{collections::BTreeMap, time::Duration};

use futures::{StreamExt, stream};
use serde_json::{Value, json};

use self::{answer::Answer, copies::Copies, results::ObjectResult, trial::Trial};
pub use self::{
    original::{Definitions, Original},
    results::Results,
};
use crate::{
    cluster::{Connection, Inspector, MetricsApi, progress},
    engine::{
        model::Reader,
        wording::{listed, quoted},
    },
    report::{counted, to_stderr},
};

/// In seconds. With the owner's margin, the cluster removes everything within two minutes.
pub const LONGEST_TIMEOUT: u64 = 90;
/// A trigger whose server is silent holds one of the five workers of KEDA's operator.
const TRIALS_AT_ONCE: usize = 3;

/// All that is to be tried in one cluster.
pub struct Plan<'a> {
    connection: &'a Connection,
    objects: Vec<Planned<'a>>,
}

struct Planned<'a> {
    original: &'a Original<'a>,
    /// For each trigger, its copies or why it cannot be tried.
    triggers: Vec<Result<Copies, Answer>>,
    notes: Vec<String>,
}

/// Reads from the cluster only the workloads that the files lack.
pub fn plan<'a>(
    connection: &'a Connection,
    originals: &'a [Original<'a>],
    files: Definitions,
    timeout: Duration,
) -> anyhow::Result<Plan<'a>> {
    connection.run(async |client| {
        let inspector = Inspector::new(client, Reader::default());
        let mut objects = Vec::new();
        for original in originals {
            let (pod, note) = original.pod(files, &inspector).await;
            let triggers = (0..original.triggers().len())
                .map(|index| Copies::new(original, index, &pod, files, timeout));
            objects.push(Planned {
                original,
                triggers: triggers.collect(),
                notes: Vec::from_iter(note),
            });
        }
        Ok(Plan {
            connection,
            objects,
        })
    })
}

/// The objects as one List, fit to show.
pub fn preview(plans: &[Plan]) -> Value {
    plans.iter().for_each(|plan| plan.announce("Would create"));
    for Planned {
        original, triggers, ..
    } in plans.iter().flat_map(|plan| &plan.objects)
    {
        for (index, trigger) in triggers.iter().enumerate() {
            if let Err(Answer::NotTried(reason)) = trigger {
                let object = original.object.key.in_full();
                to_stderr(format_args!(
                    "note: trigger {index} of {object} would not be tried: {reason}"
                ));
            }
        }
    }
    let copies = plans.iter().flat_map(Plan::copies);
    let items = copies.flat_map(|(original, copies)| {
        copies
            .all()
            .map(|object| preview::redacted(object, original.subject.secrets))
    });
    json!({"apiVersion": "v1", "kind": "List", "items": Value::from_iter(items)})
}

impl Plan<'_> {
    fn copies(&self) -> impl Iterator<Item = (&Original<'_>, &Copies)> {
        (self.objects.iter()).flat_map(|own| {
            own.triggers
                .iter()
                .flatten()
                .map(|copies| (own.original, copies))
        })
    }

    fn context(&self) -> String {
        let name = self.connection.context();
        name.map_or("this pod's cluster".into(), |name| {
            format!("context {}", quoted(&name))
        })
    }

    fn announce(&self, verb: &str) {
        let mut namespaces = BTreeMap::<_, BTreeMap<_, usize>>::new();
        for (_, copies) in self.copies() {
            let kinds = namespaces.entry(&copies.key.namespace).or_default();
            copies
                .all()
                .for_each(|object| *kinds.entry(object["kind"].as_str()).or_default() += 1);
        }
        for (namespace, kinds) in namespaces {
            let kinds = kinds
                .into_iter()
                .map(|(kind, count)| counted(count, kind.unwrap_or_default()));
            to_stderr(format_args!(
                "{verb} in {}, namespace {}: {}. They start no pod, and are removed afterwards.",
                self.context(),
                quoted(namespace),
                listed(kinds, "and")
            ));
        }
    }

    pub fn ensure_possible(&self) -> anyhow::Result<()> {
        let copies = Vec::from_iter(self.copies().map(|(_, copies)| copies));
        let outcome = self.connection.run_with_config(async |client, config| {
            access::ensure(client, &MetricsApi::new(config)?, &copies).await
        });
        anyhow::Context::with_context(outcome, || {
            format!("nothing was created in {}", self.context())
        })
    }

    pub fn run(&self, timeout: Duration) -> anyhow::Result<Vec<ObjectResult>> {
        self.announce("Creating");
        self.connection.run_with_config(async |client, config| {
            let metrics = MetricsApi::new(config)?;
            let triggers = Vec::from_iter(self.objects.iter().flat_map(|own| &own.triggers));
            let answers = triggers.iter().enumerate().map(async |(done, trigger)| {
                progress(format_args!(
                    "trying trigger {} of {}",
                    done + 1,
                    triggers.len()
                ));
                match trigger {
                    Ok(copies) => Trial::new(&client, &metrics, copies).run(timeout).await,
                    Err(answer) => answer.clone(),
                }
            });
            let answers: Vec<_> = stream::iter(answers)
                .buffered(TRIALS_AT_ONCE)
                .collect()
                .await;
            let (mut answers, context) = (answers.into_iter(), self.connection.context());
            let results = self.objects.iter().map(|own| {
                let answers = answers.by_ref().take(own.triggers.len());
                let tried = answers.zip(own.triggers.iter().map(|copies| copies.as_ref().ok()));
                ObjectResult::new(own.original, tried, &own.notes, context.clone())
            });
            Ok(results.collect())
        })
    }
}
