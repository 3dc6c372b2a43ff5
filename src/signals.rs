//! The signals that ask a process to end.

use std::io;

/// Starts to listen, and gives the number of the first that comes. A server may outlive its terminal.
#[cfg(unix)]
pub fn termination(on_hangup: bool) -> io::Result<impl Future<Output = i32>> {
    use tokio::signal::unix::{SignalKind, signal};

    let kinds = [SignalKind::terminate(), SignalKind::interrupt()]
        .into_iter()
        .chain(on_hangup.then(SignalKind::hangup));
    let waits = kinds.map(|kind| {
        let mut signal = signal(kind)?;
        Ok(Box::pin(async move {
            signal.recv().await;
            kind.as_raw_value()
        }))
    });
    let first = futures::future::select_all(waits.collect::<io::Result<Vec<_>>>()?);
    Ok(async move { first.await.0 })
}

#[cfg(windows)]
pub fn termination(_on_hangup: bool) -> io::Result<impl Future<Output = i32>> {
    const INTERRUPT: i32 = 2;

    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move {
        interrupt.recv().await;
        INTERRUPT
    })
}
