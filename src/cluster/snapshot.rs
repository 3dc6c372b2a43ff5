//! The cluster for a command: listed once, read-only, as the command's user.

use std::{
    io::{IsTerminal, Write},
    path::PathBuf,
    sync::Arc,
    time::Duration,
};

use anyhow::{Context, bail};
use futures::StreamExt;
use http::StatusCode;
use kube::config::{KubeConfigOptions, Kubeconfig};

use super::{
    Budget, Cluster, Scope, SecretAccess, View,
    cache::{Collection, State},
    scope::MOST_NAMESPACES,
};
use crate::engine::{
    Engine,
    model::{Key, Kind, Object, Text},
    wording::quoted,
    world::{Lookup, UnknownReason, World},
};

const BUDGET: Budget = Budget {
    time: Duration::from_secs(600),
    time_for_reads: Duration::from_secs(300),
    reads: 10_000,
};
const OBJECTS_AT_ONCE: usize = 8;
/// These say where the operator is, and where an object is that was sought in the wrong namespace.
const EVERYWHERE: [Kind; 5] = [
    Kind::Deployment,
    Kind::Pod,
    Kind::TriggerAuthentication,
    Kind::Secret,
    Kind::ConfigMap,
];

/// Which cluster to read, as kubectl is told.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, clap::Args)]
pub struct Connection {
    /// The kubeconfig context to use
    #[arg(long, value_name = "NAME")]
    context: Option<String>,
    /// The kubeconfig file to use
    #[arg(long, value_name = "FILE")]
    kubeconfig: Option<PathBuf>,
}

impl Connection {
    /// The same, with this context unless one was given.
    pub fn or_context(&self, context: Option<&str>) -> Self {
        Self {
            context: self.context.as_deref().or(context).map(String::from),
            ..self.clone()
        }
    }

    pub fn has_context(&self) -> bool {
        self.context.is_some()
    }

    /// The name of the context that it uses. There is none inside a pod.
    pub fn context(&self) -> Option<String> {
        self.context.clone().or_else(|| {
            let file = self.kubeconfig.as_ref();
            file.map_or_else(Kubeconfig::read, Kubeconfig::read_from)
                .ok()?
                .current_context
        })
    }

    pub fn default_namespace(&self) -> Option<String> {
        let runtime = tokio::runtime::Builder::new_current_thread().build().ok()?;
        Some(runtime.block_on(self.config()).ok()?.default_namespace)
    }

    /// Connects, and does a command's work.
    pub fn run<T>(
        &self,
        work: impl AsyncFnOnce(kube::Client) -> anyhow::Result<T>,
    ) -> anyhow::Result<T> {
        self.run_with_config(async |client, _| work(client).await)
    }

    /// The same, for work that also needs another client.
    pub fn run_with_config<T>(
        &self,
        work: impl AsyncFnOnce(kube::Client, &kube::Config) -> anyhow::Result<T>,
    ) -> anyhow::Result<T> {
        let mut runtime = tokio::runtime::Builder::new_current_thread();
        let outcome = runtime.enable_all().build()?.block_on(async {
            let config = self.config().await?;
            let client = config
                .clone()
                .try_into()
                .context("cannot use the kubeconfig")?;
            work(client, &config).await
        });
        progress(format_args!(""));
        outcome
    }

    async fn config(&self) -> anyhow::Result<kube::Config> {
        let options = KubeConfigOptions {
            context: self.context.clone(),
            ..Default::default()
        };
        let config = async {
            anyhow::Ok(match (&self.kubeconfig, &self.context) {
                (Some(path), _) => {
                    kube::Config::from_custom_kubeconfig(Kubeconfig::read_from(path)?, &options)
                        .await?
                }
                (None, Some(_)) => kube::Config::from_kubeconfig(&options).await?,
                (None, None) => kube::Config::infer().await?,
            })
        };
        config.await.context("cannot find a cluster")
    }
}

/// What the rules need of some namespaces.
pub struct Snapshot {
    cluster: Arc<Cluster>,
    scope: Scope,
}

impl Snapshot {
    /// No namespace stands for all.
    pub async fn take(
        client: kube::Client,
        namespaces: Vec<Text>,
        engine: &Engine,
    ) -> anyhow::Result<Self> {
        let cluster = Cluster::new(client, engine.reader.clone(), SecretAccess::Watch);
        let scope = Scope {
            namespaces,
            keda_namespace: engine.overrides.keda_namespace(),
        };
        for kind in cluster.standard_kinds() {
            progress(format_args!("listing each {kind}"));
            let everywhere = Collection {
                kind: kind.clone(),
                namespace: None,
            };
            let try_everywhere = !scope.namespaces.is_empty()
                && (EVERYWHERE.contains(&kind) || scope.namespaces.len() > MOST_NAMESPACES);
            // A user who may list only their own namespaces gets those.
            if try_everywhere
                && cluster.list_collection(&everywhere).await?
                    != State::Failed(UnknownReason::Forbidden)
            {
                continue;
            }
            for collection in scope.collections(&kind) {
                cluster.list_collection(&collection).await?;
            }
        }
        Ok(Self { cluster, scope })
    }

