//! Finding the verbs of a corpus, and reordering its clauses by them.

use mynah_vocab::{Corpus, CorpusBuilder, Placeholder, VocabularyBuilder, WordId, Words};
use rayon::prelude::*;

use super::Lexicon;
use crate::chars::JOINER;
use crate::clauses::{self, Evidence, Token, Usage};
use crate::{Case, Language, TokenKind, Tokenizer};

/// The cased source `corpus` in the other language's order. Its `lexicon` learns how it uses each word.
pub(super) fn reordered(corpus: &Corpus, language: Language, lexicon: &mut Lexicon) -> Corpus {
    let (words, sentences) = (corpus.vocabulary(), corpus.sentences());
    let texts = Vec::from_iter((0..words.len() as u32).map(|id| words.word(WordId::new(id))));
    let lower: Words = texts.iter().map(|text| Case::Lower.apply(text)).collect();
    let entries = Vec::from_iter(lower.iter().map(|lower| lexicon.get(lower).id.index()));
    let token =
        |(text, lower)| Token { text, lower, kind: kind(language, text), usage: Usage::Unknown };
    let mut tokens = Vec::from_iter(texts.iter().copied().zip(lower.iter()).map(token));

    let none = || vec![Evidence::default(); lexicon.len()];
    let observe = |mut all: Vec<Evidence>, sentence: usize| {
        let ids = &sentences[sentence];
        let text = Vec::from_iter(ids.iter().map(|id| tokens[id.index()]));
        clauses::observe(language, &text, |at, evidence| {
            all[entries[ids[at].index()]].add(evidence)
        });
        all
    };
    let merge = |mut all: Vec<Evidence>, more: Vec<Evidence>| {
        all.iter_mut().zip(more).for_each(|(all, more)| all.add(more));
        all
    };
    let share = corpus.len().div_ceil(rayon::current_num_threads());
    let evidence = (0..corpus.len())
        .into_par_iter()
        .with_min_len(share)
        .fold(none, observe)
        .reduce(none, merge);
    lexicon.set_usages(evidence.into_iter().map(|evidence| evidence.usage(language)));
    tokens.iter_mut().for_each(|token| token.usage = lexicon.get(token.lower).usage());

    let reorder = |sentence: usize| {
        let ids = &sentences[sentence];
        let text = Vec::from_iter(ids.iter().map(|id| tokens[id.index()]));
        Vec::from_iter(clauses::order(language, &text).into_iter().map(|at| ids[at]))
    };
    let sentences: Vec<_> = (0..corpus.len()).into_par_iter().map(reorder).collect();
    let mut vocabulary = VocabularyBuilder::new();
    words.words().for_each(|(_, word)| _ = vocabulary.intern(word));
    CorpusBuilder::from_ids(vocabulary, sentences.into_iter().collect()).finish()
}

/// The kind of token that a word of a corpus was.
fn kind(language: Language, word: &str) -> TokenKind {
    let token =
        || Tokenizer::new(language).tokens(word).last().map_or(TokenKind::Word, |token| token.kind);
    match Placeholder::from_word(word) {
        Some(placeholder) => TokenKind::Markup(placeholder.kind()),
        None if word == JOINER => TokenKind::Punctuation,
        None if word.starts_with(char::is_alphabetic) => TokenKind::Word,
        None => token(),
    }
}
