//! The cluster as one judgement sees it.
//!
//! Rules cannot wait. So a lookup that needs the API server answers unknown and is noted, the noted
//! reads are made together, and the rules run again.

use std::{
    cell::RefCell,
    collections::{HashMap, HashSet},
    sync::Arc,
    time::Duration,
};

use futures::future::join_all;
use tokio::time::{Instant, timeout_at};

use super::{
    Cluster, SecretAccess,
    cache::{Collection, State},
    live::{Answer, Query},
};
use crate::{
    engine::{
        model::{Key, Kind, Object, Relation, TargetRef, Text},
        world::{self, Lookup, Related, UnknownReason, World},
    },
    slow_lane,
};

/// A kind with no more objects than this is listed in all namespaces, since requests can share that.
const FEW_OBJECTS: usize = 20;

/// How long one run of the rules may keep a thread that other requests share. Most take 20 µs.
const TIME_SLICE: Duration = Duration::from_millis(10);
/// A busy machine can make any one run late. After this many, the object is the cause.
const MOST_OVERRUNS: usize = 2;

/// What one judgement may spend.
#[derive(Clone, Copy)]
pub struct Budget {
    /// In all.
    pub time: Duration,
    /// On live reads, which must leave the rules time to judge with what has been read.
    pub time_for_reads: Duration,
    pub reads: usize,
}

/// Runs the rules, as often as it takes.
pub trait Judge<T>: Fn(&View) -> T {}

impl<T, F: Fn(&View) -> T> Judge<T> for F {}

pub struct View {
    cluster: Arc<Cluster>,
    /// For reads.
    deadline: Instant,
    /// For everything.
    end: Instant,
    /// When the present run of the rules is to stop.
    stop: Instant,
    overruns: usize,
    reads_left: usize,
    answers: HashMap<Query, Answer>,
    wanted: RefCell<Vec<Query>>,
    /// What is read live although the cache could answer.
    distrusted: HashSet<Asked>,
    /// What is answered unknown, to see whether it matters.
    hidden: Vec<Asked>,
    /// What the cache has answered in this run of the rules, if that is being noted.
    cached: RefCell<Option<Vec<Asked>>>,
}

/// A question that the cache can answer, and that a live read can answer again.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Asked {
    Object(Key),
    Related(Relation),
}

/// Where a question's answer is to come from.
enum Route {
    Cache,
    Live,
    Hidden,
}

impl View {
    pub fn new(cluster: &Arc<Cluster>, budget: Budget) -> Self {
        let now = Instant::now();
        let (deadline, end) = (now + budget.time_for_reads, now + budget.time);
        Self {
            cluster: cluster.clone(),
            deadline,
            end,
            stop: end,
            overruns: 0,
            reads_left: budget.reads,
            answers: HashMap::new(),
            wanted: RefCell::default(),
            distrusted: HashSet::new(),
            hidden: Vec::new(),
            cached: RefCell::default(),
        }
    }

    /// For work that must leave this view its reads, and half of its time for them.
    pub fn with_half_the_time(&self) -> Self {
        let time = self.deadline.saturating_duration_since(Instant::now()) / 2;
        let budget = Budget {
            time,
            time_for_reads: time * 3 / 4,
            reads: self.reads_left,
        };
        Self::new(&self.cluster, budget)
    }

    /// Runs `judge` until none of its lookups is waiting for a read.
    pub async fn settle<T>(&mut self, judge: impl Judge<T>) -> T {
        loop {
            let outcome = self.run(&judge).await;
            if self.is_settled() {
                return outcome;
            }
            drop(outcome);
            Box::pin(self.read_wanted()).await;
        }
    }

    /// Runs `judge` once, with no reads. What would need one is unknown.
    pub async fn peek<T>(&mut self, judge: impl Judge<T>) -> T {
        self.hiding(&[], &judge).await
    }

    pub(super) async fn hiding<T>(&mut self, hidden: &[Asked], judge: &impl Judge<T>) -> T {
        self.hidden = hidden.into();
        let outcome = self.run(judge).await;
        self.hidden.clear();
        self.wanted.get_mut().clear();
        outcome
    }

    /// Runs `judge` once, and gives the questions that the cache answered too.
    pub(super) async fn noting_cached<T>(&mut self, judge: &impl Judge<T>) -> (T, Vec<Asked>) {
        *self.cached.get_mut() = Some(Vec::new());
        (
            self.run(judge).await,
            self.cached.take().unwrap_or_default(),
        )
    }

