//! What every command shares: common options, progress bars and error display.

#![allow(dead_code, reason = "each command uses a part of this module")]

mod parallel;

use std::{
    env,
    ffi::OsString,
    io::{self, ErrorKind, IsTerminal},
    path::Path,
    process::{self, ExitCode},
    sync::{
        Mutex,
        atomic::{AtomicBool, Ordering},
    },
    thread::{self, JoinHandle},
};

use anyhow::{Result, ensure};
use clap::{FromArgMatches, Parser};
use indicatif::{ProgressBar, ProgressStyle};
use mynah_io::{
    Encoding, Error, Folder, Line, LineMapper, Manifest, ModelFile, Stored, TextOptions,
    TextReader, Unit, escape_controls, parse_size,
};
use mynah_vocab::Progress;
use sysinfo::{ProcessRefreshKind, ProcessesToUpdate};

#[allow(unused_imports, reason = "not every command reads parallel text")]
pub use parallel::{ParallelText, refusal};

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

/// Parses the arguments, which include [`Common`], runs `command` on the chosen threads, and turns
/// its result into a message and a status.
pub fn main<A: Parser>(command: fn(A) -> Result<()>) -> ExitCode {
    main_with(env::args_os(), command)
}

/// As [`main`], for a command that first rewrites its command line.
pub fn main_with<A: Parser>(
    words: impl IntoIterator<Item = OsString>,
    command: fn(A) -> Result<()>,
) -> ExitCode {
    let matches = A::command().get_matches_from(words);
    let parsed = A::from_arg_matches(&matches)
        .and_then(|own| Ok((own, Common::from_arg_matches(&matches)?)));
    let (arguments, common) = parsed.unwrap_or_else(|error| error.exit());
    let pool = rayon::ThreadPoolBuilder::new().num_threads(common.threads.map_or(0, usize::from));
    let run = || {
        pool.build_global()?;
        #[cfg(unix)]
        tidy_up_on_signals()?;
        command(arguments)
    };
    let result = run();
    let checks = std::mem::take(&mut *CHECKS.lock().expect("no thread panics with it"));
    checks.into_iter().for_each(|check| check.join().expect("verifying does not panic"));
    drop(BAR.lock().map(|mut bar| bar.take()));
    match result {
        Err(error) if !error.chain().any(is_broken_pipe) => {
            let has_pairs = |error: &(dyn std::error::Error + 'static)| {
                matches!(error.downcast_ref(), Some(Error::PairsAsOneSide { .. }))
            };
            let top = A::command();
            let mut options =
                top.get_subcommands().chain([&top]).flat_map(clap::Command::get_arguments);
            let takes_input = options.any(|option| option.get_long() == Some("input"));
            let remedy = match error.chain().any(has_pairs) && takes_input {
                true => "; a file of pairs goes after --input, which reads both sides",
                false => "",
            };
            tell(format_args!("error: {error:#}{remedy}"));
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}

/// Lets Ctrl-C, `kill` and a closed terminal end the process only once unfinished files are gone.
#[cfg(unix)]
fn tidy_up_on_signals() -> io::Result<()> {
    // `nohup` and a shell's `&` ask that some be ignored.
    let is_heeded = |&signal: &i32| {
        // SAFETY: zeros are a valid `sigaction`, and with a null action the call only fills it in.
        unsafe {
            let mut action: libc::sigaction = std::mem::zeroed();
            libc::sigaction(signal, std::ptr::null(), &mut action);
            action.sa_sigaction != libc::SIG_IGN
        }
    };
    let signals = [libc::SIGINT, libc::SIGTERM, libc::SIGHUP].into_iter().filter(is_heeded);
    let mut signals = signal_hook::iterator::Signals::new(signals)?;
    let wait = move || {
        for signal in &mut signals {
            mynah_io::abandon_writes();
            let _ = signal_hook::low_level::emulate_default_handler(signal);
        }
    };
    thread::Builder::new().spawn(wait).map(drop)
}

impl Common {
    pub fn text_options(self) -> TextOptions {
        let max_line_bytes = self.max_line_bytes.unwrap_or(TextOptions::default().max_line_bytes);
        TextOptions { encoding: self.encoding, max_line_bytes }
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
static CHECKS: Mutex<Vec<JoinHandle<()>>> = Mutex::new(Vec::new());

impl Verification {
    pub fn folder<M: Manifest + Clone + Send + 'static>(self, path: &Path) -> Result<Folder<M>> {
        let folder = Folder::<M>::open_unverified(path)?;
        self.start(folder.clone(), Folder::verify).map(|()| folder)
    }

    pub fn model<T: Stored>(self, path: &Path) -> Result<T> {
        let file = ModelFile::open_unverified(path)?;
        self.start(file.clone(), ModelFile::verify)?;
        Ok(file.load()?)
    }

    fn start<T: Send + 'static>(self, model: T, verify: fn(&T) -> Result<(), Error>) -> Result<()> {
        if self.verify {
            verify(&model)?;
        } else if !self.no_verify {
            let check = thread::Builder::new().spawn(move || {
                if let Err(error) = verify(&model) {
                    tell(format_args!("error: {error}; do not use the output so far"));
                    mynah_io::abandon_writes();
                    process::exit(1);
                }
            })?;
            CHECKS.lock().expect("no thread panics with it").push(check);
        }
        Ok(())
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
            let (processes, nothing) =
                (ProcessesToUpdate::Some(&own), ProcessRefreshKind::nothing());
            machine.refresh_processes_specifics(processes, false, nothing);
            // A container may show its own control group as the root one.
            let limits = machine.process(own[0]).and_then(sysinfo::Process::cgroup_limits);
            let limits = limits.or_else(|| machine.cgroup_limits());
            (limits.map_or(machine.total_memory(), |limits| limits.total_memory) / 2) as usize
        })
    }
}

/// Writes a line to standard error, which may be closed.
pub fn tell(message: impl std::fmt::Display) {
    use io::Write;
    let bar = BAR.lock().ok().and_then(|bar| bar.clone()).unwrap_or_else(ProgressBar::hidden);
    // What a message quotes from a file must not steer the terminal.
    let lines: Vec<_> = message.to_string().split('\n').map(escape_controls).collect();
    let _ = bar.suspend(|| writeln!(io::stderr(), "{}", lines.join("\n")));
}

static BAR: Mutex<Option<ProgressBar>> = Mutex::new(None);

/// The libraries' progress callback: notices always, and a bar if standard error is a terminal.
pub fn progress(news: Progress<'_>) {
    let (stage, done, total) = match news {
        Progress::Notice(notice) => return tell(notice),
        Progress::Advance { stage, done, total } => (stage, done, total),
    };
    let Ok(mut slot) = BAR.lock() else { return };
    if slot.as_ref().is_some_and(|bar| bar.message() != stage) || (total > 0 && done >= total) {
        *slot = None;
    }
    if total == 0 || done < total {
        slot.get_or_insert_with(|| new_bar(stage, total)).set_position(done);
    }
}

fn new_bar(stage: &str, total: u64) -> ProgressBar {
    let template =
        if total == 0 { "{msg:32} {spinner}" } else { "{msg:32} {wide_bar} {percent:>3}%" };
    let style = ProgressStyle::with_template(template).expect("the template is valid");
    ProgressBar::new(total).with_style(style).with_message(stage.to_owned())
}

fn is_broken_pipe(error: &(dyn std::error::Error + 'static)) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == ErrorKind::BrokenPipe)
        || error.downcast_ref::<Error>().is_some_and(Error::is_broken_pipe)
}
