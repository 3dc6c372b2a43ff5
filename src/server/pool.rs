//! Bounds what clients can hold: connections, and memory for unfinished requests.
//!
//! At either limit the connection that is of least use is closed. Turning newcomers away instead
//! would let idle clients lock the API server out.

use std::{
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
    time::Duration,
};

use parking_lot::Mutex;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

/// The most that all unfinished requests of a pool may hold together.
const UNFINISHED_BYTES: usize = 32 << 20;

/// About what a request costs before the first byte of its body.
const REQUEST_BYTES: usize = 16 << 10;

/// A full pool turns over one connection in this time, so that each has time to be answered.
const TURNOVER: Duration = Duration::from_millis(1);

pub struct Pool {
    capacity: u32,
    members: Mutex<Vec<Arc<Member>>>,
    unfinished_bytes: AtomicUsize,
}

struct Member {
    activity: Mutex<Activity>,
    unfinished_bytes: AtomicUsize,
    evicted: CancellationToken,
}

#[derive(Clone, Copy)]
struct Activity {
    answered: bool,
    at: Instant,
}

impl Pool {
    pub fn new(capacity: u32) -> Arc<Self> {
        Arc::new(Self {
            capacity,
            members: Mutex::default(),
            unfinished_bytes: 0.into(),
        })
    }

    /// Makes room for one more connection.
    pub async fn admit(self: &Arc<Self>) -> Seat {
        while self.members.lock().len() >= self.capacity as usize && !self.evict_stalest() {
            tokio::time::sleep(TURNOVER * 10).await;
        }
        let member = Arc::new(Member {
            activity: Mutex::new(Activity {
                answered: false,
                at: Instant::now(),
            }),
            unfinished_bytes: 0.into(),
            evicted: CancellationToken::new(),
        });
        self.members.lock().push(member.clone());
        Seat {
            pool: self.clone(),
            member,
        }
    }

    /// Takes from the larger of two groups, those that have been answered and those that have
    /// not, so that a flood of either sort leaves the other alone.
    pub fn evict_stalest(&self) -> bool {
        let mut members = self.members.lock();
        let activities = members
            .iter()
            .map(|member| *member.activity.lock())
            .enumerate();
        let (answered, silent): (Vec<_>, Vec<_>) = activities.partition(|(_, last)| last.answered);
        let group = if answered.len() > silent.len() {
            answered
        } else {
            silent
        };
        match group.into_iter().min_by_key(|(_, last)| last.at) {
            Some((index, last)) if last.at.elapsed() >= TURNOVER * self.capacity => {
                members.swap_remove(index).evicted.cancel();
                true
            }
            _ => false,
        }
    }

    fn evict_heaviest(&self) {
        let members = self.members.lock();
        let weight = |member: &&Arc<Member>| member.unfinished_bytes.load(Relaxed);
        // Those already evicted are about to free their share, and must not cost others theirs.
        let staying = || {
            members
                .iter()
                .filter(|member| !member.evicted.is_cancelled())
        };
        if staying().map(|member| weight(&member)).sum::<usize>() > UNFINISHED_BYTES
            && let Some(heaviest) = staying().max_by_key(weight)
        {
            heaviest.evicted.cancel();
        }
    }
}

/// One connection's place in the pool, given up on drop.
pub struct Seat {
    pool: Arc<Pool>,
    member: Arc<Member>,
}

impl Seat {
    pub async fn evicted(&self) {
        self.member.evicted.cancelled().await;
    }

    pub fn note_answer(&self) {
        *self.member.activity.lock() = Activity {
            answered: true,
            at: Instant::now(),
        };
    }

    /// Completes once no request has been answered for `limit`.
    pub async fn idle_for(&self, limit: Duration) {
        loop {
            let deadline = self.member.activity.lock().at + limit;
            if deadline <= Instant::now() {
                return;
            }
            tokio::time::sleep_until(deadline).await;
        }
    }

    pub fn begin_request(self: &Arc<Self>) -> Unfinished {
        let mut request = Unfinished {
            seat: self.clone(),
            bytes: 0,
        };
        request.grow(REQUEST_BYTES);
        request
    }
}

impl Drop for Seat {
    fn drop(&mut self) {
        self.pool
            .members
            .lock()
            .retain(|member| !Arc::ptr_eq(member, &self.member));
    }
}

/// A request whose body is still arriving; its memory counts until this is dropped.
pub struct Unfinished {
    seat: Arc<Seat>,
    bytes: usize,
}

impl Unfinished {
    pub fn grow(&mut self, bytes: usize) {
        let Seat { pool, member } = &*self.seat;
        self.bytes += bytes;
        member.unfinished_bytes.fetch_add(bytes, Relaxed);
        if pool.unfinished_bytes.fetch_add(bytes, Relaxed) + bytes > UNFINISHED_BYTES {
            pool.evict_heaviest();
        }
    }
}

impl Drop for Unfinished {
    fn drop(&mut self) {
        self.seat
            .member
            .unfinished_bytes
            .fetch_sub(self.bytes, Relaxed);
        self.seat
            .pool
            .unfinished_bytes
            .fetch_sub(self.bytes, Relaxed);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_evicted(seat: &Seat) -> bool {
        seat.member.evicted.is_cancelled()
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
        assert_eq!(flood.iter().filter(|seat| !is_evicted(seat)).count(), 7);
    }

    #[tokio::test(start_paused = true)]
    async fn clients_that_ask_once_and_idle_leave_room_for_a_newcomer() {
        let pool = Pool::new(8);
        let newcomer = pool.admit().await;
        let mut flood = Vec::new();
        for _ in 0..100 {
            let seat = pool.admit().await;
            seat.note_answer();
            flood.push(seat);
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
        let (seat, start) = (Pool::new(1).admit().await, Instant::now());
        tokio::join!(seat.idle_for(Duration::from_secs(10)), async {
            tokio::time::sleep(Duration::from_secs(7)).await;
            seat.note_answer();
        });
        assert_eq!(start.elapsed().as_secs(), 17);
    }
}
