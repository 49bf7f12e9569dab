//! Raw lines to word ids.

use mynah_io::{Error, TextReader};
use mynah_vocab::{
    Corpus, CorpusBuilder, Markup, Placeholder, Rows, VocabularyBuilder, WordId, is_reserved,
};

use super::Lexicon;
use super::lexicon::lower_ids;
use crate::source::split_for_building;
use crate::{Language, Preparation, TokenKind};
use crate::{form::Form, preparation::Numbering};

/// Reads raw text of the target language as a language model is to see it.
pub(crate) fn read_target(
    preparation: Preparation,
    mut reader: TextReader<'_>,
) -> Result<Corpus, Error> {
    let blocks = reader.map_blocks(|block| {
        let (mut corpus, mut forms) = (CorpusBuilder::default(), Vec::new());
        for line in block.lines() {
            forms.clear();
            preparation.push_forms(preparation.target, line.text, 0..line.text.len(), &mut forms);
            if preparation.placeholders {
                put_placeholders(&mut forms, &mut []);
            }
            corpus.push(forms.iter().map(|form| &form.text));
        }
        Ok(lowercased(&corpus.finish(), preparation.target))
    })?;
    let mut corpus = CorpusBuilder::default();
    blocks.into_iter().for_each(|block| corpus.extend_from(&block, 0..block.len()));
    Ok(corpus.finish())
}

/// Replaces markup with placeholders. Markup of the `translation` gets the number of the same
/// text in the `original`, or else of the first of its kind that is left over.
pub(super) fn put_placeholders(original: &mut [Form<'_>], translation: &mut [Form<'_>]) {
    let mut numbering = Numbering::default();
    let mut unclaimed = Vec::new();
    for (kind, form) in markup_in(original) {
        let placeholder = numbering.next(kind);
        unclaimed
            .push((placeholder, std::mem::replace(&mut form.text, placeholder.as_word().into())));
    }
    let mut claim = |is_wanted: &dyn Fn(Placeholder, &str) -> bool| {
        let at = unclaimed.iter().position(|(placeholder, text)| is_wanted(*placeholder, text))?;
        Some(unclaimed.remove(at).0)
    };
    for (_, form) in markup_in(translation) {
        if let Some(placeholder) = claim(&|_, text| text.eq_ignore_ascii_case(&form.text)) {
            form.text = placeholder.as_word().into();
        }
    }
    for (kind, form) in markup_in(translation).filter(|(_, form)| !is_reserved(&form.text)) {
        let placeholder = claim(&|placeholder, _| placeholder.kind() == kind);
        form.text = placeholder.unwrap_or_else(|| numbering.next(kind)).as_word().into();
    }
}

fn markup_in<'f, 'a>(
    forms: &'f mut [Form<'a>],
) -> impl Iterator<Item = (Markup, &'f mut Form<'a>)> {
    forms.iter_mut().filter_map(|form| match form.kind {
        TokenKind::Markup(kind) => Some((kind, form)),
        _ => None,
    })
}

pub(super) fn lowercased(corpus: &Corpus, language: Language) -> Corpus {
    let mut vocabulary = VocabularyBuilder::new();
    let ids = lower_ids(corpus, language, &mut vocabulary);
    let mut sentences = corpus.sentences().clone();
    sentences.items_mut().iter_mut().for_each(|id| *id = ids[id.index()]);
    CorpusBuilder::from_ids(vocabulary, sentences).finish()
}

/// A lower-case target `corpus` with its compounds as a translation builds them, given a lexicon.
pub(super) fn with_compounds_split(corpus: Corpus, lexicon: Option<&Lexicon>) -> Corpus {
    let Some(lexicon) = lexicon else { return corpus };
    rewritten(&corpus, |id, vocabulary| {
        let word = corpus.vocabulary().word(id);
        match split_for_building(lexicon, word) {
            Some(parts) => parts.iter().map(|part| vocabulary.intern(part)).collect(),
            None => vec![vocabulary.intern(word)],
        }
    })
}

/// `corpus` with every word replaced by the ids in `vocabulary` that `replace` lists for it.
pub(super) fn rewritten(
    corpus: &Corpus,
    mut replace: impl FnMut(WordId, &mut VocabularyBuilder) -> Vec<WordId>,
) -> Corpus {
    let mut vocabulary = VocabularyBuilder::new();
    let ids = (0..corpus.vocabulary().len() as u32).map(WordId::new);
    let table: Rows<WordId> = ids.map(|id| replace(id, &mut vocabulary)).collect();
    let sentences = corpus.sentences().iter();
    let sentences = sentences.map(|words| words.iter().flat_map(|id| &table[id.index()]).copied());
    CorpusBuilder::from_ids(vocabulary, sentences.collect()).finish()
}
