//! What every command shares: common options, progress bars and error display.

#![allow(dead_code, reason = "each command uses a part of this module")]

use std::{
    io::{self, ErrorKind, IsTerminal},
    path::Path,
    process::ExitCode,
    sync::{
        Mutex,
        atomic::{AtomicBool, Ordering},
    },
};

use anyhow::{Result, ensure};
use clap::{FromArgMatches, Parser};
use indicatif::{ProgressBar, ProgressStyle};
use mynah_io::{Encoding, Error, Line, LineMapper, TextOptions, TextReader, Unit, parse_size};
use mynah_vocab::Progress;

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
    let matches = A::command().get_matches();
    let parsed = A::from_arg_matches(&matches)
        .and_then(|own| Ok((own, Common::from_arg_matches(&matches)?)));
    let (arguments, common) = parsed.unwrap_or_else(|error| error.exit());
    let pool = rayon::ThreadPoolBuilder::new().num_threads(common.threads.map_or(0, usize::from));
    let result = pool.build_global().map_err(Into::into).and_then(|()| command(arguments));
    drop(BAR.lock().map(|mut bar| bar.take()));
    match result {
        Err(error) if !error.chain().any(is_broken_pipe) => {
            tell(format_args!("error: {error:#}"));
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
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

/// The `--memory` option.
#[derive(clap::Args, Clone, Copy)]
#[command(about = None, long_about = None)]
pub struct Memory {
    /// Spill to temporary files past this much memory, such as 512M [default: half the machine's]
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    memory: Option<usize>,
}

impl Memory {
    pub fn bytes(self) -> usize {
        self.memory.unwrap_or_else(|| {
            let mut machine = sysinfo::System::new();
            machine.refresh_memory();
            let limits = machine.cgroup_limits();
            (limits.map_or(machine.total_memory(), |limits| limits.total_memory) / 2) as usize
        })
    }
}

/// Writes a line to standard error, which may be closed.
pub fn tell(message: impl std::fmt::Display) {
    use io::Write;
    let bar = BAR.lock().ok().and_then(|bar| bar.clone()).unwrap_or_else(ProgressBar::hidden);
    let _ = bar.suspend(|| writeln!(io::stderr(), "{message}"));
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
