//! Spellings as strings of letters: how near two are, how ordinary one is, and how they sound.

mod distance;
mod index;
mod rewrite;
mod trigrams;

pub(crate) use distance::{Letters, common_letters, distance, is_vowel, likeness, longest_run};
pub(crate) use index::{Sounds, build_index, start_key};
pub(crate) use rewrite::{Rewrite, common_ends, edit_keys};
pub(crate) use trigrams::LetterModel;
