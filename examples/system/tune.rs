//! Tuning a system for BLEU.

use std::path::Path;

use anyhow::{Result, bail, ensure};
use mynah_bleu::{Bleu, Chrf, Measure, Pitfall, Scorer, Tokenizer};
use mynah_decoder::{Decoder, Translator};
use mynah_io::{ParallelReader, System, TextSettings, read_parallel_lines};
use mynah_mert::{Comparison, Doubt, Mean, Options, Strategy, Tuned, tune_translator};
use mynah_vocab::{Metric, Translation, split_words};
use unicode_normalization::UnicodeNormalization;

use super::{Draft, language::check_language};
use crate::shared::{Common, progress, tell};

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
        let mut references =
            read_parallel_lines(paths.map(|path| common.open(path)?.check_one_side()))?;
        Self::new(source, references.remove(0), references, tokenized)
    }

    /// Reads one file of pairs. A TMX file needs the `languages`.
    pub fn read_pairs(
        common: Common,
        path: &Path,
        languages: [&str; 2],
        tokenized: bool,
    ) -> Result<Self> {
        let file = common.or_line_limit(super::MAX_LINE_BYTES).open(path)?;
        let [source, reference] = ParallelReader::from_file(file, Some(languages))?.read_lines()?;
        Self::new(path, source, vec![reference], tokenized)
    }

    pub fn new(
        path: &Path,
        source: Vec<String>,
        mut references: Vec<Vec<String>>,
        tokenized: bool,
    ) -> Result<Self> {
        ensure!(!source.is_empty(), "{} has no lines", path.display());
        if !tokenized {
            references.iter_mut().flatten().for_each(compose);
        } else if mynah_text::looks_untokenized(source.iter().map(String::as_str)) {
            tell(format_args!(
                "{} looks like raw text; if it is, leave out --tokenized",
                path.display()
            ));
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

/// BLEU of tokenised text as it is, or of raw text as `sacrebleu -lc` scores it: by characters if
/// it has no spaces.
pub fn bleu(references: &[Vec<String>], tokenized: bool) -> Result<Scorer> {
    let tokenizer = match Measure::from(Bleu::default()).pitfall(&references[0]) {
        _ if tokenized => Tokenizer::None,
        Some(Pitfall::Unspaced) => Tokenizer::Char,
        _ => Tokenizer::default(),
    };
    Ok(Scorer::new(Bleu { tokenizer, lowercase: !tokenized, ..Bleu::default() }, references)?)
}

impl Draft {
    /// Sets the weights under which `metric` likes the translations of `set` best, if the set shows
    /// that they are better than the old ones. A default system has chrF beside it.
    pub fn tune(
        &mut self,
        set: &TuningSet,
        metric: &dyn Metric,
        options: &Options,
    ) -> Result<Tuned> {
        let (mut decoder, pipeline) = self.normalizer.open(&self.preview()?, set.tokenized)?;
        let prepare = |line: &String| pipeline.prepare(line.as_str(), |word| decoder.knows(word));
        let prepared: Vec<_> = set.source.iter().map(prepare).collect();
        let requests: Vec<_> = prepared.iter().map(|sentence| sentence.request()).collect();
        let text = |at: usize, entry: &Translation| pipeline.finish_uncased(&prepared[at], entry);
        let bleu = |decoder: &Decoder| -> Result<f64> {
            let best = Decoder::map_with_scratch(&prepared, |sentence, scratch| {
                let best = decoder.n_best(sentence.request(), 1, scratch).pop();
                pipeline.finish_uncased(sentence, &best.unwrap_or_default())
            });
            Ok(set.bleu()?.corpus_score(&best)?.value)
        };
        let is_moses = set.tokenized
            || !pipeline.preparation().meaning
            || options.strategy == Strategy::Classic;
        let (tuned, old, new);
        if is_moses {
            tuned = tune_translator(&mut decoder, &requests, text, metric, options, &progress)?;
            (old, new) = (tuned.history[0].score, tuned.score);
        } else {
            let chrf = Scorer::new(Chrf { lowercase: true, ..Chrf::default() }, &set.references)?;
            old = bleu(&decoder)?;
            tuned = tune_translator(
                &mut decoder,
                &requests,
                text,
                &Mean(metric, &chrf),
                options,
                &progress,
            )?;
            new = bleu(&decoder)?;
        }
        tell_outcome(old, new, tuned.doubt);
        self.manifest.set_weights(decoder.weights())?;
        Ok(tuned)
    }

    /// Refuses unless `set` shows that the draft is about as good as `old`, or better.
    pub fn check_against(&self, old: &System, set: &TuningSet) -> Result<()> {
        let translate = |system: &System| -> Result<Vec<String>> {
            let (decoder, pipeline) = self.normalizer.open(system, set.tokenized)?;
            Ok(Decoder::map_with_scratch(&set.source, |line, scratch| {
                pipeline.translate(&decoder, line.as_str(), scratch).text
            }))
        };
        let compared =
            Comparison::new(&set.bleu()?, &translate(old)?, &translate(&self.preview()?)?)?;
        let Comparison { old, new, standard_error, flaw, .. } = compared;
        let fall = (old - new > 2.0 * standard_error)
            .then(|| format!("BLEU would fall from {old:.2} to {new:.2}"));
        if let Some(reason) = flaw.map(|flaw| flaw.to_string()).or(fall) {
            bail!(
                "the old language model stays, because {reason}; --out writes the new system beside it"
            );
        }
        Ok(())
    }
}

pub fn tell_outcome(old: f64, new: f64, doubt: Option<Doubt>) {
    match doubt {
        Some(doubt) => {
            tell(format_args!("kept the old weights, at BLEU {old:.2}, because {doubt}"))
        }
        None => tell(format_args!("tuned from BLEU {old:.2} to {new:.2}")),
    }
}
