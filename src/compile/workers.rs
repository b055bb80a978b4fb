//! Lowers and compiles functions while the parser reads on. Threads change nothing but the time that it takes.

use std::sync::Mutex;
use std::sync::mpsc::{self, Receiver, TrySendError};

use super::{Options, Phase, Timings};
use crate::codegen::{CompiledFunction, Compiler};
use crate::diag::Fault;
use crate::front::{Body, Lowerer};
use crate::host::threads;

/// Nodes to a batch: enough to repay waking a thread. A file with less than one batch starts none.
const BATCH_SIZE: usize = 4000;
/// When this many batches are waiting, the parser compiles the next itself. That bounds the memory that they take.
const LONGEST_QUEUE: usize = 8;
/// The one thread that parses cannot keep more workers busy.
const MOST_WORKERS: usize = 3;

/// Whether other jobs are keeping the machine's other cores busy.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Cores {
    Busy,
    Free,
}

type Compiled = Result<CompiledFunction, Fault>;
/// Bodies, and the position of each among all that were submitted.
type Batch = Vec<(usize, Body)>;

struct Worker<'a> {
    options: &'a Options,
    lowerer: Lowerer,
    compiler: Compiler,
    results: Vec<(usize, Compiled)>,
    timings: Timings,
}

impl<'a> Worker<'a> {
    fn new(options: &'a Options, timings: Timings) -> Self {
        Self {
            options,
            lowerer: Lowerer::new(&options.front),
            compiler: Compiler::new(&options.back),
            results: Vec::new(),
            timings,
        }
    }

    fn compile(&mut self, position: usize, body: &Body) {
        let function = self.timings.measure(Phase::Lower, || self.options.lower(&mut self.lowerer, body));
        let result = self.timings.measure(Phase::Generate, || self.compiler.compile(function?));
        self.results.push((position, result));
    }

    fn compile_batch(&mut self, batch: Batch) {
        for (position, body) in batch {
            self.compile(position, &body);
        }
    }

    /// Compiles batches until the queue is closed and empty.
    fn drain(mut self, queue: &Mutex<Receiver<Batch>>) -> Self {
        let next = || queue.lock().ok()?.recv().ok();
        for batch in std::iter::from_fn(next) {
            self.compile_batch(batch);
        }
        self
    }
}

/// Compiles the bodies that `feed` submits, and returns the results in that order. Its own time counts as parsing.
pub fn compile<T>(
    options: &Options,
    cores: Cores,
    timings: &mut Timings,
    feed: impl FnOnce(&mut dyn FnMut(&Body)) -> T,
) -> (T, Vec<Compiled>) {
    let (sender, receiver) = mpsc::sync_channel::<Batch>(LONGEST_QUEUE);
    let queue = &Mutex::new(receiver);
    let blank = timings.blank();
    let (fed, workers) = std::thread::scope(|scope| {
        let mut own = Worker::new(options, blank);
        let mut others = Vec::new();
        let mut batch = Batch::new();
        let mut size = 0;
        let mut position = 0;
        let mut submit = |body: &Body| {
            if others.is_empty() {
                own.compile(position, body);
            } else {
                batch.push((position, body.clone()));
            }
            size += body.size();
            position += 1;
            if size < BATCH_SIZE || cores == Cores::Busy {
                return;
            }
            size = 0;
            if others.len() < MOST_WORKERS.min(threads::count() - 1) {
                others.extend(threads::spawn(scope, move || Worker::new(options, blank).drain(queue)));
            }
            if let Err(TrySendError::Full(refused)) = sender.try_send(std::mem::take(&mut batch)) {
                own.compile_batch(refused);
            }
        };
        let fed = timings.measure(Phase::Parse, || feed(&mut submit));
        timings.deduct(Phase::Parse, own.timings.total());
        drop(sender);
        own.compile_batch(batch);
        let own = own.drain(queue);
        let others = others.into_iter().map(|other| other.join().expect("a panic ends the process"));
        (fed, others.chain([own]).collect::<Vec<_>>())
    });
    for worker in workers.iter() {
        timings.add(&worker.timings);
    }
    let mut results: Vec<_> = workers.into_iter().flat_map(|worker| worker.results).collect();
    results.sort_by_key(|&(position, _)| position);
    (fed, results.into_iter().map(|(_, result)| result).collect())
}
