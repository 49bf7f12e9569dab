//! The stages, in order.

use std::{
    fmt,
    ops::Range,
    sync::{Arc, OnceLock},
};

use hashbrown::HashMap;
use mynah_io::{Error, TextReader};
use mynah_text::{Case, Language, TokenKind, Tokenizer};
use mynah_vocab::{LanguageModel, Translator};
use smallvec::SmallVec;

use crate::{
    Change, LanguageModels, Model, Normalized, Reason, Stage, casing, columns,
    components::{AnyScratch, Fluency, Translate},
    english,
    entities::Decoded,
    markup,
    model::CASES,
    piece::{self, Edits, key_of, tidied},
    punctuation,
    ranker::Style,
    reading,
    spelling::{self, Cache, Evidence, Ranking, Register, Speller},
    stage::Stages,
    thresholds::*,
    token_case, translate,
};

/// Turns noisy text into standard text. It is immutable and `Sync`, and cheap to clone.
#[derive(Clone)]
pub struct Normalizer {
    /// Empty until the built-in English model is first used.
    parts: Arc<OnceLock<Parts>>,
    translator: Option<Arc<dyn Translate>>,
    /// The user's short forms. Its address also tells a scratch whose words it has cached.
    custom: Arc<HashMap<String, String>>,
    stages: Stages,
}

struct Parts {
    model: Model,
    /// Of standard and of noisy text. The built-in model does without.
    language_models: Option<[Box<dyn Fluency>; 2]>,
    cased: Option<Box<dyn Fluency>>,
}

/// Working memory and caches. Keep one for each thread, and reuse it: it never changes a result.
#[derive(Debug, Default)]
pub struct Scratch {
    owner: Option<Arc<HashMap<String, String>>>,
    /// By whether a ranker is used, and whether on running text.
    caches: [[Cache; 2]; 2],
    translator: AnyScratch,
}

impl Normalizer {
    /// The built-in normaliser of English, which needs no files. It builds its tables when it is
    /// first used, in about ten milliseconds.
    pub fn english() -> Self {
        let (parts, custom) = Default::default();
        Self { parts, translator: None, custom, stages: Stages::default() }
    }

    /// The normaliser that needs no files, for a code such as `en` or `fr`. For any language but
    /// English it knows no words, so only the rules for markup and punctuation apply.
    pub fn built_in(language_code: &str) -> Self {
        if Language::from_code(language_code) == Language::English {
            return Self::english();
        }
        let model = Model::new(language_code, Default::default(), Default::default());
        Self::of(Parts { model, language_models: None, cased: None })
    }

