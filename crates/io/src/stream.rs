//! Line-by-line work on every core, in order, without waiting for the end of the input.

use std::{
    collections::BTreeMap,
    fmt,
    io::Write,
    ops::Range,
    sync::{Condvar, Mutex},
};

use mynah_vocab::workers::lock;

use crate::{Error, Line, TextReader};

/// The most text that a thread takes at once: enough to make locking cheap, and little enough
/// that slow work still spreads evenly.
const CHUNK_BYTES: usize = 2048;
/// How many chunks each thread may run ahead of a slow one, which bounds memory.
const CHUNKS_AHEAD: usize = 64;

/// What one call of the mapping function gets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    /// One line.
    Line,
    /// The lines up to and including the next blank one, each with a `\n` at its end.
    Paragraph,
}

/// Maps a stream of lines to output. A line that fails is reported and the rest stay in place.
#[derive(Clone, Copy)]
pub struct LineMapper<'a> {
    /// What the mapping function gets.
    pub unit: Unit,
    /// Written in place of each line that failed: usually `"\n"`.
    pub filler: &'a str,
    /// Told about each failure, in order.
    pub on_failure: &'a (dyn Fn(&Error) + Sync),
}

impl fmt::Debug for LineMapper<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "LineMapper({:?}, filler {:?})", self.unit, self.filler)
    }
}

/// A unit's first line number, and its text or why it could not be read.
type Record = (u64, Result<Range<usize>, Error>);

#[derive(Default)]
struct Chunk {
    text: String,
    records: Vec<Record>,
    /// The number of the line after its last.
    next_line: u64,
}

struct Input<'r> {
    reader: TextReader<'r>,
    chunks_taken: usize,
    ended: Option<Result<(), Error>>,
}

struct Output<W> {
    writer: W,
    chunks_written: usize,
    waiting: BTreeMap<usize, (String, Vec<Error>)>,
    failures: usize,
    stopped: Option<Result<(), Error>>,
}

impl LineMapper<'_> {
    /// Calls `map` for every unit, with scratch space of the calling thread, to append the unit's
    /// whole output, line ends included. Returns the number of units that failed.
    pub fn run<S: Default>(
        &self,
        reader: TextReader<'_>,
        writer: impl Write + Send,
        map: impl Fn(Line<'_>, &mut S, &mut String) -> Result<(), Error> + Sync,
    ) -> Result<usize, Error> {
        let threads = rayon::current_num_threads();
        let path = reader.path().to_owned();
        let input = Mutex::new(Input { reader, chunks_taken: 0, ended: None });
        let waiting = BTreeMap::new();
        let output = Output { writer, chunks_written: 0, waiting, failures: 0, stopped: None };
        let (output, written) = (Mutex::new(output), Condvar::new());

        let work = || {
            let _stop_others = StopOnPanic(&output, &written);
            let (mut scratch, mut chunk) = (S::default(), Chunk::default());
            while let Some(index) = self.take(&input, threads, &mut chunk) {
                let (mut text, mut failures) = (String::new(), Vec::new());
                let mut records = chunk.records.drain(..).peekable();
                while let Some((number, record)) = records.next() {
                    let start = text.len();
                    let mapped = record.and_then(|range| {
                        map(
                            Line { text: &chunk.text[range], number, path: &path },
                            &mut scratch,
                            &mut text,
                        )
                    });
                    if let Err(error) = mapped {
                        text.truncate(start);
                        let next = records.peek().map_or(chunk.next_line, |record| record.0);
                        (number..next).for_each(|_| text.push_str(self.filler));
                        failures.push(error);
                    }
                }
                let mut output = lock(&output);
                output.waiting.insert(index, (text, failures));
                self.write_ready(&mut output);
                written.notify_all();
                let is_far_ahead = |output: &mut Output<_>| {
                    output.stopped.is_none() && output.waiting.len() > CHUNKS_AHEAD * threads
                };
                if !written.wait_while(output, is_far_ahead).is_ok_and(|o| o.stopped.is_none()) {
                    break;
                }
            }
        };
        std::thread::scope(|scope| {
            (1..threads).for_each(|_| drop(scope.spawn(work)));
            work();
        });

        let mut output = lock(&output);
        output.stopped.take().transpose()?;
        lock(&input).ended.take().transpose()?;
        Ok(output.failures)
    }

    /// Fills `chunk` with one unit, then with this thread's share of those that have arrived.
    fn take(&self, input: &Mutex<Input<'_>>, threads: usize, chunk: &mut Chunk) -> Option<usize> {
        let input = &mut *lock(input);
        chunk.text.clear();
        while input.ended.is_none() {
            match self.read_record(&mut input.reader, &mut chunk.text) {
                Ok(Some(record)) => chunk.records.push(record),
                ended => input.ended = Some(ended.map(drop)),
            }
            let arrived = input.reader.buffered();
            let taken = chunk.text.len() + chunk.records.len();
            if taken >= CHUNK_BYTES.min(arrived.len() / threads) || !self.has_whole_unit(arrived) {
                break;
            }
        }
        chunk.next_line = input.reader.lines_read() + 1;
        input.chunks_taken += 1;
        (!chunk.records.is_empty()).then_some(input.chunks_taken - 1)
    }

    fn has_whole_unit(&self, bytes: &[u8]) -> bool {
        let mut ends = memchr::memchr_iter(b'\n', bytes);
        match self.unit {
            Unit::Line => ends.next().is_some(),
            Unit::Paragraph => {
                ends.any(|end| matches!(bytes[..end], [.., b'\n'] | [.., b'\n', b'\r']))
            }
        }
    }

    fn read_record(
        &self,
        reader: &mut TextReader<'_>,
        text: &mut String,
    ) -> Result<Option<Record>, Error> {
        let (number, start) = (reader.lines_read() + 1, text.len());
        let mut failure = None;
        loop {
            match reader.next_line() {
                Ok(None) => break,
                Ok(Some(line)) if self.unit == Unit::Line => text.push_str(line.text),
                Ok(Some(line)) => {
                    text.extend([line.text, "\n"]);
                    if line.text.trim().is_empty() {
                        break;
                    }
                }
                Err(error @ (Error::Encoding { .. } | Error::Nul { .. })) => {
                    failure = failure.or(Some(error))
                }
                Err(error @ Error::LineTooLong { .. }) => {
                    reader.skip_rest_of_line()?;
                    failure = failure.or(Some(error));
                }
                Err(error) => return Err(error),
            }
            if self.unit == Unit::Line {
                break;
            }
        }
        Ok((reader.lines_read() >= number)
            .then(|| (number, failure.map_or(Ok(start..text.len()), Err))))
    }

    fn write_ready(&self, output: &mut Output<impl Write>) {
        while output.stopped.is_none()
            && let Some((text, failures)) = output.waiting.remove(&output.chunks_written)
        {
            output.chunks_written += 1;
            output.failures += failures.len();
            failures.iter().for_each(self.on_failure);
            let sent =
                output.writer.write_all(text.as_bytes()).and_then(|()| output.writer.flush());
            output.stopped = sent.map_err(Error::at("the output".as_ref())).err().map(Err);
        }
    }
}

/// Keeps the other threads from waiting for ever for the chunk of one that panicked.
struct StopOnPanic<'a, W>(&'a Mutex<Output<W>>, &'a Condvar);

impl<W> Drop for StopOnPanic<'_, W> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            lock(self.0).stopped = Some(Ok(()));
            self.1.notify_all();
        }
    }
}
