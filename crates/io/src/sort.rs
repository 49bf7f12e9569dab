//! A distribution sort that spills past a memory budget.
//!
//! The caller splits the key space into partitions, each small enough to sort within a cache or
//! at least within the budget. Records wait in memory, or in one unnamed temporary file, until
//! their partition is taken. No merge is needed, and partitions can be taken in parallel.

use std::{
    fs::File,
    io::{self, Read, Seek, SeekFrom, Write},
    ops::Range,
    sync::{
        Mutex,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
};

use bytemuck::Pod;

use crate::{Error, stream::lock};

/// Collects records from any number of threads.
pub struct Sorter<T> {
    partitions: Vec<Mutex<Partition<T>>>,
    chunk_len: usize,
    /// The bytes that chunks in memory may still take.
    room: AtomicUsize,
    spill: Mutex<Option<File>>,
}

struct Partition<T> {
    chunks: Vec<Vec<T>>,
    /// Byte ranges of the spill file.
    spilled: Vec<Range<u64>>,
    len: usize,
}

impl<T: Pod + Send> Sorter<T> {
    /// A sorter with this many partitions, which holds at most about `budget` bytes of records.
    pub fn new(partitions: usize, budget: usize) -> Self {
        // Each thread has one open chunk for each partition; together they get a quarter.
        let open_chunks = partitions.max(1) * rayon::current_num_threads();
        let chunk_bytes = (budget / 4 / open_chunks).clamp(512, 32 << 10);
        let empty = || Mutex::new(Partition { chunks: Vec::new(), spilled: Vec::new(), len: 0 });
        Self {
            partitions: std::iter::repeat_with(empty).take(partitions).collect(),
            chunk_len: chunk_bytes.div_ceil(size_of::<T>()),
            room: AtomicUsize::new(budget.saturating_sub(chunk_bytes * open_chunks)),
            spill: Mutex::new(None),
        }
    }

    /// One thread's way in. Keep it for as long as the thread has records.
    pub fn input(&self) -> SorterInput<'_, T> {
        SorterInput { sorter: self, open: vec![Vec::new(); self.partitions.len()], error: None }
    }

    /// Ends the input.
    pub fn finish(self) -> Sorted<T> {
        Sorted(self)
    }

    fn store(&self, partition: usize, chunk: Vec<T>) -> io::Result<()> {
        let bytes = chunk.capacity() * size_of::<T>();
        let fits = self.room.fetch_update(Relaxed, Relaxed, |room| room.checked_sub(bytes)).is_ok();
        let partition = &mut *lock(&self.partitions[partition]);
        partition.len += chunk.len();
        if fits {
            partition.chunks.push(chunk);
            return Ok(());
        }
        let mut spill = lock(&self.spill);
        let file = match &mut *spill {
            Some(file) => file,
            none => none.insert(tempfile::tempfile()?),
        };
        let start = file.seek(SeekFrom::End(0))?;
        file.write_all(bytemuck::cast_slice(&chunk))?;
        partition.spilled.push(start..start + size_of_val(&chunk[..]) as u64);
        Ok(())
    }
}

/// One thread's records on their way into a [`Sorter`].
#[must_use = "records are lost without `finish`"]
pub struct SorterInput<'a, T> {
    sorter: &'a Sorter<T>,
    open: Vec<Vec<T>>,
    error: Option<io::Error>,
}

impl<T: Pod + Send> SorterInput<'_, T> {
    /// Adds a record to a partition. A failure to spill is reported by [`finish`](Self::finish).
    #[inline]
    pub fn push(&mut self, partition: usize, record: T) {
        if self.open[partition].len() == self.open[partition].capacity() {
            self.hand_over(partition, Vec::with_capacity(self.sorter.chunk_len));
        }
        self.open[partition].push(record);
    }

    /// Hands over the last records.
    pub fn finish(mut self) -> Result<(), Error> {
        (0..self.open.len()).for_each(|partition| self.hand_over(partition, Vec::new()));
        self.error.map_or(Ok(()), |error| Err(spill_error(error)))
    }

    #[cold]
    fn hand_over(&mut self, partition: usize, replacement: Vec<T>) {
        let chunk = std::mem::replace(&mut self.open[partition], replacement);
        if !chunk.is_empty() && self.error.is_none() {
            self.error = self.sorter.store(partition, chunk).err();
        }
    }
}

/// The partitions of a finished [`Sorter`]. Threads may take different ones at once.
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
        let partition = &mut *lock(&self.0.partitions[partition]);
        records.clear();
        records.reserve(std::mem::take(&mut partition.len));
        partition.chunks.drain(..).for_each(|chunk| records.extend_from_slice(&chunk));
        for range in partition.spilled.drain(..) {
            let start = records.len();
            records
                .resize(start + (range.end - range.start) as usize / size_of::<T>(), T::zeroed());
            if let Some(file) = &mut *lock(&self.0.spill) {
                file.seek(SeekFrom::Start(range.start))
                    .and_then(|_| file.read_exact(bytemuck::cast_slice_mut(&mut records[start..])))
                    .map_err(spill_error)?;
            }
        }
        Ok(())
    }
}

fn spill_error(error: io::Error) -> Error {
    Error::Io { path: "the temporary file (TMPDIR says where it goes)".into(), error }
}
