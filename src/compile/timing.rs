//! `-ftime-report`: how long each phase takes.

use std::fmt;
use std::time::{Duration, Instant};

#[derive(Clone, Copy)]
pub enum Phase {
    Parse,
    Lower,
    Generate,
    Optimize,
    Assemble,
    Write,
    Link,
}

const PHASE_NAMES: [&str; 7] =
    ["preprocess and parse", "lower", "generate code", "optimise and generate", "assemble", "write output", "link"];

/// The clock is read only if a report was asked for.
#[derive(Clone, Copy, Default)]
pub struct Timings(Option<[Duration; PHASE_NAMES.len()]>);

impl Timings {
    pub fn enabled() -> Self {
        Self(Some(Default::default()))
    }

    /// With no time counted yet.
    pub fn blank(&self) -> Self {
        Self(self.0.map(|_| Default::default()))
    }

    #[inline]
    pub fn measure<T>(&mut self, phase: Phase, work: impl FnOnce() -> T) -> T {
        let start = self.0.is_some().then(Instant::now);
        let result = work();
        if let Some((spent, start)) = self.0.as_mut().zip(start) {
            spent[phase as usize] += start.elapsed();
        }
        result
    }

    pub fn total(&self) -> Duration {
        self.0.iter().flatten().sum()
    }

    pub fn deduct(&mut self, phase: Phase, time: Duration) {
        if let Some(spent) = &mut self.0 {
            spent[phase as usize] = spent[phase as usize].saturating_sub(time);
        }
    }

    pub fn add(&mut self, other: &Self) {
        for (spent, more) in self.0.iter_mut().flatten().zip(other.0.iter().flatten()) {
            *spent += *more;
        }
    }
}

impl fmt::Display for Timings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(spent) = self.0 else { return Ok(()) };
        writeln!(f, "Time in each phase, summed over threads:")?;
        let mut rows = PHASE_NAMES.into_iter().zip(spent).chain([("total", self.total())]);
        rows.try_for_each(|(name, time)| writeln!(f, "  {name:22}{:9.2} ms", time.as_secs_f64() * 1000.0))
    }
}
