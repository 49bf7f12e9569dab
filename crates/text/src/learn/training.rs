//! Parallel text to the corpora that a system is trained on.

use std::{ops::Range, sync::OnceLock};

use mynah_io::{Error, ParallelReader, TextReader};
use mynah_vocab::{
    Corpus, CorpusBuilder, OnProgress, Progress, VocabularyBuilder, WordId, Words, split_words,
};
use rayon::prelude::*;

use super::abbreviations::with_learnt_abbreviations;
use super::clauses::reordered;
use super::encode::{lowercased, put_placeholders, rewritten, with_compounds_split};
use super::{Lexicon, TextModel, lexicon::lower_ids};
use crate::source::split_seen;
use crate::{Case, Language, Preparation, SentenceStarts};

/// How many pairs are one thread's task.
const CHUNK_PAIRS: usize = 8192;
const STAGE: &str = "preparing text";

/// Which pairs are fit for training.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PairLimits {
    /// The most tokens on either side. The default is 80.
    pub max_words: usize,
    /// How many times longer than the other a side may be. The default is 9.
    pub max_ratio: usize,
    #[doc(hidden)]
    pub _non_exhaustive: (),
}

impl Default for PairLimits {
    fn default() -> Self {
        Self { max_words: 80, max_ratio: 9, _non_exhaustive: () }
    }
}

/// How many pairs training skipped, by reason.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Skipped {
    /// A side has no words.
    pub empty: usize,
    /// A side has more than [`PairLimits::max_words`].
    pub too_long: usize,
    /// The sides differ by more than [`PairLimits::max_ratio`].
    pub unequal: usize,
}

impl Skipped {
    /// All of them.
    pub fn total(self) -> usize {
        self.empty + self.too_long + self.unequal
    }

    /// Whether a pair of these lengths is fit. If not, it is counted.
    fn admits(&mut self, limits: PairLimits, source: usize, target: usize) -> bool {
        let (short, long) = (source.min(target), source.max(target));
        *match short {
            0 => &mut self.empty,
            _ if long > limits.max_words => &mut self.too_long,
            _ if long > short.saturating_mul(limits.max_ratio) => &mut self.unequal,
            _ => return true,
        } += 1;
        false
    }

    fn notice(self, limits: PairLimits, kept: usize) -> String {
        let reasons = [
            (self.empty, "with an empty side".to_owned()),
            (self.too_long, format!("over {} words", limits.max_words)),
            (self.unequal, format!("with one side over {} times the other", limits.max_ratio)),
        ];
        let reasons = reasons.iter().filter(|reason| reason.0 > 0);
        let reasons: Vec<_> = reasons.map(|(count, reason)| format!("{count} {reason}")).collect();
        format!("skipped {} of {} pairs: {}", self.total(), kept + self.total(), reasons.join(", "))
    }
}

/// Collects parallel text and prepares it for training, on every core.
///
/// ```
/// use mynah_text::{Language, Preparation, TrainingText};
///
/// let mut text = TrainingText::raw(Preparation::new(Language::German, Language::English));
/// text.add_pairs([("Danke, @kim!", "Thanks, @kim!"), ("", "Nothing")]);
/// let corpora = text.finish(&|_| {});
/// assert!(corpora.target.words(0).eq(["thanks", ",", " <mention1>", "!"]));
/// assert_eq!(corpora.skipped.empty, 1);
/// ```
#[derive(Clone, Debug, Default)]
pub struct TrainingText {
    preparation: Option<Preparation>,
    limits: PairLimits,
    source: CorpusBuilder,
    target: CorpusBuilder,
    kept: usize,
    skipped: Skipped,
}

/// The pairs of one file, or of two, among all those of a [`TrainingText`].
#[derive(Clone, Debug)]
pub(crate) struct Part {
    pub(crate) name: String,
    /// See [`ParallelReader::unit`].
    pub(crate) unit: &'static str,
    /// Where in the corpora its pairs are.
    pub(crate) pairs: Range<usize>,
    /// For each pair that was skipped, how many of the corpora's were kept before it.
    gaps: Vec<usize>,
}

impl Part {
    /// For each line of the file, its pair in the corpora, unless it was skipped.
    pub(crate) fn lines(&self) -> Vec<Option<usize>> {
        let (mut lines, mut next) = (Vec::new(), self.pairs.start);
        for &gap in &self.gaps {
            lines.extend((std::mem::replace(&mut next, gap)..gap).map(Some).chain([None]));
        }
        lines.extend((next..self.pairs.end).map(Some));
        lines
    }
}

/// What [`TrainingText`] gives.
#[derive(Clone, Debug)]
pub struct TrainingCorpora {
    /// The source side of the pairs that were kept.
    pub source: Corpus,
    /// Their target side.
    pub target: Corpus,
    /// For raw text, the target side in its own case, except for capitals that only start a
    /// sentence. A trigram model of it is the [`Pipeline`](crate::Pipeline)'s casing model.
    pub cased: Option<Corpus>,
    /// For raw text, what a [`Pipeline`](crate::Pipeline) needs to prepare more in the same way.
    pub model: Option<TextModel>,
    /// The pairs that were not kept.
    pub skipped: Skipped,
}

