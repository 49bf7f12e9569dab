//! Restoring capitals with a language model of cased text.

use mynah_io::{Error, ModelFile, ModelWriter};
use mynah_vocab::{LanguageModel, Vocabulary, VocabularyBuilder, WordId, Words, is_reserved};

use crate::{Case, Language, SentenceStarts};

/// The most paths that the search keeps after each word.
const BEAM: usize = 8;

/// Spellings that no rule gives, such as `iPhone` and `McDonald`, by their lower-case form.
///
/// Collect it from words, the preferred spelling first; regular words are passed over.
#[derive(Clone, Debug, Default)]
pub struct MixedForms {
    lower: Vocabulary,
    /// Under the same ids.
    cased: Vocabulary,
}

impl<S: AsRef<str>> FromIterator<S> for MixedForms {
    fn from_iter<I: IntoIterator<Item = S>>(words: I) -> Self {
        let (mut lower, mut cased) = (VocabularyBuilder::new(), VocabularyBuilder::new());
        for word in words.into_iter().filter(|word| Case::of(word.as_ref()) == Case::Mixed) {
            if lower.intern(&Case::Lower.apply(word.as_ref())).index() == cased.len() {
                cased.intern(word.as_ref());
            }
        }
        Self { lower: lower.finish(), cased: cased.finish() }
    }
}

impl MixedForms {
    /// Reads the sections that [`write`](Self::write) wrote.
    pub fn read(file: &ModelFile) -> Result<Self, Error> {
        Ok(Self { lower: file.vocabulary("mixed.lower")?, cased: file.vocabulary("mixed.cased")? })
    }

    /// Writes it into another model's file, as sections whose names start with `mixed.`.
    pub fn write(&self, file: &mut ModelWriter) -> Result<(), Error> {
        file.vocabulary("mixed.lower", &self.lower)?;
        file.vocabulary("mixed.cased", &self.cased)
    }

    fn get(&self, lower: &str) -> Option<&str> {
        self.lower.id(lower).map(|id| self.cased.word(id)).filter(|word| !is_reserved(word))
    }
}

/// Gives words the capitals that a language model of cased text finds most likely.
#[derive(Debug)]
pub struct Recaser<'a, L> {
    model: &'a L,
    forms: Option<&'a MixedForms>,
    language: Language,
}

impl<L> Clone for Recaser<'_, L> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<L> Copy for Recaser<'_, L> {}

/// One way to write a word.
#[derive(Clone, Copy)]
struct Spelling {
    /// Its place in the list of all spellings.
    index: usize,
    id: WordId,
    bonus: f32,
}

#[derive(Clone, Copy)]
struct Path<S> {
    state: S,
    score: f32,
    spelling: usize,
    previous: usize,
}

impl<'a, L: LanguageModel> Recaser<'a, L> {
    /// A recaser that tries each word as it is, in lower case, capitalised and in capitals.
    pub fn new(model: &'a L) -> Self {
        Self { model, forms: None, language: Language::Generic }
    }

    /// Writes capitals by the rules of this language.
    pub fn in_language(self, language: Language) -> Self {
        Self { language, ..self }
    }

    /// Also tries these spellings.
    pub fn with_forms(self, forms: &'a MixedForms) -> Self {
        Self { forms: Some(forms), ..self }
    }

    /// The tokens of a text, whatever their case, in their most likely case, and with a capital
    /// at the start of each sentence. A word that the model has in no case stays as it is.
    pub fn recase<'w>(&self, words: impl IntoIterator<Item = &'w str>) -> Words {
        let mut starts = SentenceStarts::default();
        let mut cased = Words::new();
        for word in self.choose(words.into_iter().map(|word| (word, 0.0))).iter() {
            match starts.next(word) && Case::of(word) == Case::Lower {
                true => cased.push(&Case::Title.apply_in(self.language, word)),
                false => cased.push(word),
            }
        }
        cased
    }

    /// The most likely spellings and nothing else: sentence starts get no capital by rule. Each
    /// word comes with a bonus, as a log10 probability, for the spelling that it has; an infinite
    /// one fixes it.
    pub fn choose<'w>(&self, words: impl IntoIterator<Item = (&'w str, f32)>) -> Words {
        let start = Path { state: self.model.start_state(), score: 0.0, spelling: 0, previous: 0 };
        let (mut paths, mut live) = (Vec::with_capacity(64), 0..1);
        paths.push(start);
        let mut texts = Words::with_capacity(64, 256);
        let (mut spellings, mut buffer) = (Vec::new(), String::new());
        for (word, bonus) in words {
            self.list_spellings(word, bonus, &mut buffer, &mut texts, &mut spellings);
            for previous in live.clone() {
                for spelling in &spellings {
                    let (log10, state) = self.model.score(&paths[previous].state, spelling.id);
                    let score = paths[previous].score + log10 + spelling.bonus;
                    let path = Path { state, score, spelling: spelling.index, previous };
                    match paths[live.end..].iter_mut().find(|other| other.state == state) {
                        Some(other) if other.score < score => *other = path,
                        Some(_) => {}
                        None => paths.push(path),
                    }
                }
            }
            paths[live.end..].sort_by(|a, b| b.score.total_cmp(&a.score));
            paths.truncate(live.end + BEAM);
            live = live.end..paths.len();
        }
        let chain = std::iter::successors(Some(live.start), |&at| Some(paths[at].previous));
        let chosen: Vec<_> = chain.take_while(|&at| at > 0).map(|at| paths[at].spelling).collect();
        let mut cased = Words::with_capacity(chosen.len(), chosen.len() * 8);
        cased.extend(chosen.iter().rev().map(|&index| &texts[index]));
        cased
    }

    /// Replaces `spellings` with those of `word` that the model has, or else with `word` itself.
    fn list_spellings(
        &self,
        word: &str,
        bonus: f32,
        buffer: &mut String,
        texts: &mut Words,
        spellings: &mut Vec<Spelling>,
    ) {
        spellings.clear();
        let mut add = |text: &str, bonus: f32, even_unknown: bool| {
            let id = self.model.id(text);
            let is_new = id != WordId::UNKNOWN && spellings.iter().all(|other| other.id != id);
            if is_new || (even_unknown && spellings.is_empty()) {
                spellings.push(Spelling { index: texts.len(), id, bonus });
                texts.push(text);
            }
        };
        if bonus.is_infinite() || is_reserved(word) || !word.contains(char::is_alphabetic) {
            return add(word, 0.0, true);
        }
        add(word, bonus, bonus > 0.0);
        for case in [Case::Title, Case::Upper, Case::Lower] {
            buffer.clear();
            case.write_in(self.language, word, buffer);
            // In capitals, `ß` would become another word's `SS`.
            if buffer != word && !(case == Case::Upper && word.contains('ß')) {
                add(buffer, 0.0, false);
            }
        }
        if let Some(form) = self.forms.and_then(|forms| forms.get(buffer)) {
            add(form, 0.0, false);
        }
        if spellings.is_empty() {
            spellings.push(Spelling { index: texts.len(), id: WordId::UNKNOWN, bonus });
            texts.push(word);
        }
    }
}
