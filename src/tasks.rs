//! Background tasks that must run for as long as the server does.

use futures::future::BoxFuture;
use tokio::sync::watch;

/// A replica whose watch or certificate renewal has stopped would stay ready and answer wrongly, so
/// the server exits as soon as any of these tasks ends.
#[derive(Clone, Default)]
pub struct Tasks(watch::Sender<Option<String>>);

impl Tasks {
    pub fn spawn(&self, name: impl Into<String>, task: impl Future<Output = ()> + Send + 'static) {
        self.spawn_boxed(name.into(), Box::pin(task));
    }

    /// Not generic, so that tokio's machinery for a task is compiled once.
    fn spawn_boxed(&self, name: String, task: BoxFuture<'static, ()>) {
        let (task, ended) = (tokio::spawn(task), self.0.clone());
        tokio::spawn(async move {
            let how = task.await.map_or("panicked", |()| "stopped");
            ended.send_replace(Some(format!("{name} {how}")));
        });
    }

    /// Completes when a task has ended, and says which.
    pub async fn failure(&self) -> anyhow::Error {
        let mut ended = self.0.subscribe();
        let cause = ended.wait_for(Option::is_some).await;
        let cause = cause.ok().and_then(|cause| cause.clone());
        anyhow::Error::msg(cause.unwrap_or_default())
    }
}

#[cfg(test)]
mod tests {
    use std::{future::pending, time::Duration};

    use tokio::time::timeout;

    use super::*;

    #[tokio::test(start_paused = true)]
    async fn a_task_that_panics_or_returns_is_named() {
        let tasks = Tasks::default();
        tasks.spawn("the monitor", pending());
        let day = Duration::from_hours(24);
        assert!(timeout(day, tasks.failure()).await.is_err());

        tasks.spawn("the watch", async { panic!("on purpose") });
        assert_eq!(tasks.failure().await.to_string(), "the watch panicked");

        let tasks = Tasks::default();
        tasks.spawn("the renewal", async {});
        assert_eq!(tasks.failure().await.to_string(), "the renewal stopped");
    }
}
