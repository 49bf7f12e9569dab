//! What the benchmarks share: finding data and programs, timing a process, and printing a table.

#![allow(dead_code, reason = "each benchmark uses a part of this module")]

use std::{
    env,
    fs::File,
    io::{self, Read, Seek},
    path::{Path, PathBuf},
    process::{Command, Stdio},
    time::{Duration, Instant},
};

use wait4::Wait4;

/// The folder of corpora that `MYNAH_DATA` points to, if it is set.
pub fn corpora() -> Option<PathBuf> {
    env::var_os("MYNAH_DATA")
        .map(|root| std::path::absolute(root).expect("MYNAH_DATA").join("data"))
}

/// Whether to run a case: `cargo bench --bench NAME -- CASE...` picks some. Without any, those
/// run that are `by_default`.
pub fn wanted(case: &str, by_default: bool) -> bool {
    let mut picked = env::args().skip(1).filter(|word| !word.starts_with('-')).peekable();
    if picked.peek().is_none() { by_default } else { picked.any(|word| word == case) }
}

/// Writes these files, unpacked and end to end, to `out`, so that no tool pays for gzip.
pub fn unpack(files: &[PathBuf], out: PathBuf) -> PathBuf {
    let mut writer = File::create(&out).expect("a scratch file");
    for path in files {
        let mut file =
            File::open(path).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
        match path.extension().is_some_and(|extension| extension == "gz") {
            true => io::copy(&mut flate2::read::MultiGzDecoder::new(file), &mut writer),
            false => io::copy(&mut file, &mut writer),
        }
        .expect("unpacking");
    }
    out
}

/// One of our commands, built with optimisation.
pub fn ours(name: &str) -> Command {
    let mut build = Command::new(env!("CARGO"));
    build.args(["build", "--quiet", "--release", "--example", name]);
    assert!(build.status().expect("cargo runs").success(), "{name} builds");
    let benchmark = env::current_exe().expect("the benchmark's path");
    Command::new(benchmark.ancestors().nth(2).expect("a target folder").join("examples").join(name))
}

/// A peer's program, if it is on the path.
pub fn peer(name: &str) -> Option<Command> {
    let folders: Vec<_> = env::split_paths(&env::var_os("PATH")?).collect();
    folders.iter().map(|folder| folder.join(name)).find(|path| path.is_file()).map(Command::new)
}

/// What a run took.
#[derive(Clone, Copy, Debug, Default)]
pub struct Cost {
    pub seconds: f64,
    /// Processor time outside the kernel, over all threads.
    pub user_seconds: f64,
    /// Peak resident memory, in millions of bytes.
    pub megabytes: f64,
}

impl Cost {
    /// The cost of this step and the next, one after the other.
    pub fn then(self, next: Self) -> Self {
        Self {
            seconds: self.seconds + next.seconds,
            user_seconds: self.user_seconds + next.user_seconds,
            megabytes: self.megabytes.max(next.megabytes),
        }
    }
}

/// Runs a command to its end, from `input` to `output` if given, and returns its cost and its
/// standard error.
///
/// A child's peak memory is never reported below its parent's, so call this before holding much.
pub fn measure(
    command: &mut Command,
    input: Option<&Path>,
    output: Option<&Path>,
) -> (Cost, String) {
    let mut log = tempfile::tempfile().expect("a scratch file");
    command
        .stdin(input.map_or(Stdio::null(), |path| File::open(path).expect("the input").into()))
        .stdout(output.map_or(Stdio::null(), |path| File::create(path).expect("the output").into()))
        .stderr(log.try_clone().expect("a second handle"));
    let start = Instant::now();
    let usage = command.spawn().and_then(|child| child.wait4()).expect("the command runs");
    let seconds = start.elapsed().as_secs_f64();

    let mut messages = Vec::new();
    log.rewind().and_then(|()| log.read_to_end(&mut messages)).expect("the log");
    let messages = String::from_utf8_lossy(&messages).into_owned();
    assert!(usage.status.success(), "{command:?} failed:\n{messages}");
    let user_seconds = usage.rusage.utime.as_secs_f64();
    (Cost { seconds, user_seconds, megabytes: usage.rusage.maxrss as f64 / 1e6 }, messages)
}

/// Waits until a virtual machine has given its free memory back to its host. Until then that memory
/// is cheaper to take, which favours a small run over a large one.
pub fn settle() {
    std::thread::sleep(Duration::from_secs(10));
}

/// The result of `work` and the seconds that it took.
pub fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let start = Instant::now();
    let result = work();
    (result, start.elapsed().as_secs_f64())
}

/// The fastest of three runs, with what else it gave.
pub fn best_of_three<T>(mut run: impl FnMut() -> (Cost, T)) -> (Cost, T) {
    let runs = [run(), run(), run()].into_iter();
    runs.min_by(|a, b| a.0.seconds.total_cmp(&b.0.seconds)).expect("three runs")
}

/// As [`measure`], the best of three.
pub fn measure_best(
    command: &mut Command,
    input: Option<&Path>,
    output: Option<&Path>,
) -> (Cost, String) {
    best_of_three(|| measure(command, input, output))
}

/// As [`timed`], the best of three.
pub fn timed_best<T>(mut work: impl FnMut() -> T) -> (T, f64) {
    let (cost, result) = best_of_three(|| {
        let (result, seconds) = timed(&mut work);
        (Cost { seconds, ..Cost::default() }, result)
    });
    (result, cost.seconds)
}

/// Starts a Markdown table.
pub fn table(title: &str, columns: &[&str]) {
    println!("\n### {title}\n\n| {} |\n|{}", columns.join(" | "), "---|".repeat(columns.len()));
}

/// Prints a row: the name, time and memory, then the other cells.
pub fn row(name: &str, cost: Cost, cells: &[String]) {
    let cells: String = cells.iter().map(|cell| format!(" {cell} |")).collect();
    println!("| {name} | {:.2} s | {:.0} MB |{cells}", cost.seconds, cost.megabytes);
}
