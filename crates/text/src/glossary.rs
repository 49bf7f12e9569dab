//! Terms whose translation is given.

use std::ops::Range;

use hashbrown::HashSet;
use mynah_io::{Error, TextReader};
use mynah_vocab::{VocabularyBuilder, WordId, Words, is_separator};

use crate::Case;
use crate::chars::{composed, is_apostrophe, is_hyphen};

const HEAD_BYTES: usize = 64;

/// Source terms with their translations, for [`Pipeline::with_glossary`](crate::Pipeline).
///
/// A term is found in any case, as whole words or as a part of a German compound. Of terms that
/// overlap the first counts, and of those that start together the longest. Where a term has several
/// translations, the models choose. The time for each word does not grow with their number.
///
/// ```
/// let glossary: mynah_text::Glossary = [("Handy", "cell phone")].into_iter().collect();
/// assert!(glossary.translations("HANDY").eq(["cell phone"]));
/// ```
#[derive(Clone, Debug, Default)]
pub struct Glossary {
    /// As [`fold`] writes them.
    terms: VocabularyBuilder,
    translations: Words,
    /// By term, its last translation.
    last: Vec<usize>,
    /// By translation, the one before it of the same term.
    earlier: Vec<Option<usize>>,
    /// The bytes of the longest term.
    longest: usize,
    /// How the terms start that have more than [`HEAD_BYTES`], so that they slow no other search.
    heads: HashSet<Vec<u8>>,
}

impl Glossary {
    /// Reads lines of `source<TAB>target`, and passes over those with an empty side.
    ///
    /// # Errors
    /// If a line has text but no tab, or a third field.
    pub fn read(mut reader: TextReader<'_>) -> Result<Self, Error> {
        let (mut glossary, mut key) = (Self::default(), String::new());
        while let Some(line) = reader.next_line()? {
            let mut fields = line.text.split('\t').map(unquoted);
            let [source, target] = [(); 2].map(|()| fields.next().unwrap_or_default());
            let lacks_tab = !source.is_empty() && !line.text.contains('\t');
            if lacks_tab || fields.any(|field| !field.is_empty()) {
                return Err(line.error("expected a term, one tab, and its translation"));
            }
            glossary.insert(&source, &target, &mut key);
        }
        Ok(glossary)
    }

    /// Whether it has no term.
    pub fn is_empty(&self) -> bool {
        self.last.is_empty()
    }

    /// The translations of a term, the last given first.
    pub fn translations(&self, term: &str) -> impl Iterator<Item = &str> {
        let mut key = String::new();
        fold(term, &mut key);
        let last = self.terms.id(&key).map(|id| self.last[id.index() - WordId::RESERVED]);
        std::iter::successors(last, |&at| self.earlier[at]).map(|at| &self.translations[at])
    }

    pub(crate) fn has(&self, term: &str, key: &mut String) -> bool {
        key.clear();
        fold(term, key);
        self.terms.id(key).is_some()
    }

    /// Whether a word of `text` is in a term, which may have a word before and after it.
    pub(crate) fn covers(&self, text: &str, word: &Range<usize>) -> bool {
        let before = text[..word.start].trim_end().trim_end_matches(char::is_alphanumeric);
        let after = text[word.end..].trim_start().trim_start_matches(char::is_alphanumeric);
        let ends = [word.end, text.len() - after.len()];
        let mut spans =
            [word.start, before.len()].into_iter().flat_map(|start| ends.map(|end| start..end));
        spans.any(|span| self.has(&text[span], &mut String::new()))
    }

    /// How many of `words`, which follow each other in `text`, the longest term at their start has.
    pub(crate) fn words_of_term(
        &self,
        text: &str,
        words: impl Iterator<Item = Range<usize>>,
        key: &mut String,
    ) -> Option<usize> {
        let (mut end, mut found) = (None, None);
        key.clear();
        for (count, word) in (1..).zip(words) {
            fold(text.get(end.unwrap_or(word.start)..word.end)?, key);
            end = Some(word.end);
            let head = key.as_bytes().get(..=HEAD_BYTES);
            if key.len() > self.longest || head.is_some_and(|head| !self.heads.contains(head)) {
                break;
            }
            found = self.terms.id(key).map(|_| count).or(found);
        }
        found
    }

    fn insert(&mut self, source: &str, target: &str, key: &mut String) {
        key.clear();
        fold(source, key);
        if key.is_empty() || target.is_empty() {
            return;
        }
        let (term, new) = (self.terms.intern(key).index() - WordId::RESERVED, self.earlier.len());
        self.earlier.push(self.last.get(term).copied());
        self.last.resize(self.last.len().max(term + 1), 0);
        self.last[term] = new;
        self.translations.push(&composed(target));
        self.heads.extend(key.as_bytes().get(..=HEAD_BYTES).map(<[u8]>::to_vec));
        self.longest = self.longest.max(key.len());
    }
}

/// Passes over a pair with an empty side.
impl<S: AsRef<str>, T: AsRef<str>> FromIterator<(S, T)> for Glossary {
    fn from_iter<I: IntoIterator<Item = (S, T)>>(pairs: I) -> Self {
        let (mut glossary, mut key) = (Self::default(), String::new());
        for (source, target) in pairs {
            glossary.insert(source.as_ref().trim(), target.as_ref().trim(), &mut key);
        }
        glossary
    }
}

/// Appends `text` without what two writers of one term may differ in.
fn fold(text: &str, key: &mut String) {
    if text.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
        return Case::Lower.write(text, key);
    }
    for character in composed(text).chars().flat_map(char::to_lowercase) {
        match character {
            'ß' => key.push_str("ss"),
            _ if is_separator(character) || is_hyphen(character) => {
                key.extend((!key.is_empty() && !key.ends_with(' ')).then_some(' '));
            }
            _ if is_apostrophe(character) => key.push('\''),
            _ => key.push(character),
        }
    }
}

/// A field without the quotation marks that a spreadsheet puts around some.
fn unquoted(field: &str) -> std::borrow::Cow<'_, str> {
    let field = field.trim_matches(is_separator);
    match field.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
        Some(inner) if !inner.replace("\"\"", "").contains('"') => {
            inner.replace("\"\"", "\"").into()
        }
        _ => field.into(),
    }
}
