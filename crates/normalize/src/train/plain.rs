//! Text without annotation: word frequencies, and the corpora of the language models.

use mynah_io::{Error, TextReader};
use mynah_text::{Case, MixedForms, TokenKind, Tokenizer};
use mynah_vocab::{Corpus, CorpusBuilder, Rows, VocabularyBuilder, WordId, split_words};
use rayon::prelude::*;

use crate::{
    english,
    entities::Decoded,
    lexicon::{Entry, Lexicon, LexiconBuilder},
    piece::key_of,
    thresholds::*,
};

/// Frequencies in a smaller text are counted as if it had this many words, so that being seen
/// once does not make a word common.
const MIN_WORDS: f32 = 1e6;

/// Tokenised text with its capitals and without its markup.
#[derive(Debug)]
pub(super) struct PlainText {
    pub(super) tokenizer: Tokenizer,
    parts: Vec<Corpus>,
}

pub(super) struct Digest {
    pub(super) lexicon: Lexicon,
    pub(super) mixed_forms: MixedForms,
    pub(super) standard: Corpus,
    pub(super) noisy: Corpus,
    pub(super) cased: Corpus,
}

fn tokenize<'a>(tokenizer: Tokenizer, lines: impl IntoIterator<Item = &'a str>) -> Corpus {
    let mut corpus = CorpusBuilder::default();
    for line in lines.into_iter().map(Decoded::new) {
        let is_text = |kind| !matches!(kind, TokenKind::Markup(_) | TokenKind::Retweet);
        let tokens = tokenizer
            .tokens(&line.text)
            .filter(|token| is_text(token.kind) && token.raw.len() <= MAX_WORD_BYTES);
        let mut words = tokens.map(|token| token.text()).peekable();
        if words.peek().is_some() {
            corpus.push(words);
        }
    }
    corpus.finish()
}

impl PlainText {
    pub(super) fn new(tokenizer: Tokenizer) -> Self {
        Self { tokenizer, parts: Vec::new() }
    }

    pub(super) fn add<'a>(&mut self, lines: impl IntoIterator<Item = &'a str>) {
        self.parts.push(tokenize(self.tokenizer, lines));
    }

    pub(super) fn read(&mut self, mut text: TextReader<'_>) -> Result<(), Error> {
        let parts = text.map_blocks(|block| {
            Ok(tokenize(self.tokenizer, block.lines().map(|line| line.text)))
        })?;
        self.parts.extend(parts);
        Ok(())
    }

    pub(super) fn is_empty(&self) -> bool {
        self.parts.iter().all(Corpus::is_empty)
    }

    fn into_corpus(self) -> Corpus {
        let mut all = CorpusBuilder::default();
        self.parts.into_iter().for_each(|part| all.extend_from(&part, 0..part.len()));
        all.finish()
    }
}

/// A text with the case of each of its words.
struct CasedText {
    text: Corpus,
    cases: Vec<Option<Case>>,
    ends_sentence: Vec<bool>,
}

impl CasedText {
    fn new(text: Corpus) -> Self {
        let words = || {
            (0..text.vocabulary().len() as u32).map(|id| text.vocabulary().word(WordId::new(id)))
        };
        let cases = words()
            .map(|word| word.contains(char::is_alphabetic).then(|| Case::of(word)))
            .collect();
        let ends_sentence =
            words().map(|word| !word.contains(char::is_alphanumeric) && word != ",").collect();
        Self { cases, ends_sentence, text }
    }

    /// Whether a line's writer used capitals as standard text does.
    fn is_well_cased(&self, sentence: &[WordId]) -> bool {
        let cases = || sentence.iter().filter_map(|id| self.cases[id.index()]);
        let capitals = cases().filter(|&case| case != Case::Lower).count();
        cases().next().is_some_and(|first| first != Case::Lower) && 2 * capitals <= cases().count()
    }

