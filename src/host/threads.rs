//! Worker threads, started on first use so that small jobs never pay for them.

use std::num::NonZero;
use std::sync::{Arc, Mutex, OnceLock, PoisonError, Weak};
use std::thread::{Builder, Scope, ScopedJoinHandle};

use jobserver::{Acquired, Client, FromEnvErrorKind};
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use rustix::thread::{sched_getaffinity, sched_getcpu, sched_setaffinity};

use super::signals;

/// Enough for the deepest nesting that the parsers accept.
const STACK_SIZE: usize = 16 << 20;

/// A thread cannot share a run of items once it has begun, and costly items often lie together.
const RUNS_PER_THREAD: usize = 256;

/// The job slots that this process has borrowed from make.
static SLOTS: Mutex<Vec<Acquired>> = Mutex::new(Vec::new());

/// How many threads may work at once: `TC_THREADS`, or else the number of cores, as far as make has slots for them.
pub fn count() -> usize {
    static COUNT: OnceLock<usize> = OnceLock::new();
    *COUNT.get_or_init(|| {
        let chosen = std::env::var("TC_THREADS").ok().and_then(|text| text.parse().ok());
        let most = chosen.or_else(|| std::thread::available_parallelism().ok()).map_or(1, NonZero::get);
        1 + borrow_slots(most - 1)
    })
}

/// Takes up to `wanted` slots from make's jobserver, without waiting. Where there is no jobserver, all are free.
fn borrow_slots(wanted: usize) -> usize {
    // SAFETY: the descriptors that the environment names are checked to be pipes. tc opens none itself, so they were
    // inherited, and nothing else here owns them.
    match unsafe { Client::from_env_ext(true) }.client {
        Ok(client) => SLOTS.lock().map_or(0, |mut slots| {
            slots.extend(std::iter::from_fn(|| client.try_acquire().ok()?).take(wanted));
            if !slots.is_empty() {
                signals::before_any_end(return_slots);
                // Returning the last slot would otherwise free the client, which a signal handler must not do.
                std::mem::forget(client);
            }
            slots.len()
        }),
        Err(error) if matches!(error.kind(), FromEnvErrorKind::NoEnvVar | FromEnvErrorKind::NoJobserver) => wanted,
        // make counts jobs, but has closed its pipe to this one.
        Err(_) => 0,
    }
}

/// Gives make its slots back. This must happen before the process ends or becomes another.
///
/// It neither waits nor allocates, so it may run in a signal handler and when memory has run out.
pub fn return_slots() {
    if let Ok(mut slots) = SLOTS.try_lock() {
        slots.clear();
    }
}

/// The workers, of which the first thread to ask is one, or `None` if there is one core or the system refuses more threads.
fn pool() -> Option<&'static ThreadPool> {
    static POOL: OnceLock<Option<ThreadPool>> = OnceLock::new();
    let start = || {
        let builder = ThreadPoolBuilder::new().num_threads(count()).use_current_thread();
        builder.spawn_handler(|it| launch(|| it.run(), |builder, work| builder.spawn(work)).map(drop)).build().ok()
    };
    POOL.get_or_init(|| if count() > 1 { start() } else { None }).as_ref()
}

/// Starts a thread that stays busy for as long as its scope lasts, unless the system refuses.
pub fn spawn<'scope, T: Send + 'scope>(
    scope: &'scope Scope<'scope, '_>,
    work: impl FnOnce() -> T + Send + 'scope,
) -> Option<ScopedJoinHandle<'scope, T>> {
    launch(work, |builder, work| builder.spawn_scoped(scope, work)).ok()
}

/// Starts a thread on another core. In a virtual machine, Linux often leaves a new thread behind its parent until the
/// next tick, beside an idle core. So the parent makes way, and the thread moves itself.
fn launch<'a, T, H>(
    work: impl FnOnce() -> T + Send + 'a,
    start: impl FnOnce(Builder, Box<dyn FnOnce() -> T + Send + 'a>) -> H,
) -> H {
    let taken = sched_getcpu();
    let elsewhere = move || {
        _ = leave_core(taken);
        work()
    };
    let handle = start(Builder::new().stack_size(STACK_SIZE), Box::new(elsewhere));
    std::thread::yield_now();
    handle
}

/// Moves this thread off `core`, but leaves it free to return.
fn leave_core(core: usize) -> rustix::io::Result<()> {
    let allowed = sched_getaffinity(None)?;
    let mut others = allowed;
    others.unset(core);
    sched_setaffinity(None, &others)?;
    sched_setaffinity(None, &allowed)
}

/// Whether a job is large enough to repay starting threads, which takes about 0.1 ms.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effort {
    Small,
    Large,
}

/// Maps `items` through `work`, keeping their order.
pub fn map<T: Send, U: Send>(items: Vec<T>, effort: Effort, work: impl Fn(T) -> U + Sync + Send) -> Vec<U> {
    match helpers(items.len(), effort) {
        Some(pool) => {
            let longest_run = items.len().div_ceil(RUNS_PER_THREAD * count());
            pool.install(|| items.into_par_iter().with_max_len(longest_run).map(work).collect())
        }
        None => items.into_iter().map(work).collect(),
    }
}

/// The same, but no item is begun before those in front of it, so its work may wait for theirs. That work must not use
/// these threads itself.
pub fn map_in_turn<T: Send, U: Send>(items: Vec<T>, effort: Effort, work: impl Fn(T) -> U + Sync + Send) -> Vec<U> {
    let Some(pool) = helpers(items.len(), effort) else { return items.into_iter().map(work).collect() };
    let numbered = items.into_iter().enumerate().par_bridge().map(|(index, item)| (index, work(item)));
    let mut results: Vec<_> = pool.install(|| numbered.collect());
    results.sort_by_key(|&(index, _)| index);
    results.into_iter().map(|(_, result)| result).collect()
}

/// Does two things, perhaps at once.
pub fn join<A: Send, B: Send>(effort: Effort, a: impl FnOnce() -> A + Send, b: impl FnOnce() -> B + Send) -> (A, B) {
    match helpers(2, effort) {
        Some(pool) => pool.join(a, b),
        None => (a(), b()),
    }
}

/// A result that an idle thread works out in case it is wanted. Dropping it withdraws the work.
pub struct Ahead<T>(Arc<Mutex<Option<T>>>);

impl<T: Send + 'static> Ahead<T> {
    pub fn start(work: impl FnOnce() -> T + Send + 'static) -> Self {
        let result = Arc::default();
        if let Some(pool) = pool() {
            let wanted: Weak<Mutex<_>> = Arc::downgrade(&result);
            pool.spawn(move || {
                if let Some(result) = wanted.upgrade() {
                    let mut place = result.lock().unwrap_or_else(PoisonError::into_inner);
                    *place = Some(work());
                }
            });
        }
        Self(result)
    }

    /// Waits for the result, unless no thread has begun on it.
    pub fn take(self) -> Option<T> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).take()
    }
}

fn helpers(jobs: usize, effort: Effort) -> Option<&'static ThreadPool> {
    (effort == Effort::Large && jobs > 1).then(pool).flatten()
}
