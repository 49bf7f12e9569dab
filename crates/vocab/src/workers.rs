//! The work scheduler: a stream of jobs over a fixed number of workers, which is what bounds
//! memory. The workers run on the current `rayon` pool.

use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

use rayon::prelude::*;

/// Gives each job to one of the `workers`, which are their scratch spaces. After a failure no job
/// starts, and the error is that of the earliest job that failed.
pub fn share<S: Send, J, E: Send>(
    workers: &mut [S],
    jobs: impl Iterator<Item = J> + Send,
    work: impl Fn(&mut S, J) -> Result<(), E> + Sync,
) -> Result<(), E> {
    let jobs = Mutex::new(Some(jobs.fuse().enumerate()));
    let next = || lock(&jobs).as_mut()?.next();
    let failures = workers.par_iter_mut().with_max_len(1).filter_map(|worker| {
        let failure = std::iter::from_fn(next)
            .find_map(|(index, job)| work(worker, job).err().map(|error| (index, error)))?;
        *lock(&jobs) = None;
        Some(failure)
    });
    failures.min_by_key(|&(index, _)| index).map_or(Ok(()), |(_, error)| Err(error))
}

/// As [`share`], and after its job each worker calls `deliver`, in the order of the jobs.
/// Neither closure may wait for the thread pool.
pub fn share_in_order<S: Send, J, E: Send>(
    workers: &mut [S],
    jobs: impl Iterator<Item = J> + Send,
    work: impl Fn(&mut S, J) -> Result<(), E> + Sync,
    deliver: impl FnMut(&mut S) -> Result<(), E> + Send,
) -> Result<(), E> {
    let (turns, deliver) = (Turns::default(), Mutex::new(deliver));
    share(workers, jobs.enumerate(), |worker, (index, job)| {
        let turn = Turn { turns: &turns, index };
        work(worker, job)?;
        drop(turn.wait());
        lock(&deliver)(worker)
    })
}

/// The results of `work` for all items, in order, with one scratch space for each thread.
pub fn map<'a, I: Sync, S: Default + Send, T: Send>(
    items: &'a [I],
    work: impl Fn(usize, &'a I, &mut S) -> T + Sync,
) -> Vec<T> {
    let mut results: Vec<_> = items.iter().map(|_| None).collect();
    let jobs = items.iter().enumerate().zip(&mut results);
    let Ok(()) = share(&mut one_per_thread(S::default), jobs, |scratch, ((at, item), result)| {
        *result = Some(work(at, item, scratch));
        Ok::<_, std::convert::Infallible>(())
    });
    results.into_iter().flatten().collect()
}

/// One worker for each thread.
pub fn one_per_thread<S>(new: impl FnMut() -> S) -> Vec<S> {
    std::iter::repeat_with(new).take(rayon::current_num_threads()).collect()
}

#[derive(Default)]
struct Turns {
    next: Mutex<usize>,
    passed: Condvar,
}

/// Passes the turn on when it is dropped, so that a job that fails or panics blocks no other.
struct Turn<'a> {
    turns: &'a Turns,
    index: usize,
}

impl Turn<'_> {
    fn wait(&self) -> MutexGuard<'_, usize> {
        let waited = self.turns.passed.wait_while(lock(&self.turns.next), |at| *at != self.index);
        waited.unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        *self.wait() += 1;
        self.turns.passed.notify_all();
    }
}

/// Locks a mutex. A panic reaches the caller through the thread pool, so poisoning adds nothing.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
