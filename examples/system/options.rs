//! The arguments that say which parts a system has, and how it searches.

use mynah_decoder::{SearchSettings, UnknownWords};

/// What the default system has beyond the textbook one, and placeholders, which both have.
#[derive(clap::ValueEnum, serde::Deserialize, Clone, Copy, Debug, PartialEq, Eq)]
#[serde(rename_all = "kebab-case")]
pub enum Extra {
    /// Markup as numbered placeholders
    Placeholders,
    /// Splitting and building German compounds
    Compounds,
    /// Splitting at hyphens
    Hyphens,
    /// Numbers, dates and quotation marks in the target's convention
    Conventions,
    /// Reading an unknown word as a known form
    Repair,
    /// Moving German and English verbs to where the other language has them
    Clauses,
    /// Keeping negations, quantities, content words and inline markup
    Meaning,
    /// The aligner's agreement training and priors
    Agreement,
    /// Leaving out phrase pairs that are seldom of use, and quantising scores
    Pruning,
    /// A language model over word classes
    WordClasses,
    /// A neural model of words and their order, which sees the source around them
    JointModel,
}

/// How to train a system.
#[derive(clap::Parser, Clone, Debug)]
#[command(about = None, long_about = None)]
pub struct Recipe {
    /// The language of the source, such as de
    #[arg(long, value_name = "CODE", default_value = "de")]
    pub source_lang: String,
    /// The language of the target
    #[arg(long, value_name = "CODE", default_value = "en")]
    pub target_lang: String,
    /// Train the textbook model, as Moses does
    #[arg(long)]
    pub textbook: bool,
    /// Leave these parts out of the default system
    #[arg(long, value_name = "PART,...", value_delimiter = ',')]
    pub without: Vec<Extra>,
    /// The order of the language model
    #[arg(long, value_name = "N", default_value_t = mynah_lm::Options::recommended().order as u8, value_parser = clap::value_parser!(u8).range(1..=mynah_lm::MAX_ORDER as i64))]
    pub lm_order: u8,
}

impl Recipe {
    pub fn has(&self, extra: Extra) -> bool {
        (!self.textbook || extra == Extra::Placeholders) && !self.without.contains(&extra)
    }

    pub fn languages(&self) -> [&str; 2] {
        [&self.source_lang, &self.target_lang]
    }
}

/// Search settings that replace the system's own.
#[derive(clap::Args, Clone, Copy, Debug, Default)]
#[command(about = None, long_about = None)]
pub struct SearchOptions {
    /// Hypotheses made for each number of translated words
    #[arg(long, value_name = "N")]
    pub pop_limit: Option<usize>,
    /// Translations tried for each source phrase; 0 for all
    #[arg(long, value_name = "N")]
    pub table_limit: Option<usize>,
    /// The longest jump in the source; 0 is monotone
    #[arg(long, value_name = "N")]
    pub distortion_limit: Option<usize>,
    /// What happens to a word without a translation
    #[arg(long, value_name = "pass|drop")]
    pub unknown: Option<UnknownWords>,
}

impl SearchOptions {
    pub fn over(self, settings: SearchSettings) -> SearchSettings {
        SearchSettings {
            pop_limit: self.pop_limit.unwrap_or(settings.pop_limit),
            table_limit: self.table_limit.unwrap_or(settings.table_limit),
            distortion_limit: self.distortion_limit.unwrap_or(settings.distortion_limit),
            unknown: self.unknown.unwrap_or(settings.unknown),
            ..settings
        }
    }
}
