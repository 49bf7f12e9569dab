//! What the tests of the commands share.

#![allow(dead_code, reason = "each test file uses a part of this module")]

use std::{env, path::PathBuf};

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
