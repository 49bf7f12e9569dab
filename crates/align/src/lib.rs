#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod aligner;
mod counts;
mod decode;
mod dictionary;
mod error;
mod expect;
#[cfg(feature = "write")]
mod exports;
mod formats;
mod gold;
mod hmm;
mod judge;
mod jumps;
mod lattice;
mod lexicon;
mod matrix;
mod model1;
mod options;
#[cfg(test)]
mod oracles;
mod parallel;
mod pieces;
mod score;
mod seed;
mod spelling;
mod stored;
mod symmetrize;
mod table;
mod text;
mod train;

pub use aligner::{Aligner, Scratch};
pub use error::Error;
#[cfg(feature = "write")]
pub use exports::Exports;
pub use formats::{
    read_and_join, read_links, read_pairs, write_lines, write_links, write_probabilities,
};
pub use gold::{Accuracy, Gold};
pub use mynah_io::{Error as FileError, Line, Stored, TextOptions, TextReader, split_pair};
pub use mynah_vocab::{Corpus, Link, OnProgress, Progress, Rows, Span, project_spans};
pub use options::{Decoding, Linking, TrainOptions};
pub use parallel::check_parallel;
pub use score::Alignment;
pub use symmetrize::Symmetrization;

// Whatever exists for both languages is an array of two, indexed by these. What exists for both
// directions is indexed by the side that is given: the other side's words each choose one of its.
const SOURCE: usize = 0;
const TARGET: usize = 1;
const SIDES: [usize; 2] = [SOURCE, TARGET];