    /// A normaliser of a trained model, with the language models that it was trained with.
    pub fn new<L: LanguageModel + 'static>(
        model: Model,
        language_models: LanguageModels<L>,
    ) -> Self {
        let LanguageModels { standard, noisy, cased } = language_models;
        Self::of(Parts {
            model,
            language_models: Some([Box::new(standard), Box::new(noisy)]),
            cased: Some(Box::new(cased)),
        })
    }

    fn of(parts: Parts) -> Self {
        Self { parts: Arc::new(parts.into()), ..Self::english() }
    }

    fn parts(&self) -> &Parts {
        self.parts.get_or_init(|| {
            let lexicon = english::lexicon().finish();
            let names = english::NameModel::new(lexicon.clone());
            let model = Model::new("en", lexicon, names.names().collect());
            Parts { model, language_models: None, cased: Some(Box::new(names)) }
        })
    }

    fn model(&self) -> &Model {
        &self.parts().model
    }

    pub(crate) fn language_code(&self) -> &str {
        self.parts.get().map_or("en", |parts| &parts.model.language_code)
    }

    /// Adds a translator that was trained on the model's [`ParallelText`](crate::ParallelText).
    /// It must not reorder words.
    pub fn with_translator(
        self,
        translator: impl Translator<Scratch: 'static> + Send + 'static,
    ) -> Self {
        Self { translator: Some(Arc::new(translator)), ..self }
    }

    /// Switches stages off. `without(Stage::MARKUP)` keeps markup and emoticons.
    pub fn without(self, stages: impl IntoIterator<Item = Stage>) -> Self {
        Self { stages: stages.into_iter().fold(self.stages, Stages::without), ..self }
    }

    /// Adds short forms with what they stand for. They match in any case, and overrule the model:
    /// one that stands for itself is never respelt.
    pub fn with_short_forms<S: AsRef<str>>(self, forms: impl IntoIterator<Item = (S, S)>) -> Self {
        let mut custom = HashMap::clone(&self.custom);
        custom.extend(
            forms
                .into_iter()
                .map(|(form, meaning)| (key_of(&tidied(form)).into_owned(), tidied(meaning))),
        );
        Self { custom: custom.into(), ..self }
    }

    /// As [`with_short_forms`](Self::with_short_forms), from lines of a form, a tab and its
    /// meaning. Blank lines are passed over.
    ///
    /// # Errors
    /// If a line has not exactly those two columns, or its form is not one word.
    pub fn read_short_forms(self, table: TextReader<'_>) -> Result<Self, Error> {
        let groups = columns::read(table, columns::Column::Meaning)?;
        Ok(self.with_short_forms(groups.into_iter().flatten()))
    }

    /// Whether it is for the language of a code such as `en` or `en-GB`.
    pub fn is_for(&self, language_code: &str) -> bool {
        let main_part = |code: &str| code.split(['-', '_']).next().map(str::to_lowercase);
        match Language::from_code(language_code) {
            Language::Generic => main_part(language_code) == main_part(self.language_code()),
            language => language == Language::from_code(self.language_code()),
        }
    }

    /// Normalises one tweet or message.
    pub fn normalize(&self, line: &str, scratch: &mut Scratch) -> Normalized {
        self.run(self.stages, line, scratch)
    }

    fn run(&self, stages: Stages, line: &str, scratch: &mut Scratch) -> Normalized {
        let model = self.model();
        let decoded = Decoded::new(line);
        let mut pieces = reading::read(model, &decoded.text, |key| self.custom.contains_key(key));
        let (speller, ranking) = self.speller(Style::Sentences);
        let sentence = self.cache(&speller, scratch).read(&speller, &pieces);
        let register = Register::of(&sentence);
        if self.filters_out(register) {
            return Normalized { text: line.to_owned(), foreign: true, changes: Vec::new() };
        }
        let markup = markup::edits(model, &sentence, stages);
        let spelling = spelling::edits(&sentence, register, ranking, Style::Sentences);
        let is_ranked = speller.evidence.is_some();
        let is_strange = is_ranked && register.strangeness(0.0) > STRANGE_FROM;
        let may_translate = stages.has(Stage::Translation) && !register.is_standard && !is_strange;
        let translator = self.translator.as_deref().filter(|_| may_translate);
        let learnt = |at| {
            (
                sentence.word(at).entry,
                translator.is_some() && (is_ranked || sentence.is_settled(at)),
            )
        };
        let learnt: SmallVec<[_; 64]> = (0..pieces.len()).map(learnt).collect();
        for (piece, (entry, is_settled)) in pieces.iter_mut().zip(learnt) {
            (piece.entry, piece.is_settled) = (Some(entry), is_settled);
        }
        piece::apply(&mut pieces, markup, spelling);
        punctuation::remove_stranded(&mut pieces);
        if stages.has(Stage::Punctuation) {
            let noisy = self.parts().language_models.as_ref().map(|[_, noisy]| &**noisy);
            punctuation::apply(model, model.punctuation.as_ref().zip(noisy), &mut pieces, register);
        }
        if let Some(translator) = translator {
            let scratch = &mut scratch.translator;
            translate::apply(translator, &model.lexicon, &mut pieces, register, scratch);
            punctuation::remove_stranded(&mut pieces);
        }
        punctuation::remove_second_stops(&mut pieces);
        if stages.has(Stage::Casing) {
            casing::apply(model, self.parts().cased.as_deref(), &mut pieces, register);
        }
        piece::escape_again(line, &decoded, &mut pieces);
        piece::match_apostrophes(&decoded.text, &mut pieces);
        Normalized {
            changes: piece::changes(line, &decoded, &pieces),
            text: piece::join(&pieces),
            foreign: false,
        }
    }

    /// The words of a line that have a standard spelling other than their own, in order: what a
    /// translator or a search index should read in their place.
    ///
    /// Only words are replaced, by one word or several in the same case. Nothing is removed, and
    /// markup, emoji and punctuation are left alone. Standard text has no such words.
    ///
    /// ```
    /// let (english, line) = (mynah_normalize::Normalizer::english(), "@kim Im gonna go :)");
    /// let changes = english.respell(line, &mut Default::default());
    /// let pairs: Vec<_> = changes.iter().map(|c| (&line[c.span.clone()], &*c.replacement)).collect();
    /// assert_eq!(pairs, [("Im", "I'm"), ("gonna", "going to")]);
    /// ```
    pub fn respell(&self, line: &str, scratch: &mut Scratch) -> Vec<Change> {
        let decoded = Decoded::new(line);
        let mut pieces =
            reading::read(self.model(), &decoded.text, |key| self.custom.contains_key(key));
        let (speller, ranking) = self.speller(Style::Sentences);
        let sentence = self.cache(&speller, scratch).read(&speller, &pieces);
        let register = Register::of(&sentence);
        if self.filters_out(register) {
            return Vec::new();
        }
        let mut edits = spelling::edits(&sentence, register, ranking, Style::Sentences);
        edits.retain(|(at, form, reason)| {
            pieces[*at].is_text()
                && pieces[*at].text != "@"
                && (!form.is_empty() || *reason == Reason::Join)
        });
        if edits.is_empty() {
            return Vec::new();
        }
        piece::apply(&mut pieces, Edits::new(), edits);
        let mut changes = piece::changes(line, &decoded, &pieces);
        changes.retain(|change| change.reason != Reason::Entity);
        changes
    }

    /// What a translator should read: the replacements of [`respell`](Self::respell), and the marks
    /// that noisy prose lacks, as insertions with an empty span. Standard text gets none, and
    /// nor does a tweet with markup, whose last words are seldom the end of a sentence.
    ///
    /// ```
    /// let english = mynah_normalize::Normalizer::english();
    /// let edits = |line| english.edits_for_translation(line, &mut Default::default());
    /// assert_eq!(edits("how r you"), [(4..5, "are".into()), (9..9, "?".into())]);
    /// assert_eq!(edits("how r you #monday").len(), 1);
    /// assert!(edits("How the war ended").is_empty());
    /// ```
    pub fn edits_for_translation(
        &self,
        line: &str,
        scratch: &mut Scratch,
    ) -> Vec<(Range<usize>, String)> {
        let mut changes = self.respell(line, scratch);
        let is_noisy =
            !changes.is_empty() || line.starts_with(char::is_lowercase) || line.contains(" i ");
        let tokens = || Tokenizer::new(Language::Generic).tokens(line);
        if is_noisy && !tokens().any(|token| matches!(token.kind, TokenKind::Markup(_))) {
            let all =
                self.run(self.stages.without(Stage::Casing), line, scratch).changes.into_iter();
            changes.extend(
                all.filter(|change| change.reason == Reason::Punctuation && change.span.is_empty()),
            );
            changes.sort_by_key(|change| (change.span.start, change.span.end));
        }
        changes.into_iter().map(|change| (change.span, change.replacement)).collect()
    }

    /// The normal form of each token of a tweet, as lexical normalisation is annotated: it may be
    /// several words, or none if the token was joined to the one before. Only spelling changes, and
    /// case if the annotation that the model learnt from changed it.
    pub fn normalize_tokens<'a>(
        &self,
        tokens: impl IntoIterator<Item = &'a str>,
        scratch: &mut Scratch,
    ) -> Vec<String> {
        let mut pieces = piece::from_split(self.model().tokenizer(), tokens);
        let (speller, ranking) = self.speller(Style::Tokens);
        let sentence = self.cache(&speller, scratch).read(&speller, &pieces);
        let register = Register::of_words(&sentence);
        // A trained ranker weighs the share of foreign words itself.
        if speller.evidence.is_some() || !self.filters_out(register) {
            let mut edits = spelling::edits(&sentence, register, ranking, Style::Tokens);
            edits.retain(|(_, form, reason)| !form.is_empty() || *reason == Reason::Join);
            piece::respell(&mut pieces, edits);
        }
        let mut forms: Vec<_> = pieces.iter().map(|piece| piece.text.to_string()).collect();
        let learnt_case = self.model().token_case.as_ref().zip(self.parts().cased.as_deref());
        if let Some((classifier, cased)) = learnt_case.filter(|_| self.stages.has(Stage::Casing)) {
            token_case::features(self.model(), cased, &pieces, |at, features| {
                forms[at] = Case::apply(CASES[classifier.best(features)], &forms[at]);
            });
        }
        forms
    }

    /// The part of speech of each token of a tweet, if the model has a tagger.
    pub fn tag<'a>(
        &self,
        tokens: impl IntoIterator<Item = &'a str>,
        scratch: &mut Scratch,
    ) -> Option<Vec<&str>> {
        let pieces = piece::from_split(self.model().tokenizer(), tokens);
        let speller = Speller { custom: Some(&self.custom), ..Speller::new(self.model()) };
        let sentence = self.cache(&speller, scratch).read(&speller, &pieces);
        Some(self.model().tagger()?.tags(&sentence, 0).collect())
    }

    /// [`normalize_tokens`](Self::normalize_tokens) in the format of MultiLexNorm: `lines` has one
    /// token a line and a blank line between tweets, and each token gets a tab and its normal form.
    /// A second column of the input is passed over.
    pub fn normalize_column(&self, lines: &str, scratch: &mut Scratch) -> String {
        columns::label(lines, |tokens| self.normalize_tokens(tokens.iter().copied(), scratch))
    }

    /// [`tag`](Self::tag) in the format of [`normalize_column`](Self::normalize_column).
    pub fn tag_column(&self, lines: &str, scratch: &mut Scratch) -> Option<String> {
        self.model().tagger()?;
        let tags = |tokens: &[&str]| self.tag(tokens.iter().copied(), scratch).unwrap_or_default();
        Some(columns::label(lines, tags))
    }

    fn filters_out(&self, register: Register) -> bool {
        self.stages.has(Stage::LanguageFilter) && register.is_foreign(&self.model().lexicon)
    }

    fn speller(&self, style: Style) -> (Speller<'_>, Ranking<'_>) {
        let ranker = self.model().ranker.as_ref().filter(|_| self.stages.has(Stage::Candidates));
        let parts = ranker.zip(self.parts().language_models.as_ref());
        let evidence = parts.map(|(ranker, [standard, noisy])| Evidence {
            memory: &ranker.memory,
            screen: Some(&ranker.network),
            language_models: [&**standard, &**noisy],
            style: ranker.styles[style as usize],
        });
        let ranking = match parts {
            _ if !self.stages.has(Stage::Spelling) => Ranking::Off,
            _ if !self.stages.has(Stage::Candidates) => Ranking::Basic,
            None => Ranking::Rules,
            Some((ranker, _)) => Ranking::Learnt(&ranker.network),
        };
        let is_for_text = style == Style::Sentences;
        (
            Speller { model: self.model(), evidence, is_for_text, custom: Some(&self.custom) },
            ranking,
        )
    }

    fn cache<'s>(&self, speller: &Speller<'_>, scratch: &'s mut Scratch) -> &'s mut Cache {
        if !scratch.owner.as_ref().is_some_and(|owner| Arc::ptr_eq(owner, &self.custom)) {
            *scratch = Scratch { owner: Some(self.custom.clone()), ..Scratch::default() };
        }
        &mut scratch.caches[usize::from(speller.evidence.is_some())]
            [usize::from(speller.is_for_text)]
    }
}

impl fmt::Debug for Normalizer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Normalizer({})", self.language_code())
    }
}
