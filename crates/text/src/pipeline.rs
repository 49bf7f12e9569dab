//! Raw text in, raw text out, around any translator.

use std::{ops::Range, sync::Arc};

use mynah_io::{Error, ModelFolder, TextReader};
use mynah_vocab::{Corpus, LanguageModel, LengthBudget, Request, Translation, Translator};

use crate::length::width;
use crate::source::{Normalizer, Preparer, Settings};
use crate::target::Draft;
use crate::{
    Fit, Glossary, Input, Language, LengthLimit, Output, Preparation, Prepared, Recaser, TextModel,
    TextSettings,
};

/// The most searches under a budget. The first nearly always does it.
const MAX_SEARCHES: u32 = 4;
/// A search saves at most one in this many characters, and [`SLACK`] more. Below that it would fit
/// the text by mistranslating it.
const MOST_SAVED_ONE_IN: usize = 5;
const SLACK: usize = 4;

/// Prepares raw text for a translator, and turns its translations into final text. `L` is the
/// type of the casing model.
#[derive(Clone, Debug)]
pub struct Pipeline<L> {
    settings: Settings,
    casing: Option<L>,
    limit: Option<LengthLimit>,
}

impl<L: LanguageModel> Pipeline<L> {
    /// The pipeline of a system folder.
    ///
    /// # Errors
    /// If the manifest's `[text]` is malformed, or a file is of another kind.
    pub fn open(system: &impl ModelFolder) -> Result<Self, Error>
    where
        L: mynah_io::Stored,
    {
        let settings = TextSettings::of(system)?;
        let casing = settings.casing_file.as_ref().map(|file| system.load(file)).transpose()?;
        let [source, target] =
            [&settings.source_lang, &settings.target_lang].map(|code| Language::from_code(code));
        Ok(match &settings.file {
            Some(file) => Self::new(system.load(file)?, casing),
            None => Self::without_model(source, target, casing),
        })
    }

    /// The pipeline of a system that was trained on [`TrainingCorpora`](crate::TrainingCorpora).
    pub fn new(model: TextModel, casing: Option<L>) -> Self {
        Self::of(model.preparation, Some(model), casing)
    }

    /// The pipeline of a system that was imported, or trained on tokenised text. Each word is
    /// looked up as it is and in lower case, and markup is copied.
    pub fn without_model(source: Language, target: Language, casing: Option<L>) -> Self {
        let textbook = Preparation::textbook(source, target);
        let preparation = Preparation { placeholders: false, conventions: true, ..textbook };
        Self::of(preparation, None, casing)
    }

    fn of(preparation: Preparation, model: Option<TextModel>, casing: Option<L>) -> Self {
        let settings =
            Settings { preparation, model, is_tokenized: false, glossary: None, normalizer: None };
        Self { settings, casing, limit: None }
    }

    /// How its text is prepared.
    pub fn preparation(&self) -> Preparation {
        self.settings.preparation
    }

    /// Whether it takes text [as it is](Self::tokenized).
    pub fn is_tokenized(&self) -> bool {
        self.settings.is_tokenized
    }

    /// Whether text is split on white space already, and is to be used and written as it is.
    pub fn tokenized(mut self, is_tokenized: bool) -> Self {
        self.settings.is_tokenized = is_tokenized;
        self
    }

    /// Translates each term of a glossary as it says. A term comes out whole, with a capital at the
    /// start of a sentence.
    pub fn with_glossary(mut self, glossary: impl Into<Arc<Glossary>>) -> Self {
        self.settings.glossary = Some(glossary.into());
        self
    }

    /// Reads noisy words in their standard spelling. `respell` gets a line without its tags and
    /// entities, and lists the bytes of each noisy word with what to read there. Offsets in the
    /// output still refer to the input.
    pub fn with_normalizer(
        mut self,
        respell: impl Fn(&str) -> Vec<(Range<usize>, String)> + Send + Sync + 'static,
    ) -> Self {
        self.settings.normalizer = Some(Normalizer(Arc::new(respell)));
        self
    }

    /// Sets a limit on the length of the final text.
    pub fn with_limit(self, limit: impl Into<Option<LengthLimit>>) -> Self {
        Self { limit: limit.into(), ..self }
    }