    /// The text in lower case. `record` gets each of its words with its frequency, and with how often
    /// it has a capital inside a sentence.
    fn lowered(&self, mut record: impl FnMut(&str, f32, f32)) -> Corpus {
        let (vocabulary, mut lower) = (self.text.vocabulary(), VocabularyBuilder::new());
        let reserved = (0..WordId::RESERVED as u32).map(WordId::new);
        let ids: Vec<_> = reserved
            .chain(vocabulary.words().map(|(_, word)| lower.intern(&key_of(word))))
            .collect();
        let sentences: Rows<_> = self
            .text
            .sentences()
            .iter()
            .map(|sentence| sentence.iter().map(|id| ids[id.index()]))
            .collect();
        let mut counts = vec![[0u64; 3]; lower.len()];
        sentences.items().iter().for_each(|id| counts[id.index()][0] += 1);
        for sentence in self.text.sentences().iter().filter(|sentence| self.is_well_cased(sentence))
        {
            for pair in sentence.windows(2).filter(|pair| !self.ends_sentence[pair[0].index()]) {
                let [_, inside, capitals] = &mut counts[ids[pair[1].index()].index()];
                *inside += 1;
                *capitals +=
                    u64::from(self.cases[pair[1].index()].is_some_and(|case| case != Case::Lower));
            }
        }
        let size = (sentences.items().len() as f32).max(MIN_WORDS);
        for (id, word) in lower.clone().finish().words() {
            let [all, inside, capitals] = counts[id.index()];
            record(
                word,
                (all as f32 * 1e9 / size).log10().max(0.1),
                capitals as f32 / (inside as f32 + 0.2),
            );
        }
        CorpusBuilder::from_ids(lower, sentences).finish()
    }
}

/// `more_cased` is standard text that only the recaser may see.
pub(super) fn digest<'a>(
    standard: PlainText,
    noisy: PlainText,
    more_cased: impl Iterator<Item = &'a str>,
    is_english: bool,
) -> Digest {
    let more_cased = tokenize(standard.tokenizer, more_cased);
    let (standard, noisy) = rayon::join(
        || CasedText::new(standard.into_corpus()),
        || CasedText::new(noisy.into_corpus()),
    );
    let mut lexicon = if is_english { english::lexicon() } else { LexiconBuilder::default() };
    let ((mut standard_lower, mut noisy_lower), cased) = rayon::join(
        || {
            let standard = standard.lowered(|word, frequency, capitals| {
                let entry = lexicon.entry(word);
                *entry = Entry { standard: frequency, standard_capitals: capitals, ..*entry };
            });
            let noisy = noisy.lowered(|word, frequency, capitals| {
                if frequency >= NOISY_FROM || lexicon.has(word) {
                    let entry = lexicon.entry(word);
                    *entry = Entry { noisy: frequency, noisy_capitals: capitals, ..*entry };
                }
            });
            (standard, noisy)
        },
        || cased_text([&standard.text, &more_cased], &noisy, is_english),
    );
    let lexicon = lexicon.finish();
    if standard_lower.is_empty() {
        // A language model needs some text. By this one, all words are equally likely.
        standard_lower = Corpus::from_lines([". , ?"]);
    }
    if noisy_lower.is_empty() {
        noisy_lower = standard_lower.clone();
    }
    let words: Vec<_> = cased.vocabulary().words().map(|(_, word)| word).collect();
    let mixed: Vec<_> =
        words.into_par_iter().filter(|word| Case::of(word) == Case::Mixed).collect();
    Digest {
        lexicon,
        mixed_forms: mixed.into_iter().collect(),
        standard: standard_lower,
        noisy: noisy_lower,
        cased,
    }
}

/// Standard text, and the noisy lines that are well cased, since only they have today's names.
fn cased_text(standard: [&Corpus; 2], noisy: &CasedText, is_english: bool) -> Corpus {
    let mut cased = CorpusBuilder::default();
    standard.into_iter().for_each(|text| cased.extend_from(text, 0..text.len()));
    let has_no_shouting = |sentence: &[WordId]| {
        sentence
            .windows(2)
            .all(|pair| pair.iter().any(|id| noisy.cases[id.index()] != Some(Case::Upper)))
    };
    let sentences = noisy.text.sentences();
    cased.extend_from(
        &noisy.text,
        (0..sentences.len())
            .filter(|&at| noisy.is_well_cased(&sentences[at]) && has_no_shouting(&sentences[at])),
    );
    if is_english {
        english::cased_phrases(|phrase| cased.push(split_words(phrase)));
    }
    cased.finish()
}
