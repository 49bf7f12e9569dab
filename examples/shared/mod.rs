//! What every command shares: common arguments, progress and messages.

#![allow(dead_code, unused_imports, reason = "each command uses a part of this module")]

mod arguments;
mod messages;

pub use arguments::{Common, Memory, ParallelText, Verification, main, main_with};
pub use messages::{progress, tell};
