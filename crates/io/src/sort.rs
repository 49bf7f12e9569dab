//! A distribution sort that spills past a memory budget.
//!
//! The caller splits the key space into partitions, each small enough to sort within a cache or
//! at least within the budget. Records wait in memory, or in one unnamed temporary file, until
//! their partition is taken. Partitions can be taken in parallel, and only one that skewed keys
//! made too large needs a merge.

use std::{
    cmp::Reverse,
    collections::{BinaryHeap, binary_heap::PeekMut},
    fmt,
    fs::File,
    io,
    sync::{
        Arc, Mutex,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
};

use bytemuck::Pod;
use mynah_vocab::workers::lock;

use crate::Error;

/// Nearly every size of record divides it, so the chunks that one sorter frees fit the next one.
const MAX_CHUNK_BYTES: usize = 30_240;
/// How many records go to their partitions together.
const BURST: usize = 128;

/// Collects records from any number of threads.
pub struct Sorter<T> {
    partitions: Vec<Mutex<Partition<T>>>,
    chunk_len: usize,
    /// The bytes that chunks in memory may still take.
    room: AtomicUsize,
    budget: usize,
    spill: Spill,
}

struct Partition<T> {
    chunks: Vec<Chunk<T>>,
    len: usize,
}

enum Chunk<T> {
    Held(Vec<T>),
    Spilled(Extent),
}

impl<T: Pod + Send> Sorter<T> {
    /// A sorter with this many partitions, which holds at most about `budget` bytes of records.
    /// An [`input`](Self::input) needs 512 bytes for each partition, whatever the budget.
    pub fn new(partitions: usize, budget: usize) -> Self {
        // Each thread has one open chunk for each partition; together they get up to a half.
        let open_chunks = partitions.max(1) * rayon::current_num_threads();
        let chunk_bytes = (budget / 2 / open_chunks).clamp(512, MAX_CHUNK_BYTES);
        let empty = || Mutex::new(Partition { chunks: Vec::new(), len: 0 });
        Self {
            partitions: std::iter::repeat_with(empty).take(partitions).collect(),
            chunk_len: chunk_bytes.div_ceil(size_of::<T>()),
            room: AtomicUsize::new(budget.saturating_sub(chunk_bytes * open_chunks)),
            budget,
            spill: Spill::default(),
        }
    }

    /// One thread's way in. Keep it for as long as the thread has records.
    pub fn input(&self) -> SorterInput<'_, T> {
        let open = vec![Vec::new(); self.partitions.len()];
        SorterInput { sorter: self, waiting: Vec::with_capacity(BURST), open, error: None }
    }

    /// Adds a chunk of records to a partition. Chunks stay whole, and in the order of the calls.
    pub fn append(&self, partition: usize, records: &[T]) -> Result<(), Error> {
        if records.is_empty() {
            return Ok(());
        }
        self.store(partition, records.len(), size_of_val(records), |fits| match fits {
            true => Ok(Chunk::Held(records.to_vec())),
            false => self.spill.write(records).map(Chunk::Spilled),
        })
    }

    /// Ends the input.
    pub fn finish(self) -> Sorted<T> {
        Sorted(self)
    }

    /// Adds the chunk that `make` gives on learning whether `bytes` more fit in memory.
    fn store(
        &self,
        partition: usize,
        len: usize,
        bytes: usize,
        make: impl FnOnce(bool) -> Result<Chunk<T>, Error>,
    ) -> Result<(), Error> {
        let fits = self.room.fetch_update(Relaxed, Relaxed, |room| room.checked_sub(bytes)).is_ok();
        let chunk = make(fits)?;
        let partition = &mut *lock(&self.partitions[partition]);
        partition.chunks.push(chunk);
        partition.len += len;
        Ok(())
    }
}

impl<T> Drop for Sorter<T> {
    /// The GNU allocator keeps freed chunks for itself, so whatever follows would come on top of
    /// them. Where memory is ample they stay, since fresh pages are slow.
    fn drop(&mut self) {
        self.partitions.clear();
        if *self.room.get_mut() < self.budget / 4 * 3 {
            #[cfg(all(target_os = "linux", target_env = "gnu"))]
            // SAFETY: it only returns free pages to the system, under the allocator's own locks.
            unsafe {
                libc::malloc_trim(0);
            }
        }
    }
}

/// One thread's records on their way into a [`Sorter`].
#[must_use = "records are lost without `finish`"]
#[derive(Debug)]
pub struct SorterInput<'a, T> {
    sorter: &'a Sorter<T>,
    /// The latest records, with their partitions.
    waiting: Vec<(usize, T)>,
    open: Vec<Vec<T>>,
    error: Option<Error>,
}

