//! Everything that the normaliser knows, other than its language models and its translator.

use std::sync::OnceLock;

use mynah_io::{Error, ModelFile, ModelKind, ModelWriter, Stored};
use mynah_text::{Corrector, Language, MixedForms, Tokenizer};

use crate::{
    casing::CASES,
    classifier::Classifier,
    english,
    habits::Habits,
    lexicon::Lexicon,
    piece,
    postings::Postings,
    punctuation::MARKS,
    spelling::{Cache, LetterModel, Memory, Network, Speller, Style, build_index},
    tagger::{Tagged, Tagger, TaggerExamples},
    usage::Usage,
};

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
    /// Unless one was trained, English gets the built-in one when it is first needed.
    pub(crate) tagger: OnceLock<Option<Tagger>>,
    pub(crate) punctuation: Option<Classifier>,
    /// Chooses the case of tokens, if their annotation changed it.
    pub(crate) token_case: Option<Classifier>,
}

#[derive(Clone, Debug)]
pub(crate) struct Ranker {
    pub(crate) memory: Memory,
    pub(crate) network: Network,
    /// The style to follow when asked for each style: that one, if there was such annotation.
    pub(crate) styles: [Style; 2],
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
            .get_or_init(|| Corrector::new(self.lexicon.targets().map(|(_, word, _)| word)))
    }

    pub(crate) fn letters(&self) -> &LetterModel {
        self.letters
            .get_or_init(|| LetterModel::new(self.lexicon.targets().map(|(_, word, _)| word)))
    }

    pub(crate) fn likeness_in_use(&self, first: &str, second: &str) -> f32 {
        let ids = self.lexicon.id(first).zip(self.lexicon.id(second));
        ids.map_or(0.0, |(first, second)| self.usage.likeness(first, second))
    }

    pub(crate) fn tagger(&self) -> Option<&Tagger> {
        let built_in = || (self.language() == Language::English).then(english::tagged_tweets);
        self.tagger.get_or_init(|| self.train_tagger(&built_in()?)).as_ref()
    }

    pub(crate) fn train_tagger(&self, sentences: &[Tagged]) -> Option<Tagger> {
        let speller = Speller { model: self, evidence: None, custom: None };
        let (mut examples, mut cache) = (TaggerExamples::default(), Cache::default());
        for tagged in sentences {
            let pieces =
                piece::from_split(self.tokenizer(), tagged.iter().map(|(token, _)| token.as_str()));
            examples.push(&cache.read(&speller, &pieces), tagged);
        }
        examples.train()
    }
}

fn habits_of(language_code: &str) -> Habits {
    let is_english = Language::from_code(language_code) == Language::English;
    if is_english { english::habits() } else { Habits::default() }
}

pub(crate) fn read_text(file: &ModelFile, name: &str) -> Result<String, Error> {
    String::from_utf8(file.array::<u8>(name)?.to_vec())
        .map_err(|_| file.damaged(format!("section `{name}` is not text")))
}

impl Stored for Model {
    const KIND: ModelKind = ModelKind { name: "normalizer", version: 2 };

    fn read(file: &ModelFile) -> Result<Self, Error> {
        let ranker = || {
            let styles = file
                .value::<[u8; 2]>("ranker.styles")?
                .map(|style| if style == 0 { Style::Tokens } else { Style::Sentences });
            Ok::<_, Error>(Ranker {
                memory: Memory::read(file)?,
                network: Network::read(file)?,
                styles,
            })
        };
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
            ranker: file.has("ranker").then(ranker).transpose()?,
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
        if let Some(Ranker { memory, network, styles }) = &self.ranker {
            memory.write(file)?;
            network.write(file)?;
            file.value("ranker.styles", styles.map(|style| style as u8))?;
        }
        self.tagger().map_or(Ok(()), |tagger| tagger.write(file))?;
        self.punctuation.iter().try_for_each(|classifier| classifier.write(file, "punctuation"))?;
        self.token_case.iter().try_for_each(|classifier| classifier.write(file, "case"))
    }
}
