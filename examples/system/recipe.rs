//! Which parts a system has, and with which options.

use std::ops::Range;

use mynah_align::TrainOptions;
use mynah_io::{SearchSettings, SystemManifest, TextSettings};
use mynah_phrase::{InDomain, PhraseOptions, Smoothing};
use mynah_text::{Language, Preparation};

/// How many times an in-domain pair counts.
const IN_DOMAIN_WEIGHT: u16 = 12;
const MAX_SINGLETON_LEN: usize = 2;
/// See `SearchSettings::shortlist`.
const SHORTLIST: usize = 4;
/// It finds better translations than Moses2 does at its usual 400.
const TEXTBOOK_POP_LIMIT: usize = 100;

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
    /// Kneser-Ney smoothing of phrase probabilities
    Smoothing,
    /// Scores that mark rare phrase pairs
    Rarity,
    /// Leaving out long phrase pairs that occur once
    Pruning,
    /// A language model over word classes
    WordClasses,
    /// A neural model of words and their order, which sees the source around them
    JointModel,
}

/// How to train a system.
#[derive(clap::Args, Clone, Debug)]
#[command(about = None, long_about = None)]
pub struct Recipe {
    /// The language of the source, such as de
    #[arg(long, value_name = "CODE", default_value_t = Recipe::default().source_lang)]
    pub source_lang: String,
    /// The language of the target
    #[arg(long, value_name = "CODE", default_value_t = Recipe::default().target_lang)]
    pub target_lang: String,
    /// Train the textbook model, as Moses does
    #[arg(long)]
    pub textbook: bool,
    /// Leave these parts out of the default system
    #[arg(long, value_name = "PART,...", value_delimiter = ',')]
    pub without: Vec<Extra>,
    /// The order of the language model
    #[arg(long, value_name = "N", default_value_t = Recipe::default().lm_order, value_parser = clap::value_parser!(u8).range(1..=mynah_lm::MAX_ORDER as i64))]
    pub lm_order: u8,
}

impl Default for Recipe {
    fn default() -> Self {
        Self {
            source_lang: "de".into(),
            target_lang: "en".into(),
            textbook: false,
            without: Vec::new(),
            lm_order: 5,
        }
    }
}

impl Recipe {
    pub fn has(&self, extra: Extra) -> bool {
        (!self.textbook || extra == Extra::Placeholders) && !self.without.contains(&extra)
    }

    pub fn preparation(&self) -> Preparation {
        Preparation {
            source: Language::from_code(&self.source_lang),
            target: Language::from_code(&self.target_lang),
            placeholders: self.has(Extra::Placeholders),
            compounds: self.has(Extra::Compounds),
            hyphens: self.has(Extra::Hyphens),
            conventions: self.has(Extra::Conventions),
            repair: self.has(Extra::Repair),
            clauses: self.has(Extra::Clauses),
            meaning: self.has(Extra::Meaning),
        }
    }

    /// The manifest before any model is trained.
    pub fn manifest(&self) -> SystemManifest {
        let Self { source_lang, target_lang, .. } = self.clone();
        let search = match self.textbook {
            true => SearchSettings { pop_limit: TEXTBOOK_POP_LIMIT, ..Default::default() },
            false => SearchSettings { shortlist: SHORTLIST, ..Default::default() },
        };
        let text = TextSettings { source_lang, target_lang, ..Default::default() };
        SystemManifest { text, search, features: Vec::new() }
    }

    pub fn alignment(&self) -> TrainOptions {
        if self.has(Extra::Agreement) { TrainOptions::default() } else { TrainOptions::textbook() }
    }

    pub fn tables(&self, in_domain: Option<Range<usize>>, memory: usize) -> PhraseOptions {
        let in_domain = in_domain.map(|sentences| InDomain {
            sentences,
            weight: IN_DOMAIN_WEIGHT,
            provenance: true,
        });
        let smoothing =
            if self.has(Extra::Smoothing) { Smoothing::KneserNey } else { Smoothing::None };
        let keep_numbers = self.has(Extra::Conventions);
        let rarity = self.has(Extra::Rarity);
        let max_singleton_len = if self.has(Extra::Pruning) { MAX_SINGLETON_LEN } else { 0 };
        PhraseOptions {
            smoothing,
            rarity,
            max_singleton_len,
            in_domain,
            keep_numbers,
            memory,
            ..PhraseOptions::default()
        }
    }
}
