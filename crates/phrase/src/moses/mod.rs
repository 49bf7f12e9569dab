//! Moses' text tables: `source ||| target ||| scores ||| links ||| counts`.

mod export;
mod import;
mod line;
mod numbers;
mod pair_scores;
mod recent_words;

const SEPARATOR: &str = "|||";