impl TrainingText {
    /// For raw text.
    pub fn raw(preparation: Preparation) -> Self {
        Self { preparation: Some(preparation), ..Self::default() }
    }

    /// For text that is split on white space already, and is used as it is.
    pub fn tokenized() -> Self {
        Self::default()
    }

    /// Sets which of the pairs that are added from now on are kept.
    pub fn with_limits(self, limits: PairLimits) -> Self {
        Self { limits, ..self }
    }

    /// Adds two files that match line by line, and returns where in the corpora their pairs are.
    pub fn add_files<'a>(
        &mut self,
        source: TextReader<'a>,
        target: TextReader<'a>,
        progress: OnProgress<'_>,
    ) -> Result<Range<usize>, Error> {
        Ok(self.add_part(ParallelReader::from_files(source, target)?, progress)?.pairs)
    }

    /// Adds parallel text in any of its forms.
    pub(crate) fn add_part(
        &mut self,
        mut reader: ParallelReader<'_>,
        progress: OnProgress<'_>,
    ) -> Result<Part, Error> {
        let (start, mut gaps, mut round) = (self.kept, Vec::new(), Default::default());
        loop {
            let (next, more) =
                rayon::join(|| reader.next_pairs(round_len()), || self.add_round(&round));
            gaps.extend(more);
            round = next?;
            if round[0].is_empty() {
                break;
            }
            progress(Progress::Advance { stage: STAGE, done: self.kept as u64, total: 0 });
        }
        progress(Progress::Advance { stage: STAGE, done: 1, total: 1 });
        Ok(Part { name: reader.name().into(), unit: reader.unit(), pairs: start..self.kept, gaps })
    }

    /// Adds pairs of source and target text, and returns where in the corpora they are.
    pub fn add_pairs(
        &mut self,
        pairs: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<str>)>,
    ) -> Range<usize> {
        let (start, mut pairs) = (self.kept, pairs.into_iter().peekable());
        while pairs.peek().is_some() {
            let round: (Words, Words) = pairs.by_ref().take(round_len()).unzip();
            self.add_round(&round.into());
        }
        start..self.kept
    }

    /// Learns from the text and prepares it. A notice says how many pairs were skipped, and why.
    pub fn finish(self, progress: OnProgress<'_>) -> TrainingCorpora {
        let Self { skipped, limits, .. } = self;
        if skipped.total() > 0 {
            progress(Progress::Notice(&skipped.notice(limits, self.kept)));
        }
        let (source, target) = rayon::join(|| self.source.finish(), || self.target.finish());
        let Some(preparation) = self.preparation else {
            return TrainingCorpora { source, target, cased: None, model: None, skipped };
        };
        let (from, to) = (preparation.source, preparation.target);
        let (source, target) = rayon::join(
            || with_learnt_abbreviations(source, from),
            || with_learnt_abbreviations(target, to),
        );
        let target = if preparation.conventions && to == Language::German {
            respelt(&target)
        } else {
            target
        };
        let source_side = || {
            let mut lexicon = Lexicon::learn(&source, &target, [from, to]);
            let reordered =
                preparation.reorders_clauses().then(|| reordered(&source, from, &mut lexicon));
            let source = reordered.as_ref().unwrap_or(&source);
            let source = match preparation.splits_compounds() {
                true => split_and_lowercased(source, &lexicon),
                false => lowercased(source, from),
            };
            (source, lexicon)
        };
        let target_side = || {
            let lexicon = preparation
                .builds_compounds()
                .then(|| Lexicon::learn(&target, &source, [to, from]));
            let lower = with_compounds_split(lowercased(&target, to), lexicon.as_ref());
            (truecased(&target, to), lower, lexicon)
        };
        let ((source, lexicon), (cased, lower, target_lexicon)) =
            rayon::join(source_side, target_side);
        let mixed_forms = cased.vocabulary().words().map(|(_, word)| word).collect();
        let corrector = OnceLock::new();
        let model =
            Some(TextModel { preparation, lexicon, target_lexicon, mixed_forms, corrector });
        TrainingCorpora { source, target: lower, cased: Some(cased), model, skipped }
    }

    /// Returns, for each pair that it skips, how many were kept before it.
    fn add_round(&mut self, lines: &[Words; 2]) -> Vec<usize> {
        let chunk =
            |index: usize| index * CHUNK_PAIRS..lines[0].len().min((index + 1) * CHUNK_PAIRS);
        let chunks = (0..lines[0].len().div_ceil(CHUNK_PAIRS)).into_par_iter();
        let encoded: Vec<_> = chunks.map(|index| self.encode(lines, chunk(index))).collect();
        let mut gaps = Vec::new();
        for (source, target, skipped, more) in encoded {
            gaps.extend(more.iter().map(|gap| self.kept + gap));
            self.source.extend_from(&source, 0..source.len());
            self.target.extend_from(&target, 0..target.len());
            self.kept += source.len();
            self.skipped.empty += skipped.empty;
            self.skipped.too_long += skipped.too_long;
            self.skipped.unequal += skipped.unequal;
        }
        gaps
    }

    fn encode(
        &self,
        lines: &[Words; 2],
        pairs: Range<usize>,
    ) -> (Corpus, Corpus, Skipped, Vec<usize>) {
        let (mut sources, mut targets) = (CorpusBuilder::default(), CorpusBuilder::default());
        let (mut source_forms, mut target_forms, mut skipped) =
            (vec![], vec![], Skipped::default());
        let mut gaps = Vec::new();
        for (at, pair) in pairs.enumerate() {
            let (source, target) = (&lines[0][pair], &lines[1][pair]);
            let mut admits = |source, target| {
                let is_fit = skipped.admits(self.limits, source, target);
                gaps.extend((!is_fit).then_some(at - gaps.len()));
                is_fit
            };
            let Some(preparation) = self.preparation else {
                let (source, target) = (split_words(source), split_words(target));
                if admits(source.clone().count(), target.clone().count()) {
                    sources.push(source);
                    targets.push(target);
                }
                continue;
            };
            preparation.push_forms(preparation.source, source, 0..source.len(), &mut source_forms);
            preparation.push_forms(preparation.target, target, 0..target.len(), &mut target_forms);
            if admits(source_forms.len(), target_forms.len()) {
                if preparation.placeholders {
                    put_placeholders(&mut source_forms, &mut target_forms);
                }
                sources.push(source_forms.iter().map(|form| &form.text));
                targets.push(target_forms.iter().map(|form| &form.text));
            }
            source_forms.clear();
            target_forms.clear();
        }
        (sources.finish(), targets.finish(), skipped, gaps)
    }
}

