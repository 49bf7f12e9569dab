//! The arguments that several commands take.

use std::io::{self, ErrorKind, IsTerminal};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, atomic::AtomicBool, atomic::Ordering};
use std::{ffi::OsString, process, process::ExitCode, thread};

use anyhow::{Result, ensure};
use clap::{FromArgMatches, Parser};
use mynah_io::{Encoding, Error, Line, LineMapper, ParallelReader, TextOptions, TextReader, Unit};
use mynah_vocab::workers::lock;

use super::messages::{BAR, describe, tell};

/// The options that every command takes.
#[derive(clap::Args, Clone, Copy)]
#[command(next_help_heading = "Common options", about = None, long_about = None)]
pub struct Common {
    /// Threads to use [default: every core]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=4096))]
    threads: Option<u16>,
    /// Encoding of input without a byte order mark
    #[arg(long, global = true, value_name = "NAME", default_value = "utf-8")]
    encoding: Encoding,
    /// Refuse a longer line of input [default: 64M, or 128K to translate and 4M to normalise]
    #[arg(long, global = true, value_name = "SIZE", value_parser = parse_size)]
    max_line_bytes: Option<usize>,
}

fn parse_size(text: &str) -> Result<usize, &'static str> {
    let size =
        parse_size::Config::new().with_binary().parse_size(text).ok().filter(|&size| size > 0);
    size.map(|size| size as usize).ok_or("write a size like 512M or 8G")
}

/// Parses the arguments, which include [`Common`], runs `command` on the chosen threads, and turns
/// its result into a message and a status.
pub fn main<A: Parser>(command: fn(A) -> Result<()>) -> ExitCode {
    main_with(std::env::args_os(), command)
}

/// As [`main`], for a command that first rewrites its command line.
pub fn main_with<A: Parser>(
    words: impl IntoIterator<Item = OsString>,
    command: fn(A) -> Result<()>,
) -> ExitCode {
    let matches = A::command().get_matches_from(words);
    let common = Common::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    let arguments = A::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    let pool = rayon::ThreadPoolBuilder::new().num_threads(common.threads.map_or(0, usize::from));
    let start = || anyhow::Ok((pool.build_global()?, mynah_io::abandon_writes_on_signals()?));
    let result = start().and_then(|_| command(arguments));
    lock(&CHECKS).drain(..).for_each(|check| check.join().expect("verifying does not panic"));
    lock(&BAR).take();
    let Err(error) = result else { return ExitCode::SUCCESS };
    let mut refusals = error.chain().filter_map(|cause| cause.downcast_ref::<io::Error>());
    if refusals.any(|refusal| refusal.kind() == ErrorKind::BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    let (top, mut message) = (A::command(), describe(error.chain()));
    let mut options = top.get_subcommands().chain([&top]).flat_map(clap::Command::get_arguments);
    if message.contains("of one language") && options.any(|it| it.get_long() == Some("input")) {
        message += "; a file of pairs goes after --input, which reads both sides";
    }
    tell(message);
    ExitCode::FAILURE
}

impl Common {
    pub fn text_options(self) -> TextOptions {
        let max_line_bytes = self.max_line_bytes.unwrap_or(TextOptions::default().max_line_bytes);
        TextOptions { encoding: self.encoding, max_line_bytes, ..Default::default() }
    }

    /// With this limit on a line's bytes, unless the user has set one.
    pub fn or_line_limit(self, bytes: usize) -> Self {
        Self { max_line_bytes: self.max_line_bytes.or(Some(bytes)), ..self }
    }

    /// Opens a file, or standard input for `-`.
    pub fn open(self, path: impl AsRef<Path>) -> Result<TextReader<'static>, Error> {
        static IS_TAKEN: AtomicBool = AtomicBool::new(false);
        if path.as_ref() != Path::new("-") {
            return TextReader::open(path, self.text_options());
        }
        let name = Path::new("standard input");
        if IS_TAKEN.swap(true, Ordering::Relaxed) {
            let error = io::Error::other("it can be read only once; name a file for the rest");
            return Err(Error::at(name)(error));
        }
        if io::stdin().is_terminal() {
            tell("reading lines from the terminal; to read a file, add `< FILE`");
        }
        TextReader::new(name, io::stdin(), self.text_options())
    }

    /// Opens two sides or one file of pairs, which with `languages` may be TMX.
    pub fn open_parallel(
        self,
        files: &[impl AsRef<Path>],
        languages: Option<[&str; 2]>,
    ) -> Result<ParallelReader<'static>> {
        let first = self.open(&files[0])?;
        Ok(match files.get(1) {
            Some(target) => ParallelReader::from_files(first, self.open(target)?)?,
            None => ParallelReader::from_file(first, languages)?,
        })
    }

    /// Maps standard input to standard output; see [`LineMapper`].
    pub fn stream<S: Default>(
        self,
        unit: Unit,
        filler: &str,
        map: impl Fn(Line<'_>, &mut S, &mut String) -> Result<(), Error> + Sync,
    ) -> Result<()> {
        let on_failure = &|error: &Error| tell(format_args!("error: {error}"));
        let failures =
            LineMapper { unit, filler, on_failure }.run(self.open("-")?, io::stdout(), map)?;
        ensure!(failures == 0, "{failures} of the input's lines could not be handled");
        Ok(())
    }
}

