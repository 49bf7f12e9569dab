//! Moses' text tables: `source ||| target ||| scores ||| links ||| counts`.

mod export;
mod import;
mod line;
mod numbers;
mod pair_scores;
mod recent_fields;

const SEPARATOR: &str = "|||";
