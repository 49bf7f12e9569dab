//! Tuning a system for BLEU.

use std::path::Path;

use anyhow::{Result, ensure};
use mynah_bleu::{Bleu, Scorer, Tokenizer};
use mynah_decoder::{Decoder, Translator};
use mynah_io::{TextSettings, read_parallel_lines};
use mynah_mert::{Options, Tuned};
use mynah_vocab::{Candidate, Metric, split_words};
use unicode_normalization::UnicodeNormalization;

use super::{Draft, language::check_language};
use crate::shared::{Common, progress, tell};

const LIST_LENGTH: usize = 100;

/// Source lines with one or more translations of each.
pub struct TuningSet {
    pub source: Vec<String>,
    /// If they are raw, with composed accents, as a system writes them.
    pub references: Vec<Vec<String>>,
    pub tokenized: bool,
}

impl TuningSet {
    pub fn read(
        common: Common,
        source: &Path,
        references: &[impl AsRef<Path>],
        tokenized: bool,
    ) -> Result<Self> {
        let common = common.or_line_limit(super::MAX_LINE_BYTES);
        let paths = std::iter::once(source).chain(references.iter().map(AsRef::as_ref));
        let mut references = read_parallel_lines(paths.map(|path| common.open(path)))?;
        ensure!(!references[0].is_empty(), "{} has no lines", source.display());
        let source = references.remove(0);
        if !tokenized {
            references.iter_mut().flatten().for_each(compose);
        }
        Ok(Self { source, references, tokenized })
    }

    /// Refuses a raw set that is the wrong way round for a system of these languages.
    pub fn check_languages(&self, text: &TextSettings) -> Result<()> {
        let check = |what, code, lines: &[String]| {
            let words = lines.iter().flat_map(|line| split_words(line));
            check_language(what, code, words, "check the files against the system's languages")
        };
        if !self.tokenized {
            check("the source of the tuning set", &text.source_lang, &self.source)?;
            for lines in &self.references {
                check("a reference of the tuning set", &text.target_lang, lines)?;
            }
        }
        Ok(())
    }

    pub fn bleu(&self) -> Result<Scorer> {
        bleu(&self.references, self.tokenized)
    }
}

pub fn compose(text: &mut String) {
    if !text.is_ascii() {
        *text = text.nfc().collect();
    }
}

/// BLEU of tokenised text as it is, or of raw text as `sacrebleu -lc` scores it.
pub fn bleu(references: &[Vec<String>], tokenized: bool) -> Result<Scorer> {
    let tokenizer = if tokenized { Tokenizer::None } else { Tokenizer::default() };
    Ok(Scorer::new(Bleu { tokenizer, lowercase: !tokenized, ..Bleu::default() }, references)?)
}

impl Draft {
    /// Sets the weights under which `metric` likes the translations of `set` best.
    pub fn tune(
        &mut self,
        set: &TuningSet,
        metric: &dyn Metric,
        options: &Options,
    ) -> Result<Tuned> {
        let (mut decoder, pipeline) = super::open(&self.preview()?, set.tokenized)?;
        let prepare = |line: &String| pipeline.prepare(line.as_str(), |word| decoder.knows(word));
        let (prepared, initial): (Vec<_>, _) =
            (set.source.iter().map(prepare).collect(), decoder.weights().to_vec());
        let decode = |weights: &[f32]| {
            decoder.set_weights(weights).expect("tuning keeps their number");
            Decoder::map_with_scratch(&prepared, |sentence, scratch| {
                let list = decoder.n_best(sentence.request(), LIST_LENGTH, scratch).into_iter();
                list.map(|entry| Candidate {
                    text: pipeline.finish_uncased(sentence, &entry),
                    values: entry.values,
                })
                .collect()
            })
        };
        let tuned = mynah_mert::tune(&initial, metric, options, decode, &progress)?;
        tell(format_args!("tuned from BLEU {:.2} to {:.2}", tuned.history[0].score, tuned.score));
        self.manifest.set_weights(&tuned.weights)?;
        Ok(tuned)
    }
}
