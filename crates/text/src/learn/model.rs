//! The stored text model.

use std::sync::OnceLock;

use mynah_io::{Error, ModelFile, ModelKind, ModelWriter, Stored, TextReader};
use mynah_vocab::{Corpus, Meaning, WordClass};
use serde::{Deserialize, Serialize};

use super::abbreviations::with_abbreviations;
use super::encode::with_compounds_split;
use super::{Lexicon, read_target};
use crate::form::Form;
use crate::source::Corrector;
use crate::{Case, Language, LanguageCode, MixedForms, Preparation};

/// The languages by their numbers in a file. Any other has a code beside the number 0.
const LANGUAGES: [Language; 3] = [Language::Generic, Language::German, Language::English];

/// The record of a [`Preparation`], as far as version 1 has it.
#[derive(Serialize, Deserialize)]
struct Steps {
    languages: [u8; 2],
    placeholders: bool,
    compounds: bool,
    hyphens: bool,
    conventions: bool,
    repair: bool,
    clauses: bool,
}

/// What training learnt about raw text, and how it prepared that text.
#[derive(Clone, Debug)]
pub struct TextModel {
    pub(crate) preparation: Preparation,
    pub(crate) lexicon: Lexicon,
    /// With the sides exchanged, if the target's compounds are built from their parts.
    pub(crate) target_lexicon: Option<Lexicon>,
    pub(crate) mixed_forms: MixedForms,
    /// Made when the first word needs it, so that opening reads nothing.
    pub(crate) corrector: OnceLock<Corrector>,
}

impl TextModel {
    /// How its text is prepared.
    pub fn preparation(&self) -> Preparation {
        self.preparation
    }

    /// What a phrase pair must conserve of a word of the prepared source text.
    pub fn source_meaning(&self, word: &str) -> Meaning {
        self.meaning(0, &word.to_lowercase())
    }

    /// The same for a word of the prepared target text.
    pub fn target_meaning(&self, word: &str) -> Meaning {
        self.meaning(1, word)
    }

    fn meaning(&self, side: usize, word: &str) -> Meaning {
        let Preparation { source, target, .. } = self.preparation;
        // A list is of use only beside the other language's.
        let has_lists = self.preparation.has_conventions();
        let language = if has_lists { [source, target][side] } else { Language::Generic };
        let mut meaning = crate::meaning::of(language, word);
        if !has_lists && meaning == Meaning::default() && self.lexicon.is_frequent(side, word) {
            meaning.class = WordClass::Function;
        }
        if side == 1 && crate::meaning::is_particle(language, word) {
            meaning.class = WordClass::Content;
        }
        meaning
    }

    /// Prepares raw text of the target language for a language model, on every core.
    pub fn read_target(&self, reader: TextReader<'_>) -> Result<Corpus, Error> {
        let (mut corpus, language) =
            (read_target(self.preparation, reader)?, self.preparation.target);
        if language.is_other() {
            corpus = with_abbreviations(&corpus, language, |word| {
                self.lexicon.get(&format!("{word}.")).target_count > 0
            });
        }
        Ok(with_compounds_split(corpus, self.target_lexicon.as_ref()))
    }

    /// Joins a full stop to the source word before it, if training did.
    pub(crate) fn join_abbreviations(&self, forms: &mut Vec<Form<'_>>) {
        forms.dedup_by(|stop, word| {
            let abbreviation = || Case::Lower.apply_in(self.preparation.source, &word.text) + ".";
            let joins = stop.text == "."
                && word.range.end == stop.range.start
                && word.text.chars().nth(1).is_some()
                && self.lexicon.get(&abbreviation()).count > 0;
            if joins {
                word.text.to_mut().push('.');
                word.range.end = stop.range.end;
            }
            joins
        });
    }
}

impl Stored for TextModel {
    const KIND: ModelKind = ModelKind { name: "text", version: 2 };

    fn read(file: &ModelFile) -> Result<Self, Error> {
        let Steps { languages, placeholders, compounds, hyphens, conventions, repair, clauses } =
            file.record("preparation")?;
        // The rules of meaning ask nothing of a table, so a system of version 1 gets them too.
        let (codes, meaning) = match file.version() {
            1 => ([[0; 3]; 2], conventions),
            _ => (file.record("languages")?, file.record("meaning")?),
        };
        let language = |number: u8, code: [u8; 3]| match LANGUAGES.get(usize::from(number)) {
            Some(&language) if code == [0; 3] => Ok(language),
            Some(_) if cfg!(feature = "icu") => Ok(Language::Other(LanguageCode(code))),
            Some(_) => Err(file.damaged("its language needs the feature `icu` of mynah-text")),
            None => Err(file.damaged("unknown language")),
        };
        let (source, target) =
            (language(languages[0], codes[0])?, language(languages[1], codes[1])?);
        // Version 1 moved no English verbs in training.
        let clauses = clauses && (file.version() > 1 || source == Language::German);
        let every_step = Preparation::new(source, target);
        Ok(Self {
            preparation: Preparation {
                placeholders,
                compounds,
                hyphens,
                conventions,
                repair,
                clauses,
                meaning,
                ..every_step
            },
            lexicon: Lexicon::read(file, "")?,
            target_lexicon: file
                .has("target.entries")
                .then(|| Lexicon::read(file, "target."))
                .transpose()?,
            mixed_forms: MixedForms::read(file)?,
            corrector: OnceLock::new(),
        })
    }

    fn write(&self, file: &mut ModelWriter) -> Result<(), Error> {
        let Preparation { placeholders, compounds, hyphens, conventions, repair, clauses, .. } =
            self.preparation;
        let both = [self.preparation.source, self.preparation.target];
        let languages =
            both.map(|own| LANGUAGES.iter().position(|&known| known == own).unwrap_or(0) as u8);
        let codes = both
            .map(|own| if let Language::Other(LanguageCode(code)) = own { code } else { [0; 3] });
        file.record(
            "preparation",
            &Steps { languages, placeholders, compounds, hyphens, conventions, repair, clauses },
        )?;
        file.record("languages", &codes)?;
        file.record("meaning", &self.preparation.meaning)?;
        self.lexicon.write(file, "")?;
        self.target_lexicon.iter().try_for_each(|lexicon| lexicon.write(file, "target."))?;
        self.mixed_forms.write(file)
    }
}
