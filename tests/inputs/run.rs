//! Running a command line in a scratch folder.

use std::{
    collections::BTreeMap,
    fs,
    io::Write,
    path::{Path, PathBuf},
    process::{Command, Stdio},
    sync::LazyLock,
    thread,
};

use tempfile::TempDir;

use crate::{
    commands::{MODELS, Use},
    files::{self, PAIRS, Pair},
    shared::command_path,
};

/// Files by their path.
pub type Files = BTreeMap<PathBuf, Vec<u8>>;

/// Far more than any run needs: it turns endless or quadratic work into a failure.
const PROCESSOR_SECONDS: u32 = 30;

impl Use {
    pub fn words(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.line.split(' ').chain(self.also_reads.split_whitespace())
    }

    pub fn texts(&self) -> Vec<&'static str> {
        self.words().filter(|word| files::kind(word).is_some()).collect()
    }

    pub fn models(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.words().filter(|word| MODELS.iter().any(|model| model.0 == *word))
    }

    pub fn out(&self) -> Option<&'static str> {
        self.words().find(|word| word.starts_with("out"))
    }

    /// What messages call one of its texts.
    pub fn name_of<'a>(&self, text: &'a str) -> &'a str {
        if self.line.ends_with(&format!("< {text}")) { "standard input" } else { text }
    }

    /// A folder with its models, and its texts made from `pairs`.
    pub fn folder(&self, pairs: &[Pair<'_>]) -> Folder {
        static BUILT: LazyLock<Files> = LazyLock::new(|| {
            let folder = Folder::new();
            for (_, line) in MODELS {
                folder.add_texts(line.split(' '), &PAIRS);
                assert!(folder.run(line).is_success(), "{line}");
            }
            folder.files("")
        });
        let folder = Folder::new();
        folder.add_texts(self.words(), pairs);
        for (path, bytes) in
            BUILT.iter().filter(|file| self.models().any(|m| file.0.starts_with(m)))
        {
            folder.write(path, bytes);
        }
        folder
    }
}

pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn add_texts<'a>(&self, words: impl Iterator<Item = &'a str>, pairs: &[Pair<'_>]) {
        for name in words.filter(|word| files::kind(word).is_some()) {
            self.write(name, files::text(name, pairs));
        }
    }

    pub fn write(&self, name: impl AsRef<Path>, bytes: impl AsRef<[u8]>) {
        let path = self.path(name);
        // Removing first spares the flush that some file systems do when a file is overwritten.
        let _ = fs::remove_file(&path);
        fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(path, bytes)).unwrap();
    }

    /// Puts a named pipe in a file's place, which gives its bytes once.
    pub fn make_pipe(&self, name: &str) {
        let (path, bytes) = (self.path(name), fs::read(self.path(name)).unwrap());
        fs::remove_file(&path).unwrap();
        assert!(Command::new("mkfifo").arg(&path).status().unwrap().success());
        thread::spawn(move || fs::File::options().write(true).open(path)?.write_all(&bytes));
    }

    /// All files and empty folders whose path starts with `prefix`.
    pub fn files(&self, prefix: &str) -> Files {
        let (mut files, mut waiting) = (Files::new(), vec![self.path("")]);
        while let Some(path) = waiting.pop() {
            let name = path.strip_prefix(self.0.path()).unwrap();
            let is_folder = path.is_dir();
            if is_folder {
                waiting.extend(fs::read_dir(&path).unwrap().map(|entry| entry.unwrap().path()));
            }
            let is_listed = !is_folder || fs::read_dir(&path).unwrap().next().is_none();
            if is_listed && name.to_string_lossy().starts_with(prefix) {
                let bytes = if is_folder { Vec::new() } else { fs::read(&path).unwrap() };
                files.insert(name.to_owned(), bytes);
            }
        }
        files
    }

    /// `line` in a shell, after the commands of `setup`.
    pub fn command(&self, setup: &str, line: &str) -> Command {
        let (name, arguments) = line.split_once(' ').unwrap();
        let script = format!("ulimit -t {PROCESSOR_SECONDS}; {setup} exec \"$0\" {arguments}");
        let mut shell = Command::new("sh");
        shell.arg("-c").arg(script).arg(command_path(name)).current_dir(&self.0);
        shell.env("TMPDIR", self.0.path()).stdin(Stdio::null());
        shell
    }

    pub fn run(&self, line: &str) -> Run {
        Run::of(&mut self.command("", line))
    }

    /// The output, the messages and the files of a successful run. An experiment names its steps
    /// after the bytes of its input, quotes them and tells its times, so that is left out.
    pub fn result(&self, line: &str) -> Result<(String, String, Files), String> {
        let run = self.run(line).succeeded()?;
        let files = self.files("out").into_iter();
        let named = files.map(|(path, bytes)| (PathBuf::from(path.file_name().unwrap()), bytes));
        let is_compared = |name: &Path| {
            !["result.json", "report.html", "system.toml", ".checksums"]
                .map(Path::new)
                .contains(&name)
                || !line.contains("experiment")
        };
        let messages = run.stderr.lines().filter(|line| !line.contains(" took ")).collect();
        Ok((run.stdout, messages, named.filter(|(name, _)| is_compared(name)).collect()))
    }
}

#[derive(Debug)]
pub struct Run {
    /// `None` after a signal.
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { status: output.status.code(), stdout, stderr }
    }

    pub fn is_success(&self) -> bool {
        self.status == Some(0)
    }

    pub fn succeeded(self) -> Result<Self, String> {
        if self.is_success() {
            Ok(self)
        } else {
            Err(format!("{:?}: {:.600}", self.status, self.stderr))
        }
    }

    /// It must have ended in an error whose message has all of `parts`.
    pub fn refused(&self, parts: &[&str]) -> Result<(), String> {
        match self.status == Some(1) && parts.iter().all(|part| self.stderr.contains(part)) {
            true => Ok(()),
            false => {
                Err(format!("expected {parts:?}, found {:?}: {:.600}", self.status, self.stderr))
            }
        }
    }
}