/// Whole chunks, so that word ids do not depend on the number of threads.
fn round_len() -> usize {
    2 * rayon::current_num_threads() * CHUNK_PAIRS
}

/// German text in today's spelling: `daß` is `dass`, if the text itself mostly has that. Before a
/// vowel the two spellings can be different words, as `Maße` and `Masse` are.
fn respelt(corpus: &Corpus) -> Corpus {
    let (counts, words) = (corpus.counts(), corpus.vocabulary());
    rewritten(corpus, |id, vocabulary| {
        let is_old = |rest: &str| !rest.starts_with(['a', 'e', 'i', 'o', 'u', 'ä', 'ö', 'ü']);
        let parts = words.word(id).split_once('ß').filter(|(_, rest)| is_old(rest));
        let new = parts.and_then(|(first, rest)| words.id(&[first, "ss", rest].concat()));
        let usual = new.filter(|new| counts[new.index()] >= counts[id.index()]).unwrap_or(id);
        vec![vocabulary.intern(words.word(usual))]
    })
}

/// German source text. A noun keeps its capital only if it would be another word without it.
fn split_and_lowercased(corpus: &Corpus, lexicon: &Lexicon) -> Corpus {
    let corpus = truecased(corpus, Language::German);
    rewritten(&corpus, |id, vocabulary| {
        let cased = corpus.vocabulary().word(id);
        let word = Case::Lower.apply(cased);
        let entry = lexicon.get(&word);
        if entry.has_two_cases() && !entry.is_copied() && Case::of(cased) == Case::Title {
            return vec![vocabulary.intern(cased)];
        }
        match split_seen(lexicon, &word, entry) {
            Some(parts) => {
                parts.iter().map(|&part| vocabulary.intern(lexicon.word(part))).collect()
            }
            None => vec![vocabulary.intern(&word)],
        }
    })
}

/// `corpus` with the first word of each sentence in the case that it mostly has elsewhere.
fn truecased(corpus: &Corpus, language: Language) -> Corpus {
    let mut counts = vec![0u64; corpus.vocabulary().len()];
    let mut initials = Vec::new();
    for row in 0..corpus.len() {
        let mut starts = SentenceStarts::default();
        for (at, word) in corpus.sentences().range(row).zip(corpus.words(row)) {
            match starts.next(word) && Case::of(word) == Case::Title {
                true => initials.push(at),
                false => counts[corpus.sentences().items()[at].index()] += 1,
            }
        }
    }
    let mut lower = VocabularyBuilder::new();
    let lower_ids = lower_ids(corpus, language, &mut lower);
    let mut usual = vec![(0, WordId::UNKNOWN); lower.len()];
    let mut vocabulary = VocabularyBuilder::new();
    for (id, word) in corpus.vocabulary().words() {
        vocabulary.intern(word);
        let usual = &mut usual[lower_ids[id.index()].index()];
        *usual = (*usual).max((counts[id.index()], id));
    }
    let mut sentences = corpus.sentences().clone();
    for at in initials {
        let id = &mut sentences.items_mut()[at];
        if let (1.., usual) = usual[lower_ids[id.index()].index()] {
            *id = usual;
        }
    }
    // Copying leaves behind the spellings that only ever started a sentence.
    let all = CorpusBuilder::from_ids(vocabulary, sentences).finish();
    all.subset(0..all.len())
}
