//! Numbered tasks, shared between threads, with progress.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use mynah_vocab::{OnProgress, Progress};
use rayon::prelude::*;

use crate::TrainError;

/// How many results each thread makes while those before them are written.
const TASKS_PER_ROUND: usize = 4;

pub(super) struct Stage<'a> {
    name: &'static str,
    tasks: usize,
    taken: AtomicUsize,
    on_progress: OnProgress<'a>,
}

impl<'a> Stage<'a> {
    pub(super) fn new(name: &'static str, tasks: usize, on_progress: OnProgress<'a>) -> Self {
        Self { name, tasks, taken: AtomicUsize::new(0), on_progress }
    }

    /// Runs `work` once for each thread, to take tasks until there are none.
    pub(super) fn on_every_thread<T: Send>(
        &self,
        work: impl Fn() -> Result<T, TrainError> + Sync,
    ) -> Result<Vec<T>, TrainError> {
        let threads = rayon::current_num_threads().min(self.tasks);
        let results = (0..threads).into_par_iter().map(|_| work()).collect();
        self.report(self.tasks);
        results
    }

    pub(super) fn next_task(&self) -> Option<usize> {
        let task = self.taken.fetch_add(1, Relaxed);
        (task < self.tasks).then(|| self.report(task)).map(|()| task)
    }

    /// Makes every task's result in parallel, and writes them in order meanwhile.
    pub(super) fn in_order<T: Send, E: Send>(
        &self,
        make: impl Fn(usize) -> Result<T, E> + Sync,
        mut write: impl FnMut(T) -> Result<(), E> + Send,
    ) -> Result<(), E> {
        let round = TASKS_PER_ROUND * rayon::current_num_threads();
        let mut ready = Vec::new();
        for start in (0..self.tasks).step_by(round) {
            self.report(start);
            let tasks = (start..self.tasks.min(start + round)).into_par_iter().with_max_len(1);
            let (written, made) = rayon::join(
                || ready.drain(..).try_for_each(&mut write),
                || tasks.map(&make).collect::<Result<_, E>>(),
            );
            ready = written.and(made)?;
        }
        ready.into_iter().try_for_each(write)?;
        self.report(self.tasks);
        Ok(())
    }

    fn report(&self, done: usize) {
        let (stage, done, total) = (self.name, done as u64, self.tasks as u64);
        (self.on_progress)(Progress::Advance { stage, done, total });
    }
}