    /// Runs `judge` on this thread if that is quick, and otherwise again in the slow lane.
    async fn run<T>(&mut self, judge: &impl Judge<T>) -> T {
        if slow_lane::is_open() && !self.is_slow() {
            let started = Instant::now();
            self.stop = self.end.min(started + TIME_SLICE);
            let outcome = judge(self);
            let (is_whole, took) = (!self.is_overdue(), started.elapsed());
            self.stop = self.end;
            if is_whole && took < TIME_SLICE / 10 {
                return outcome;
            }
            self.overruns += usize::from(!is_whole);
            let outcome = is_whole.then_some(outcome);
            tokio::task::yield_now().await;
            if let Some(outcome) = outcome {
                return outcome;
            }
        }
        let this = &mut *self;
        let outcome = Box::pin(slow_lane::run(this.end, move || {
            let started = Instant::now();
            let outcome = judge(this);
            this.overruns += usize::from(slow_lane::is_open() && started.elapsed() > TIME_SLICE);
            outcome
        }))
        .await;
        // The time is up, so the rules say just that.
        outcome.unwrap_or_else(|| judge(self))
    }

    /// Whether a run of the rules costs more than a read.
    pub(super) fn is_slow(&self) -> bool {
        self.overruns >= MOST_OVERRUNS
    }

    /// Has the question answered live from now on, and notes the reads for that.
    pub(super) fn distrust(&mut self, question: Asked) {
        self.distrusted.insert(question.clone());
        match question {
            Asked::Object(key) => drop(self.get(&key)),
            Asked::Related(relation) => drop(self.related(&relation)),
        }
    }

    pub(super) fn is_cached_as_absent(&self, key: &Key) -> bool {
        matches!(self.cluster.cache.read().get(key), Some(Lookup::Absent))
            && !self.distrusted.contains(&Asked::Object(key.clone()))
    }

    pub(super) fn is_settled(&self) -> bool {
        self.wanted.borrow().is_empty()
    }

    /// Whether a read has failed, or run out of time, that may succeed another time.
    pub fn has_failed_reads(&self) -> bool {
        let mut answers = self.answers.values();
        answers.any(|answer| matches!(answer, Err(UnknownReason::Unavailable)))
            || Instant::now() >= self.deadline
    }

    pub fn deadline(&self) -> Instant {
        self.deadline
    }

    pub fn cluster(&self) -> &Arc<Cluster> {
        &self.cluster
    }

    pub(super) async fn read_wanted(&mut self) {
        let mut reads = Vec::new();
        for query in self.wanted.take() {
            self.reads_left -= 1;
            if Instant::now() < self.deadline {
                let answer = timeout_at(self.deadline, self.cluster.ask(&query));
                let query = query.clone();
                reads.push(async { Some((query, answer.await.ok()?)) });
            }
            self.answers.insert(query, Err(UnknownReason::Unavailable));
        }
        let answers = join_all(reads).await;
        self.answers.extend(answers.into_iter().flatten());
    }

    fn route(&self, question: Asked) -> Route {
        if self.hidden.contains(&question) {
            return Route::Hidden;
        } else if self.distrusted.contains(&question) {
            return Route::Live;
        }
        if let Some(cached) = &mut *self.cached.borrow_mut() {
            cached.push(question);
        }
        Route::Cache
    }

    /// The live answer, which is asked for if there is none yet.
    fn live(&self, query: Query) -> Answer {
        self.answers.get(&query).cloned().unwrap_or_else(|| {
            let mut wanted = self.wanted.borrow_mut();
            if !wanted.contains(&query) {
                if wanted.len() == self.reads_left {
                    return Err(UnknownReason::TooManyReads);
                }
                wanted.push(query);
            }
            Err(UnknownReason::Unavailable)
        })
    }

    /// Asks only about a kind that is served. That it is not must be news: a CRD may be a moment old.
    fn live_if_served(&self, kind: &Kind, query: Query) -> Answer {
        let is_served = || self.cluster.discovery.known(kind).is_some();
        match is_served() || self.live(Query::Discovery).map(|_| is_served())? {
            true => self.live(query),
            false => Ok(Arc::default()),
        }
    }

    fn get_live(&self, key: &Key) -> Lookup<Arc<Object>> {
        match self.live_if_served(&key.kind, Query::Object(key.clone())) {
            Ok(found) => found.first().cloned().map_or(Lookup::Absent, Lookup::Found),
            Err(unknown) => Lookup::Unknown(unknown),
        }
    }

    fn cached(&self, relation: &Relation) -> Related {
        let cache = self.cluster.cache.read();
        let (kinds, namespace) = relation.range(&self.cluster.api.reader.producers);
        let unknown = |kind| {
            let state = cache.state(kind, namespace);
            state.map_or(Some(UnknownReason::Forbidden), State::unknown)
        };
        Related {
            objects: cache.index.related(relation),
            unknown: kinds.into_iter().find_map(unknown),
        }
    }