impl<T: Pod + Send> SorterInput<'_, T> {
    /// Adds a record to a partition. A failure to spill is reported by [`finish`](Self::finish).
    #[inline]
    pub fn push(&mut self, partition: usize, record: T) {
        self.waiting.push((partition, record));
        if self.waiting.len() == BURST {
            self.distribute();
        }
    }

    /// Hands over the last records.
    pub fn finish(mut self) -> Result<(), Error> {
        self.distribute();
        (0..self.open.len()).for_each(|partition| self.hand_over(partition));
        self.error.map_or(Ok(()), Err)
    }

    /// Each record goes to another page. Only in a short loop do those misses overlap.
    #[inline(never)]
    fn distribute(&mut self) {
        let mut waiting = std::mem::take(&mut self.waiting);
        for (partition, record) in waiting.drain(..) {
            if self.open[partition].len() == self.open[partition].capacity() {
                self.hand_over(partition);
                self.open[partition].reserve_exact(self.sorter.chunk_len);
            }
            let open = &mut self.open[partition];
            open.push(record);
            // The processor follows only a few streams by itself, and here are hundreds.
            mynah_vocab::prefetch_far(open, open.len() + 64usize.div_ceil(size_of::<T>()));
        }
        self.waiting = waiting;
    }

    #[cold]
    fn hand_over(&mut self, partition: usize) {
        let (sorter, open) = (self.sorter, &mut self.open[partition]);
        if !open.is_empty() && self.error.is_none() {
            let bytes = open.capacity() * size_of::<T>();
            let stored = sorter.store(partition, open.len(), bytes, |fits| match fits {
                true => Ok(Chunk::Held(std::mem::take(open))),
                false => sorter.spill.write(open).map(Chunk::Spilled),
            });
            self.error = stored.err();
        }
        open.clear();
    }
}

/// The partitions of a finished [`Sorter`]. Threads may take different ones at once.
#[derive(Debug)]
pub struct Sorted<T>(Sorter<T>);

impl<T: Pod + Send> Sorted<T> {
    /// The number of records that a partition still has.
    pub fn partition_len(&self, partition: usize) -> usize {
        lock(&self.0.partitions[partition]).len
    }

    /// Moves a partition's records into `records`, in ascending order.
    pub fn take(&self, partition: usize, records: &mut Vec<T>) -> Result<(), Error>
    where
        T: Ord,
    {
        self.take_unsorted(partition, records)?;
        records.sort_unstable();
        Ok(())
    }

    /// Moves a partition's records into `records`, for a caller with a faster sort of its own.
    /// Their order depends on the timing of threads.
    pub fn take_unsorted(&self, partition: usize, records: &mut Vec<T>) -> Result<(), Error> {
        records.clear();
        records.reserve(self.partition_len(partition));
        self.drain_unsorted(partition, |chunk| {
            records.extend_from_slice(chunk);
            Ok(())
        })
    }

    /// Empties a partition of any size into `visit`, a chunk at a time.
    pub fn drain_unsorted(
        &self,
        partition: usize,
        mut visit: impl FnMut(&[T]) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let empty = Partition { chunks: Vec::new(), len: 0 };
        let partition = std::mem::replace(&mut *lock(&self.0.partitions[partition]), empty);
        let mut buffer = Vec::new();
        partition.chunks.into_iter().try_for_each(|chunk| match chunk {
            Chunk::Held(records) => visit(&records),
            Chunk::Spilled(extent) => {
                self.0.spill.read(extent, &mut buffer)?;
                visit(&buffer)
            }
        })
    }

    /// Empties a partition of any size into `visit`, in ascending order and in one or more
    /// pieces. It uses `buffer` and about `budget` bytes; a larger partition is merged from runs
    /// in a temporary file.
    pub fn drain(
        &self,
        partition: usize,
        buffer: &mut Vec<T>,
        budget: usize,
        mut visit: impl FnMut(&[T]) -> Result<(), Error>,
    ) -> Result<(), Error>
    where
        T: Ord,
    {
        let run_len = (budget / size_of::<T>()).max(1024);
        let len = self.partition_len(partition);
        buffer.clear();
        buffer.reserve_exact(len.min(run_len));
        if len <= run_len {
            self.take(partition, buffer)?;
            return visit(buffer);
        }
        let (spill, mut runs) = (Spill::default(), Vec::new());
        let mut end_run = |run: &mut Vec<T>| {
            run.sort_unstable();
            runs.push(spill.write(run)?);
            run.clear();
            Ok(())
        };
        self.drain_unsorted(partition, |mut chunk| {
            while !chunk.is_empty() {
                if buffer.len() == run_len {
                    end_run(buffer)?;
                }
                let (now, later) = chunk.split_at(chunk.len().min(run_len - buffer.len()));
                buffer.extend_from_slice(now);
                chunk = later;
            }
            Ok(())
        })?;
        end_run(buffer)?;
        *buffer = Vec::new();
        let piece_len = (run_len / (runs.len() + 1)).clamp(64, 1 << 14);
        merge(&spill, runs, piece_len, visit)
    }

