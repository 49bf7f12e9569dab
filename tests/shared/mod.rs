//! What the tests of the commands share.

#![allow(dead_code, reason = "each test file uses a part of this module")]

use std::{
    collections::BTreeMap,
    env,
    ffi::OsString,
    fs,
    path::{Path, PathBuf},
};

use assert_cmd::Command;
use mynah_io::{TextOptions, TextReader};

/// Where `cargo test` put one of the commands.
pub fn command_path(name: &str) -> PathBuf {
    let test = env::current_exe().unwrap();
    let path = test.ancestors().nth(2).unwrap().join("examples").join(name);
    let path = path.with_extension(env::consts::EXE_EXTENSION);
    assert!(path.exists(), "{name} is not built; run `cargo build --examples` first");
    path
}

/// One of the commands.
pub fn command(name: &str) -> Command {
    Command::new(command_path(name))
}

/// The standard output of a command that must succeed.
pub fn output_of(command: &mut Command) -> String {
    String::from_utf8(command.assert().success().get_output().stdout.clone()).unwrap()
}

/// The standard error of a command that must fail with a message, not a panic.
pub fn error_of(command: &mut Command) -> String {
    let message =
        String::from_utf8(command.assert().failure().get_output().stderr.clone()).unwrap();
    assert!(!message.contains("panicked"), "{message}");
    message
}

/// A file under `MYNAH_DATA`, such as `reference/moses.ini`, for tests that are `#[ignore]`d
/// because they need it.
pub fn outside(path: &str) -> PathBuf {
    PathBuf::from(env::var_os("MYNAH_DATA").expect("MYNAH_DATA names the data folder")).join(path)
}

/// The lines of a file under `MYNAH_DATA`.
pub fn outside_lines(path: &str) -> Vec<String> {
    TextReader::open(outside(path), TextOptions::default()).unwrap().read_lines().unwrap()
}

/// Writes the German and the English side of the first `count` pairs of the sample's `train`,
/// `dev` or `test` into `folder`.
pub fn write_sample(part: &str, count: usize, folder: &Path) -> [PathBuf; 2] {
    let table = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("examples/sample/{part}.tsv"));
    let pairs = fs::read_to_string(table).unwrap();
    [(0, "de"), (1, "en")].map(|(column, language)| {
        let side = pairs
            .lines()
            .take(count)
            .flat_map(|pair| [pair.split('\t').nth(column).unwrap(), "\n"]);
        let path = folder.join(format!("{part}.{language}"));
        fs::write(&path, side.collect::<String>()).unwrap();
        path
    })
}

/// Every file of a folder, by name.
pub fn contents(folder: &Path) -> BTreeMap<OsString, Vec<u8>> {
    let entries = fs::read_dir(folder).unwrap().map(Result::unwrap);
    entries.map(|entry| (entry.file_name(), fs::read(entry.path()).unwrap())).collect()
}
