//! Bounds what clients can hold: connections, and memory for unfinished requests.
//!
//! At either limit the connection that is of least use is closed. A semaphore, which makes newcomers
//! wait, would let idle clients lock the API server out.

use std::{collections::HashMap, sync::Arc, time::Duration};

use parking_lot::Mutex;
use tokio::time::{Instant, sleep, sleep_until};
use tokio_util::sync::CancellationToken;

/// The most that all unfinished requests of a pool may hold together.
const UNFINISHED_BYTES: usize = 32 << 20;
/// About what a request costs before the first byte of its body.
const REQUEST_BYTES: usize = 16 << 10;
/// A full pool turns over one connection in this time, so that each has time to be answered.
const TURNOVER: Duration = Duration::from_millis(1);

pub struct Pool {
    capacity: u32,
    open: Mutex<Open>,
}

#[derive(Default)]
struct Open {
    connections: HashMap<u64, Connection>,
    next_id: u64,
    unfinished_bytes: usize,
}

struct Connection {
    answered: bool,
    /// When it was opened or last answered.
    active_at: Instant,
    unfinished_bytes: usize,
    evicted: CancellationToken,
}

impl Pool {
    pub fn new(capacity: u32) -> Arc<Self> {
        let open = Mutex::default();
        Arc::new(Self { capacity, open })
    }

    /// Makes room for one more connection.
    pub async fn admit(self: &Arc<Self>) -> Permit {
        while self.open.lock().connections.len() >= self.capacity as usize && !self.evict_stalest()
        {
            sleep(TURNOVER * 10).await;
        }
        let (mut open, evicted) = (self.open.lock(), CancellationToken::new());
        let connection = Connection {
            answered: false,
            active_at: Instant::now(),
            unfinished_bytes: 0,
            evicted: evicted.clone(),
        };
        let (pool, id) = (self.clone(), open.next_id);
        open.next_id += 1;
        open.connections.insert(id, connection);
        Permit { pool, id, evicted }
    }

    /// Takes from the larger of two groups, those that have been answered and those that have
    /// not, so that a flood of either sort leaves the other alone.
    pub fn evict_stalest(&self) -> bool {
        let mut open = self.open.lock();
        let all = || open.connections.iter();
        let answered = all().filter(|(_, one)| one.answered).count() * 2 > all().len();
        let stalest = all()
            .filter(|(_, one)| one.answered == answered)
            .filter(|(_, one)| one.active_at.elapsed() >= TURNOVER * self.capacity)
            .min_by_key(|(id, one)| (one.active_at, **id));
        let stalest = stalest.map(|(id, _)| *id);
        stalest.map(|id| open.close(id)).is_some()
    }
}

impl Open {
    fn close(&mut self, id: u64) {
        if let Some(connection) = self.connections.remove(&id) {
            self.unfinished_bytes -= connection.unfinished_bytes;
            connection.evicted.cancel();
        }
    }
}

/// One connection's place in the pool, given up on drop.
pub struct Permit {
    pool: Arc<Pool>,
    id: u64,
    pub evicted: CancellationToken,
}

impl Permit {
    pub fn note_answer(&self) {
        if let Some(connection) = self.pool.open.lock().connections.get_mut(&self.id) {
            (connection.answered, connection.active_at) = (true, Instant::now());
        }
    }

    /// Completes once no request has been answered for `limit`.
    pub async fn idle_for(&self, limit: Duration) {
        let deadline = || Some(self.pool.open.lock().connections.get(&self.id)?.active_at + limit);
        while let Some(deadline) = deadline().filter(|deadline| *deadline > Instant::now()) {
            sleep_until(deadline).await;
        }
    }

    pub fn begin_request(self: &Arc<Self>) -> Unfinished {
        let (permit, bytes) = (self.clone(), 0);
        let mut request = Unfinished { permit, bytes };
        request.grow(REQUEST_BYTES);
        request
    }
}

impl Drop for Permit {
    fn drop(&mut self) {
        self.pool.open.lock().close(self.id);
    }
}

/// A request that is not answered yet; its memory counts until this is dropped.
pub struct Unfinished {
    permit: Arc<Permit>,
    bytes: usize,
}

impl Unfinished {
    pub fn grow(&mut self, bytes: usize) {
        self.resize(self.bytes + bytes);
    }

    fn resize(&mut self, bytes: usize) {
        let open = &mut *self.permit.pool.open.lock();
        if let Some(connection) = open.connections.get_mut(&self.permit.id) {
            connection.unfinished_bytes = connection.unfinished_bytes - self.bytes + bytes;
            open.unfinished_bytes = open.unfinished_bytes - self.bytes + bytes;
            self.bytes = bytes;
        }
        if open.unfinished_bytes > UNFINISHED_BYTES
            && let Some((&heaviest, _)) =
                (open.connections.iter()).max_by_key(|(_, one)| one.unfinished_bytes)
        {
            open.close(heaviest);
        }
    }
}

impl Drop for Unfinished {
    fn drop(&mut self) {
        self.resize(0);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_evicted(permit: &Permit) -> bool {
        permit.evicted.is_cancelled()
    }

    #[tokio::test(start_paused = true)]
    async fn silent_clients_displace_only_each_other() {
        let pool = Pool::new(8);
        let regular = pool.admit().await;
        regular.note_answer();
        let mut flood = Vec::new();
        for _ in 0..100 {
            flood.push(pool.admit().await);
        }
        assert!(!is_evicted(&regular));
        assert_eq!(flood.iter().filter(|permit| !is_evicted(permit)).count(), 7);
    }

    #[tokio::test(start_paused = true)]
    async fn clients_that_ask_once_and_idle_leave_room_for_a_newcomer() {
        let pool = Pool::new(8);
        let newcomer = pool.admit().await;
        let mut flood = Vec::new();
        for _ in 0..100 {
            let permit = pool.admit().await;
            permit.note_answer();
            flood.push(permit);
        }
        assert!(!is_evicted(&newcomer));
    }

    #[tokio::test(start_paused = true)]
    async fn the_largest_unfinished_body_goes_first() {
        let pool = Pool::new(8);
        let (small, large) = (Arc::new(pool.admit().await), Arc::new(pool.admit().await));
        large.begin_request().grow(UNFINISHED_BYTES / 2);
        let mut hoard = large.begin_request();
        hoard.grow(UNFINISHED_BYTES - REQUEST_BYTES);
        assert!(!is_evicted(&large), "a finished request no longer counts");

        small.begin_request().grow(1000);
        assert!(is_evicted(&large));
        assert!(!is_evicted(&small));
    }

    #[tokio::test(start_paused = true)]
    async fn an_answer_restarts_the_idle_time() {
        let (permit, start) = (Pool::new(1).admit().await, Instant::now());
        tokio::join!(permit.idle_for(Duration::from_secs(10)), async {
            tokio::time::sleep(Duration::from_secs(7)).await;
            permit.note_answer();
        });
        assert_eq!(start.elapsed().as_secs(), 17);
    }
}