    /// Copies chunk number `index` of a partition into `records`, and says whether there is one.
    /// The partition keeps it, so what was [appended](Sorter::append) can be read many times.
    pub fn read_chunk(
        &self,
        partition: usize,
        index: usize,
        records: &mut Vec<T>,
    ) -> Result<bool, Error> {
        let extent = match lock(&self.0.partitions[partition]).chunks.get(index) {
            None => return Ok(false),
            Some(Chunk::Held(held)) => {
                records.clone_from(held);
                return Ok(true);
            }
            Some(Chunk::Spilled(extent)) => *extent,
        };
        self.0.spill.read(extent, records).map(|()| true)
    }
}

impl<T> fmt::Debug for Sorter<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Sorter({} partitions)", self.partitions.len())
    }
}

/// Merges sorted runs, reading and visiting `piece_len` records at a time.
fn merge<T: Pod + Ord>(
    spill: &Spill,
    runs: Vec<Extent>,
    piece_len: usize,
    mut visit: impl FnMut(&[T]) -> Result<(), Error>,
) -> Result<(), Error> {
    let mut runs: Vec<(Extent, Vec<T>)> = runs.into_iter().map(|run| (run, Vec::new())).collect();
    let count = runs.len();
    let mut next_of = |run: usize| {
        let (unread, piece) = &mut runs[run];
        if piece.is_empty() && unread.bytes > 0 {
            let bytes = unread.bytes.min(piece_len * size_of::<T>());
            spill.read(Extent { bytes, ..*unread }, piece)?;
            piece.reverse();
            *unread = Extent { start: unread.start + bytes as u64, bytes: unread.bytes - bytes };
        }
        Ok(piece.pop().map(|record| Reverse((record, run))))
    };
    let heads = (0..count).filter_map(|run| next_of(run).transpose());
    let mut heads: BinaryHeap<_> = heads.collect::<Result<_, Error>>()?;
    let mut merged = Vec::with_capacity(piece_len);
    while let Some(mut head) = heads.peek_mut() {
        if merged.len() == piece_len {
            visit(&merged)?;
            merged.clear();
        }
        let Reverse((record, run)) = *head;
        merged.push(record);
        match next_of(run)? {
            Some(next) => *head = next,
            None => drop(PeekMut::pop(head)),
        }
    }
    visit(&merged)
}

/// A stretch of a [`Spill`].
#[derive(Clone, Copy)]
struct Extent {
    start: u64,
    bytes: usize,
}

/// An unnamed temporary file, made on first use, and its length. Threads use it at once.
#[derive(Default)]
struct Spill(Mutex<Option<(Arc<File>, u64)>>);

impl Spill {
    fn write<T: Pod>(&self, records: &[T]) -> Result<Extent, Error> {
        let bytes: &[u8] = bytemuck::cast_slice(records);
        let (file, start) = self.reserve(bytes.len())?;
        write_at(&file, bytes, start).map_err(spill_error)?;
        Ok(Extent { start, bytes: bytes.len() })
    }

    fn read<T: Pod>(&self, extent: Extent, records: &mut Vec<T>) -> Result<(), Error> {
        records.resize(extent.bytes / size_of::<T>(), T::zeroed());
        let (file, _) = self.reserve(0)?;
        read_at(&file, bytemuck::cast_slice_mut(records), extent.start).map_err(spill_error)
    }

    /// The file, and where the caller's `bytes` start in it.
    fn reserve(&self, bytes: usize) -> Result<(Arc<File>, u64), Error> {
        let mut opened = lock(&self.0);
        let (file, len) = match &mut *opened {
            Some(opened) => opened,
            none => none.insert((Arc::new(tempfile::tempfile().map_err(spill_error)?), 0)),
        };
        Ok((file.clone(), std::mem::replace(len, *len + bytes as u64)))
    }
}

#[cfg(unix)]
fn write_at(file: &File, bytes: &[u8], start: u64) -> io::Result<()> {
    std::os::unix::fs::FileExt::write_all_at(file, bytes, start)
}

#[cfg(unix)]
fn read_at(file: &File, bytes: &mut [u8], start: u64) -> io::Result<()> {
    std::os::unix::fs::FileExt::read_exact_at(file, bytes, start)
}

#[cfg(not(unix))]
fn write_at(file: &File, bytes: &[u8], start: u64) -> io::Result<()> {
    after_seeking(file, start, |mut file| io::Write::write_all(&mut file, bytes))
}

#[cfg(not(unix))]
fn read_at(file: &File, bytes: &mut [u8], start: u64) -> io::Result<()> {
    after_seeking(file, start, |mut file| io::Read::read_exact(&mut file, bytes))
}

/// Threads share a file's position, so they take turns.
#[cfg(not(unix))]
fn after_seeking(
    mut file: &File,
    start: u64,
    transfer: impl FnOnce(&File) -> io::Result<()>,
) -> io::Result<()> {
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = lock(&TURN);
    io::Seek::seek(&mut file, io::SeekFrom::Start(start))?;
    transfer(file)
}

fn spill_error(error: io::Error) -> Error {
    Error::Io { path: "the temporary file (TMPDIR says where it goes)".into(), error }
}
