//! Where the server does work that would hold up other requests and the health checks.

use tokio::{
    runtime::{Handle, RuntimeFlavor},
    sync::Semaphore,
    task::block_in_place,
    time::{Instant, timeout_at},
};

/// One at a time, and in turn, so that all such work together takes one core and one peak of memory.
static TURN: Semaphore = Semaphore::const_new(1);

/// Runs `work` while the runtime's other tasks move to another thread. `None` if its turn has not
/// come by the deadline.
pub async fn run<T>(deadline: Instant, work: impl FnOnce() -> T) -> Option<T> {
    let _turn = timeout_at(deadline, TURN.acquire()).await.ok()?;
    Some(match is_open() {
        true => block_in_place(|| {
            let outcome = work();
            // The next turn may be on another thread, and mimalloc keeps freed pages for each.
            mimalloc::collect(true);
            outcome
        }),
        false => work(),
    })
}

/// A command has one thread, and nobody else to answer.
pub fn is_open() -> bool {
    Handle::current().runtime_flavor() == RuntimeFlavor::MultiThread
}