    /// For a relation in which it matters that there is nothing. It lists the kinds that the cache
    /// lacks, and those that it has too unless they are trusted.
    fn listed_live(&self, relation: &Relation, trusts_cache: bool) -> Related {
        let (kinds, namespace) = relation.range(&self.cluster.api.reader.producers);
        let is_related = |object: &&Arc<Object>| object.relations().contains(relation);
        let cache = self.cluster.cache.read();
        let (mut objects, mut unknown) = (cache.index.related(relation), None);
        for kind in kinds {
            let is_cached = |place| {
                cache
                    .state(kind, place)
                    .is_some_and(|s| s.unknown().is_none())
            };
            if trusts_cache && (is_cached(namespace) || cache.is_unserved(kind)) {
                continue;
            }
            let is_small = is_cached(None) && cache.index.all(kind).nth(FEW_OBJECTS).is_none();
            let collection = Collection {
                kind: kind.clone(),
                namespace: namespace
                    .filter(|_| kind.is_namespaced() && !is_small)
                    .cloned(),
            };
            objects.retain(|object| object.key.kind != *kind);
            match self.live_if_served(kind, Query::List(collection, None)) {
                Ok(listed) => objects.extend(listed.iter().filter(is_related).cloned()),
                Err(cause) => unknown = Some(cause),
            }
        }
        Related { objects, unknown }
    }

    /// For a relation in which it matters that there is something.
    fn confirmed_live(&self, relation: &Relation, trusts_cache: bool) -> Related {
        let mut related = self.cached(relation);
        if trusts_cache {
            return related;
        }
        for cached in std::mem::take(&mut related.objects) {
            match self.get_live(&cached.key) {
                Lookup::Found(object) if object.relations().contains(relation) => {
                    related.objects.push(object)
                }
                Lookup::Unknown(unknown) => related.unknown = Some(unknown),
                _ => {}
            }
        }
        related
    }

    /// Every finding depends on the operator, so a failed read falls back on a watch that is sound.
    fn operators(&self, trusts_cache: bool) -> Related {
        let cached = self.cached(&Relation::Operators);
        if !trusts_cache
            && let live = self.confirmed_live(&Relation::Operators, false)
            && live.unknown.is_none()
        {
            return live;
        }
        let is_synced = self.cluster.cache.read().is_synced(&Kind::Deployment);
        let unknown = match cached.objects.is_empty() {
            _ if !is_synced => cached.unknown.or(Some(UnknownReason::Unavailable)),
            true => cached.unknown,
            // One that is in sight will do where only some namespaces are.
            false => None,
        };
        Related { unknown, ..cached }
    }
}

impl World for View {
    fn get(&self, key: &Key) -> Lookup<Arc<Object>> {
        let cached = self.cluster.cache.read().get(key);
        match key.kind {
            Kind::Secret if self.cluster.secret_access == SecretAccess::None => {
                return Lookup::Unknown(UnknownReason::Forbidden);
            }
            // It only ever gives a warning, which is not worth a call.
            Kind::ApiService => return cached.unwrap_or(Lookup::Unknown(UnknownReason::Forbidden)),
            _ => {}
        }
        let was_read = !self.answers.is_empty()
            && matches!(self.answers.get(&Query::Object(key.clone())), Some(Ok(_)));
        let Some(cached) = cached.filter(|_| !was_read) else {
            return self.get_live(key);
        };
        match self.route(Asked::Object(key.clone())) {
            Route::Cache => cached,
            Route::Hidden => Lookup::Unknown(UnknownReason::Unavailable),
            Route::Live => match self.get_live(key) {
                // It holds the mode, which a failed read must not change.
                Lookup::Unknown(_) if key.kind == Kind::Namespace => cached,
                answer => answer,
            },
        }
    }

    fn related(&self, relation: &Relation) -> Related {
        let answer: fn(&Self, &Relation, bool) -> Related = match relation {
            Relation::Operators => |view, _, trusts_cache| view.operators(trusts_cache),
            Relation::Scales(_) | Relation::NamesHpa(_) => Self::confirmed_live,
            Relation::Produces(_) | Relation::Delivers(_) | Relation::DefaultsIn(_) => {
                Self::listed_live
            }
            // The rest never support an error.
            _ => return self.cached(relation),
        };
        match self.route(Asked::Related(relation.clone())) {
            Route::Cache => answer(self, relation, true),
            Route::Live => answer(self, relation, false),
            Route::Hidden => Related {
                objects: Vec::new(),
                unknown: Some(UnknownReason::Unavailable),
            },
        }
    }

    fn is_overdue(&self) -> bool {
        Instant::now() >= self.stop
    }

    fn neighbours(&self, key: &Key) -> Vec<Text> {
        self.cluster.cache.read().index.neighbours(key)
    }

    fn is_scalable(&self, target: &TargetRef) -> Lookup<bool> {
        let wanted = target.api_version().rsplit('/').next().unwrap_or_default();
        let known = || {
            let mut versions = self.cluster.discovery.versions(&target.kind()).into_iter();
            let resource = versions.find(|resource| resource.version == wanted)?;
            Some(Lookup::Found(resource.scalable))
        };
        let answer = world::built_in(target).or_else(known);
        answer.unwrap_or_else(|| match self.live(Query::Discovery) {
            Ok(_) => Lookup::Absent,
            Err(unknown) => Lookup::Unknown(unknown),
        })
    }
}