    /// The KEDA objects in those namespaces, in order.
    pub fn keda_objects(&self) -> anyhow::Result<Vec<Arc<Object>>> {
        self.cluster.ensure_auditable(&self.scope)?;
        let chosen = &self.scope.namespaces;
        let mut objects = self.cluster.keda_objects();
        objects.retain(|object| {
            !object.terminating && (chosen.is_empty() || chosen.contains(&object.key.namespace))
        });
        objects.sort_by(|a, b| (&a.key.namespace, &a.key).cmp(&(&b.key.namespace, &b.key)));
        Ok(objects)
    }

    /// Those that could be listed.
    pub fn listed_keda_objects(&self) -> Vec<Arc<Object>> {
        let mut objects = self.cluster.keda_objects();
        objects.retain(|object| !object.terminating);
        objects
    }

    /// Whether its user may list the ScaledObjects and ScaledJobs of each of its namespaces.
    pub fn sees_keda_objects(&self) -> bool {
        let mut collections = [Kind::ScaledObject, Kind::ScaledJob]
            .into_iter()
            .flat_map(|kind| self.scope.collections(&kind));
        collections.all(|own| {
            self.cluster
                .cache
                .read()
                .state(&own.kind, own.namespace.as_ref())
                != Some(State::Failed(UnknownReason::Forbidden))
        })
    }

    /// Runs `judge` until it has had an answer to each of its lookups.
    pub async fn judge<T>(&self, judge: impl Fn(&dyn World) -> T) -> T {
        let mut view = View::new(&self.cluster, BUDGET);
        view.settle(|view: &View| judge(view)).await
    }

    pub async fn map<O, T>(&self, objects: &[O], judge: impl Fn(&O, &dyn World) -> T) -> Vec<T> {
        let judgements = objects.iter().enumerate().map(async |(done, object)| {
            if done % 50 == 0 {
                progress(format_args!("judged {done} of {} objects", objects.len()));
            }
            self.judge(|world| judge(object, world)).await
        });
        let judgements = futures::stream::iter(judgements);
        judgements.buffered(OBJECTS_AT_ONCE).collect().await
    }
}

impl Cluster {
    async fn list_collection(&self, collection: &Collection) -> anyhow::Result<State> {
        let state = match self.refresh(collection, collection.selectors()).await {
            Ok(_) => State::Synced,
            Err(failure) if failure.is(StatusCode::NOT_FOUND) => State::Unserved,
            Err(failure)
                if failure.is(StatusCode::FORBIDDEN) || self.is_producer(&collection.kind) =>
            {
                State::Failed(failure.unknown())
            }
            Err(failure) => {
                return Err(failure).with_context(|| {
                    format!("cannot list {} objects in the cluster", collection.kind)
                });
            }
        };
        self.cache.write().set_state(collection, state);
        Ok(state)
    }

    /// An audit that could not see the objects, or looked in the wrong place, must not pass.
    fn ensure_auditable(&self, scope: &Scope) -> anyhow::Result<()> {
        let cache = self.cache.read();
        let kinds = Kind::KEDA
            .iter()
            .filter(|kind| kind.is_namespaced() || scope.namespaces.is_empty());
        for Collection { kind, namespace } in kinds.flat_map(|kind| scope.collections(kind)) {
            if cache.state(&kind, namespace.as_ref())
                == Some(State::Failed(UnknownReason::Forbidden))
            {
                let place =
                    namespace.map_or("all namespaces".into(), |name| format!("namespace {name}"));
                bail!("you may not list {kind} objects in {place}");
            }
        }
        for namespace in &scope.namespaces {
            if matches!(
                cache.get(&Key::new(Kind::Namespace, "", namespace.clone())),
                Some(Lookup::Absent)
            ) {
                bail!("there is no namespace {}", quoted(namespace));
            }
        }
        Ok(())
    }
}

/// Rewrites one line on a terminal, and says nothing elsewhere.
pub fn progress(line: std::fmt::Arguments) {
    let mut stderr = std::io::stderr();
    if stderr.is_terminal() {
        drop(write!(stderr, "\r\x1b[K{line}"));
    }
}
