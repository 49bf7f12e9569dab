//! Everything that the normaliser knows, other than its language models and its translator.

use std::sync::OnceLock;

use mynah_io::{Error, ModelFile, ModelKind, ModelWriter, Stored};
use mynah_text::{Case, Corrector, Language, MixedForms, Tokenizer};

use crate::{
    classifier::{Classifier, Tagger},
    english,
    habits::Habits,
    letters::{LetterModel, build_index},
    lexicon::Lexicon,
    postings::{Postings, read_text},
    ranker::Ranker,
    usage::Usage,
};

/// What can stand between two words. These are the labels of the punctuation model.
pub(crate) const MARKS: [&str; 5] = ["", ",", ".", "?", "!"];
/// The labels of the learnt choice of case. The first leaves a token as respelling made it.
pub(crate) const CASES: [Case; 4] = [Case::Mixed, Case::Lower, Case::Title, Case::Upper];

/// The trained part of a [`Normalizer`](crate::Normalizer): its lexicon, the ranker of spelling
/// candidates, the tagger and the punctuation model. [`TrainingText`](crate::TrainingText) makes one.
#[derive(Clone, Debug)]
pub struct Model {
    pub(crate) language_code: String,
    pub(crate) lexicon: Lexicon,
    pub(crate) index: Postings,
    /// Made when the first word needs it, so that opening reads nothing.
    corrector: OnceLock<Corrector>,
    letters: OnceLock<LetterModel>,
    pub(crate) usage: Usage,
    pub(crate) mixed_forms: MixedForms,
    pub(crate) habits: Habits,
    pub(crate) ranker: Option<Ranker>,
    pub(crate) tagger: OnceLock<Option<Tagger>>,
    pub(crate) punctuation: Option<Classifier>,
    /// Chooses the case of tokens, if their annotation changed it.
    pub(crate) token_case: Option<Classifier>,
}

impl Model {
    /// A model that has learnt nothing from annotation yet.
    pub(crate) fn new(language_code: &str, lexicon: Lexicon, mixed_forms: MixedForms) -> Self {
        let habits = habits_of(language_code);
        Self {
            language_code: language_code.to_owned(),
            index: build_index(&lexicon, &habits.sounds),
            corrector: OnceLock::new(),
            letters: OnceLock::new(),
            lexicon,
            usage: Usage::default(),
            mixed_forms,
            habits,
            ranker: None,
            tagger: OnceLock::new(),
            punctuation: None,
            token_case: None,
        }
    }

    pub(crate) fn language(&self) -> Language {
        Language::from_code(&self.language_code)
    }

    pub(crate) fn tokenizer(&self) -> Tokenizer {
        Tokenizer::new(self.language()).keep_contractions()
    }

    pub(crate) fn corrector(&self) -> &Corrector {
        self.corrector
            .get_or_init(|| Corrector::new(self.lexicon.spellings().map(|(_, word, _)| word)))
    }

    pub(crate) fn letters(&self) -> &LetterModel {
        self.letters
            .get_or_init(|| LetterModel::new(self.lexicon.spellings().map(|(_, word, _)| word)))
    }

    pub(crate) fn likeness_in_use(&self, first: &str, second: &str) -> f32 {
        let ids = self.lexicon.id(first).zip(self.lexicon.id(second));
        ids.map_or(0.0, |(first, second)| self.usage.likeness(first, second))
    }
}

fn habits_of(language_code: &str) -> Habits {
    let is_english = Language::from_code(language_code) == Language::English;
    if is_english { english::habits() } else { Habits::default() }
}

impl Stored for Model {
    const KIND: ModelKind = ModelKind { name: "normalizer", version: 3 };

    fn read(file: &ModelFile) -> Result<Self, Error> {
        let language_code = read_text(file, "language")?;
        Ok(Self {
            habits: habits_of(&language_code),
            language_code,
            lexicon: Lexicon::read(file)?,
            index: Postings::read(file, "index")?,
            corrector: OnceLock::new(),
            letters: OnceLock::new(),
            usage: Usage::read(file)?,
            mixed_forms: MixedForms::read(file)?,
            ranker: file.has("ranker").then(|| Ranker::read(file)).transpose()?,
            tagger: Tagger::read(file)?.map_or_else(OnceLock::new, |tagger| Some(tagger).into()),
            punctuation: Classifier::read(file, "punctuation", MARKS.len())?,
            token_case: Classifier::read(file, "case", CASES.len())?,
        })
    }

    fn write(&self, file: &mut ModelWriter) -> Result<(), Error> {
        file.array("language", self.language_code.as_bytes())?;
        self.lexicon.write(file)?;
        self.index.write(file, "index")?;
        self.usage.write(file)?;
        self.mixed_forms.write(file)?;
        self.ranker.iter().try_for_each(|ranker| ranker.write(file))?;
        self.tagger.get().into_iter().flatten().try_for_each(|tagger| tagger.write(file))?;
        self.punctuation.iter().try_for_each(|classifier| classifier.write(file, "punctuation"))?;
        self.token_case.iter().try_for_each(|classifier| classifier.write(file, "case"))
    }
}