    /// Translates raw text.
    pub fn translate<'a, T: Translator>(
        &self,
        translator: &T,
        input: impl Into<Input<'a>>,
        scratch: &mut T::Scratch,
    ) -> Output {
        let prepared = self.prepare(input, |word| translator.knows(word));
        self.search(&prepared, |request, n| translator.n_best(request, n, scratch))
    }

    /// Translates raw text with a closure that gives up to `n` translations of a request, best
    /// first, as [`Translator::n_best`] does. Links and segments are used if it supplies them.
    pub fn translate_with<'a>(
        &self,
        input: impl Into<Input<'a>>,
        n_best: impl FnMut(&Request, usize) -> Vec<Translation>,
    ) -> Output {
        let knows = |word: &str| match &self.settings.model {
            Some(model) => model.lexicon.get(word).count > 0,
            None => !word.contains(char::is_uppercase),
        };
        self.search(&self.prepare(input, knows), n_best)
    }

    /// The first half: raw text to a request. `knows` is [`Translator::knows`].
    pub fn prepare<'a>(
        &self,
        input: impl Into<Input<'a>>,
        knows: impl Fn(&str) -> bool,
    ) -> Prepared {
        Preparer::new(&self.settings, &knows).prepare(input.into())
    }

    /// Prepares every line of a tuning set for `translator`.
    pub fn prepare_all(&self, lines: &[String], translator: &impl Translator) -> Vec<Prepared> {
        lines.iter().map(|line| self.prepare(line, |word| translator.knows(word))).collect()
    }

    /// The second half: a translation of that request to final text, whatever its length.
    pub fn finish(&self, prepared: &Prepared, translation: &Translation) -> Output {
        self.draft(prepared, translation, Polish::Full).output()
    }

    /// The text of [`finish`](Self::finish) except for its case, at a fraction of the cost: for
    /// scoring n-best lists with a metric that ignores case.
    pub fn finish_uncased(&self, prepared: &Prepared, translation: &Translation) -> String {
        self.draft(prepared, translation, Polish::Uncased).text()
    }

    /// Prepares text of the target language for a further language model, on every core.
    pub fn read_target(&self, reader: TextReader<'_>) -> Result<Corpus, Error> {
        match &self.settings.model {
            _ if self.settings.is_tokenized => reader.read_corpus(),
            Some(model) => model.read_target(reader),
            None => crate::learn::read_target(self.settings.preparation, reader),
        }
    }

    fn draft<'a>(
        &self,
        prepared: &'a Prepared,
        translation: &'a Translation,
        polish: Polish,
    ) -> Draft<'a> {
        let mut draft = Draft::new(prepared, translation, self.settings.is_tokenized);
        if self.settings.is_tokenized {
            return draft;
        }
        if polish != Polish::Uncased {
            let recaser = self.casing.as_ref().map(|casing| match &self.settings.model {
                Some(model) => Recaser::new(casing).with_forms(&model.mixed_forms),
                None => Recaser::new(casing),
            });
            draft.recase(
                recaser,
                (self.settings.preparation.source, self.settings.preparation.target),
            );
        }
        if self.settings.preparation.target == Language::English && self.settings.fits_articles() {
            draft.agree_articles();
        }
        if polish != Polish::Unstretched {
            draft.carry_stretching();
        }
        draft.space(self.settings.preparation);
        draft.place_tags();
        draft
    }

    fn search(
        &self,
        prepared: &Prepared,
        mut n_best: impl FnMut(&Request, usize) -> Vec<Translation>,
    ) -> Output {
        let best = n_best(&prepared.request, 1).into_iter().next().unwrap_or_default();
        let draft = self.draft(prepared, &best, Polish::Full);
        let Some(limit) = self.limit.filter(|limit| !limit.fits(&draft.text())) else {
            return draft.output();
        };
        match limit.fit {
            Fit::Search => self.search_within(limit, prepared, &best, n_best),
            Fit::Truncate => {
                let mut output = draft.output();
                output.left_out.push(output.text.split_off(limit.cut(&output.text)));
                output.alignments.retain(|alignment| alignment.target.end <= output.text.len());
                output
            }
            Fit::NBest(n) => {
                let list = n_best(&prepared.request, n);
                let fitting = list
                    .iter()
                    .map(|entry| self.finish(prepared, entry))
                    .find(|entry| limit.fits(&entry.text));
                Output { searched_again: true, ..fitting.unwrap_or_else(|| draft.output()) }
            }
        }
    }

    /// Searches under ever tighter budgets, each cut by what the last final text was over.
    fn search_within(
        &self,
        limit: LengthLimit,
        prepared: &Prepared,
        best: &Translation,
        mut n_best: impl FnMut(&Request, usize) -> Vec<Translation>,
    ) -> Output {
        let width_of = |translation: &Translation| {
            translation.words.iter().map(|word| width(word) as usize).sum::<usize>()
        };
        let least = (width_of(best) - width_of(best) / MOST_SAVED_ONE_IN).saturating_sub(SLACK);
        let (mut request, mut searches, mut shorter) = (prepared.request.clone(), 0, None);
        loop {
            // Stretched letters are the first thing to go.
            let current = shorter.as_ref().unwrap_or(best);
            let mut draft = self.draft(prepared, current, Polish::Unstretched);
            let excess = limit.count.of(&draft.text()).saturating_sub(limit.max);
            let room = width_of(current).checked_sub(excess).filter(|&room| room >= least);
            if let Some(room) = room.filter(|_| excess > 0 && searches < MAX_SEARCHES) {
                request.budget = Some(LengthBudget { limit: room as u32, width });
                searches += 1;
                if let Some(found) = n_best(&request, 1).into_iter().next() {
                    shorter = Some(found);
                    continue;
                }
            }
            let mut left_out = self.draft(prepared, best, Polish::Unstretched).lost_in(&draft);
            if excess > 0 {
                let Settings { preparation, model, .. } = &self.settings;
                draft.shorten(
                    limit,
                    preparation.target,
                    model.as_ref().map(|model| &model.lexicon),
                );
            }
            let output = draft.output();
            left_out.extend(output.left_out);
            return Output { searched_again: searches > 0, left_out, ..output };
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Polish {
    Full,
    Uncased,
    Unstretched,
}
