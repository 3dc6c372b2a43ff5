//! `scaleguard why`: what holds a workload back, root cause first.
//!
//! [`find`] and [`gather`] read the cluster into a [`state::State`], and [`survey`] into one for each
//! object. From there on nothing does I/O: [`diagnose`] asks each of the [`links`] in the chain from
//! trigger to pod.

mod cause;
mod count;
mod diagnosis;
mod find;
mod gather;
mod judged;
pub mod manual;
mod overview;
mod readings;
mod server;
mod state;
mod steps;
mod stored;
mod survey;
#[cfg(test)]
mod tests;
mod text;
mod wording;

pub use self::{
    cause::{Cause, ScalingState},
    diagnosis::Diagnosis,
    find::Subject,
    server::host_in,
    state::Status,
    survey::survey,
    wording::{excerpt, replicas, trigger_title},
};
use self::{diagnosis::diagnose, find::Found};
use crate::{
    cluster::{Inspector, Snapshot},
    config::Config,
};

pub async fn explain(
    client: kube::Client,
    connection: &kube::Config,
    subject: &Subject,
    namespace: &str,
    config: &Config,
) -> anyhow::Result<Diagnosis> {
    let inspector = Inspector::new(client.clone(), config.engine.reader.clone());
    match find::find(&inspector, subject, namespace).await? {
        Found::Scaled(found) => {
            let snapshot = Snapshot::take(client, vec![namespace.into()], &config.engine).await?;
            let state = gather::gather(&inspector, connection, &snapshot, config, &found).await?;
            Ok(diagnose(&state))
        }
        Found::NotScaled(workload) => Ok(Diagnosis::from(*workload)),
    }
}