/// When a streaming command compares its model with the checksums. By default it does so beside
/// the work, so that the first line need not wait, and damage ends it as soon as it is found.
#[derive(clap::Args, Clone, Copy)]
#[command(about = None, long_about = None)]
pub struct Verification {
    /// Check the model's checksums before the first line, and not beside the work
    #[arg(long)]
    verify: bool,
    /// Do not check them, though a damaged model gives wrong results
    #[arg(long, conflicts_with = "verify")]
    no_verify: bool,
}

/// The checks that [`main`] waits for.
static CHECKS: Mutex<Vec<thread::JoinHandle<()>>> = Mutex::new(Vec::new());

impl Verification {
    /// Gives back a file or a folder that was opened unverified, and sees to its check.
    pub fn of<T: Clone + Send + 'static>(
        self,
        model: T,
        verify: fn(&T) -> Result<(), Error>,
    ) -> Result<T> {
        let copy = model.clone();
        let check = move || {
            let Err(error) = verify(&copy) else { return };
            tell(format_args!("error: {error}; do not use the output so far"));
            mynah_io::abandon_writes();
            process::exit(1);
        };
        if self.verify {
            verify(&model)?;
        } else if !self.no_verify {
            lock(&CHECKS).push(thread::Builder::new().spawn(check)?);
        }
        Ok(model)
    }
}

/// The `--memory` option.
#[derive(clap::Args, Clone, Copy)]
#[command(about = None, long_about = None)]
pub struct Memory {
    /// Spill to temporary files past this much memory, such as 512M [default: half of what the process may use]
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    memory: Option<usize>,
}

impl Memory {
    pub fn bytes(self) -> usize {
        self.memory.unwrap_or_else(|| {
            let mut machine = sysinfo::System::new();
            machine.refresh_memory();
            let own = [sysinfo::Pid::from_u32(process::id())];
            machine.refresh_processes(sysinfo::ProcessesToUpdate::Some(&own), false);
            // A container may show its own control group as the root one.
            let limits = machine.process(own[0]).and_then(sysinfo::Process::cgroup_limits);
            let limits = limits.or_else(|| machine.cgroup_limits());
            (limits.map_or(machine.total_memory(), |limits| limits.total_memory) / 2) as usize
        })
    }
}

/// A command requires `source` or `input` through a group of its own.
#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub struct ParallelText {
    /// Source sentences, one to a line
    #[arg(long, value_name = "FILE", requires = "target")]
    source: Option<PathBuf>,
    /// Their translations
    #[arg(long, value_name = "FILE", requires = "source", conflicts_with = "input")]
    target: Option<PathBuf>,
    /// Both in one file: lines of `source<TAB>target` or `source ||| target`; `-` is standard input
    #[arg(short, long, value_name = "FILE")]
    pub input: Option<PathBuf>,
    /// Train on the text as it is, even if it does not look parallel
    #[arg(long)]
    pub unchecked: bool,
}

impl ParallelText {
    /// One file of pairs, or the two sides, or nothing.
    pub fn files(&self) -> Vec<PathBuf> {
        [&self.source, &self.target, &self.input].into_iter().flatten().cloned().collect()
    }
}
