//! `scaleguard why`: what holds a workload back, root cause first.
//!
//! [`find`] and [`gather`] read the cluster into a [`state::State`]. From there on nothing does I/O:
//! [`diagnose`] asks each of the [`links`] in the chain from trigger to pod.

mod cause;
mod diagnosis;
mod failure;
mod find;
mod gather;
mod inspector;
mod links;
mod readings;
mod state;
#[cfg(test)]
mod tests;
mod text;
mod wording;

pub use self::{cause::Hold, diagnosis::Diagnosis, find::Subject};
use self::{diagnosis::diagnose, find::Found, inspector::Inspector};
use crate::{cluster::Snapshot, config::Config};

pub async fn explain(
    client: kube::Client,
    subject: &Subject,
    namespace: &str,
    config: &Config,
) -> anyhow::Result<Diagnosis> {
    let inspector = Inspector::new(client.clone(), config.engine.reader.clone());
    match find::find(&inspector, subject, namespace).await? {
        Found::Scaled(found) => {
            let snapshot = Snapshot::take(client, vec![namespace.into()], &config.engine).await?;
            Ok(diagnose(
                &gather::gather(inspector, &snapshot, config, &found).await?,
            ))
        }
        Found::NotScaled(workload) => Ok(Diagnosis::from(*workload)),
    }
}
