//! What a system is trained on.

use std::{error::Error, fmt, ops::Range};

use mynah_io::{ParallelReader, TextReader};
use mynah_vocab::{Corpus, Link, OnProgress, Progress, Rows, Words, split_words};

use super::recognize::{check_language, check_tokens, is_of_other};
use super::{CorpusError, belongs_to_other};
use crate::learn::Part;
use crate::{
    Language, Preparation, TextModel, TextSettings, Tokenizer, TrainingCorpora, TrainingText,
};

/// How many pairs show what kind of text a corpus is.
const FIRST_PAIRS: usize = 4000;
/// The code that ISO 639 has for an unknown language.
const UNDETERMINED: &str = "und";

type Cause = Box<dyn Error + Send + Sync>;
type Check<'a> = Box<dyn Fn(&Corpus, &Corpus) -> Result<Vec<usize>, Cause> + 'a>;

/// How training text is taken.
#[non_exhaustive]
pub struct Reading<'a> {
    /// How raw text is prepared. Without it, the text is split on spaces and used as it is.
    pub preparation: Option<Preparation>,
    /// Whether to train on text as it is, even if it looks swapped, shuffled or in another language.
    pub unchecked: bool,
    settings: TextSettings,
    check: Check<'a>,
    progress: OnProgress<'a>,
}

impl<'a> Reading<'a> {
    /// For raw text between two languages such as `["de", "en"]`, with every step of preparation.
    /// `check` is `check_parallel` of `mynah-align`: it refuses text that is not parallel, or lists
    /// the pairs to leave out.
    pub fn new<E: Into<Cause>>(
        languages: [&str; 2],
        check: impl Fn(&Corpus, &Corpus) -> Result<Vec<usize>, E> + 'a,
        progress: OnProgress<'a>,
    ) -> Self {
        let [source, target] = languages.map(Language::from_code);
        Self {
            preparation: Some(Preparation::new(source, target)),
            unchecked: false,
            settings: TextSettings::new(languages),
            check: Box::new(move |source, target| check(source, target).map_err(Into::into)),
            progress,
        }
    }

    /// Prepares a corpus, and one that is like the text to be translated if there is one.
    ///
    /// # Errors
    /// If a corpus is empty, not parallel, or has its sides swapped.
    pub fn read(
        &self,
        mut general: ParallelReader<'_>,
        mut in_domain: Option<ParallelReader<'_>>,
    ) -> Result<Material, CorpusError> {
        let first = self.first_pairs(&mut general)?;
        if let Some(reader) = &mut in_domain {
            let own = self.first_pairs(reader)?;
            let is_swapped = |side: usize| {
                belongs_to_other(words(&own[side]), words(&first[side]), words(&first[1 - side]))
            };
            if is_swapped(0) || is_swapped(1) {
                let cause = "a side is in the other side's language, as if the two were swapped";
                return Err(suspect(reader.name(), cause));
            }
        }
        let (mut text, mut settings) = (TrainingText::tokenized(), self.settings.clone());
        if let Some(mut preparation) = self.preparation {
            preparation.source = self.language("source", &mut settings.source_lang, &first[0])?;
            preparation.target = self.language("target", &mut settings.target_lang, &first[1])?;
            text = TrainingText::raw(preparation);
        }
        let readers = std::iter::once(general).chain(in_domain);
        let parts = readers.map(|reader| text.add_part(reader, self.progress));
        let parts = parts.collect::<Result<Vec<_>, _>>()?;
        let TrainingCorpora { source, target, cased, model, .. } = text.finish(self.progress);
        let (last, mut wrong) = (&parts[parts.len() - 1], Vec::new());
        if last.pairs.is_empty() {
            return Err(CorpusError::Empty(last.name.clone(), "sentence pair to train on"));
        }
        for part in parts.iter().filter(|_| !self.unchecked) {
            wrong.extend(self.wrong_pairs(part, [&source, &target])?);
        }
        let in_domain = parts.get(1).map(|part| part.pairs.clone());
        let material =
            Material { cased, model, in_domain, ..Material::new(settings, source, target) };
        Ok(material.without(wrong))
    }

    /// Takes tokenised text whole, with a file of its word links.
    ///
    /// # Errors
    /// If the text is not parallel, or the links are malformed or missing.
    pub fn read_linked(
        &self,
        mut text: ParallelReader<'_>,
        links: TextReader<'_>,
    ) -> Result<Material, CorpusError> {
        self.first_pairs(&mut text)?;
        let (name, links_name) = (text.name().to_owned(), links.path().display().to_string());
        let (source, target) = text.read_corpora()?;
        let links = links.read_links(&source, &target)?;
        if links.items().is_empty() {
            return Err(CorpusError::Empty(links_name, "links, so no phrase pair"));
        } else if !self.unchecked {
            (self.check)(&source, &target).map_err(|cause| suspect(&name, cause))?;
        }
        Ok(Material { links: Some(links), ..Material::new(self.settings.clone(), source, target) })
    }

    /// Gives `material` more target text for its language model.
    ///
    /// # Errors
    /// If the text has no words, has both sides, or is in the source language.
    pub fn add_monolingual(
        &self,
        material: &mut Material,
        mut reader: TextReader<'_>,
    ) -> Result<(), CorpusError> {
        let name = reader.path().display().to_string();
        if !self.unchecked {
            reader = reader.check_one_side()?;
        }
        let text = match &material.model {
            Some(model) => model.read_target(reader)?,
            None => reader.read_corpus()?,
        };
        if text.sentences().items().is_empty() {
            return Err(CorpusError::Empty(name, "words"));
        } else if !self.unchecked && is_of_other([&text, material.target(), &material.source]) {
            return Err(suspect(&name, "it is in the source language, not the target language"));
        } else if !self.unchecked && self.preparation.is_none() {
            let line = |line| Vec::from_iter(text.words(line)).join(" ");
            let first: Words = (0..text.len().min(FIRST_PAIRS)).map(line).collect();
            check_tokens(&name, first.iter(), self.progress);
        }
        material.monolingual.push(text);
        Ok(())
    }

    /// The start of a corpus for the checks, or nothing if there are to be none.
    fn first_pairs(&self, reader: &mut ParallelReader<'_>) -> Result<[Words; 2], CorpusError> {
        let first = reader.peek(if self.unchecked { 0 } else { FIRST_PAIRS })?;
        if self.preparation.is_none() {
            check_tokens(reader.name(), first.iter().flat_map(Words::iter), self.progress);
        }
        Ok(first)
    }

    /// Whose rules prepare one side. Sentences that are plainly in no language with rules get none,
    /// and `code` then says so.
    fn language(
        &self,
        side: &str,
        code: &mut String,
        lines: &Words,
    ) -> Result<Language, CorpusError> {
        let (named, unknown) = (Language::from_code(code), Language::from_code(UNDETERMINED));
        let tokens = || {
            lines
                .iter()
                .flat_map(|line| Tokenizer::new(unknown).tokens(line))
                .map(|token| token.raw)
        };
        let has_sentences = tokens().nth(5 * lines.len()).is_some();
        if has_sentences && named.contradicted_by(tokens()) == Some(Language::Generic) {
            (self.progress)(Progress::Notice(&format!(
                "the {side} text does not look like {named:?}, so it gets generic rules; name that language"
            )));
            *code = UNDETERMINED.into();
            return Ok(unknown);
        }
        let remedy = "check the files, or name the two languages";
        check_language(&format!("the {side} text"), named, lines.iter(), remedy, self.progress)?;
        Ok(named)
    }

    /// Refuses a part that is not parallel, and lists the wrong pairs of one that is.
    fn wrong_pairs(&self, part: &Part, sides: [&Corpus; 2]) -> Result<Vec<usize>, CorpusError> {
        let Part { name, unit, pairs, .. } = part;
        // Skipped pairs are back in place as empty ones, so that the check counts the file's lines.
        let lines = part.lines();
        let checked = match lines.len() == pairs.len() && pairs.len() == sides[0].len() {
            true => (self.check)(sides[0], sides[1]),
            false => (self.check)(&sides[0].spaced(&lines), &sides[1].spaced(&lines)),
        };
        let wrong = checked.map_err(|cause| match *unit {
            "line" => suspect(name, cause),
            unit => suspect(name, cause.to_string().replace("line", unit)),
        })?;
        let (first, wrong) = (wrong.first().copied(), wrong.iter().filter_map(|&line| lines[line]));
        let wrong = Vec::from_iter(wrong);
        if let Some(first) = first {
            let (count, all, first) = (wrong.len(), pairs.len(), first + 1);
            (self.progress)(Progress::Notice(&format!(
                "{name}: left out {count} of {all} pairs that are no translations (the first is {unit} {first})"
            )));
        }
        Ok(wrong)
    }
}

impl fmt::Debug for Reading<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Reading").field("preparation", &self.preparation).finish_non_exhaustive()
    }
}

/// The prepared and checked text that a system is trained on. A [`Reading`] makes it.
#[derive(Clone, Debug)]
#[cfg_attr(not(all(feature = "folder", feature = "write")), allow(dead_code))]
pub struct Material {
    settings: TextSettings,
    source: Corpus,
    /// The whole target side, then further texts.
    monolingual: Vec<Corpus>,
    /// The target side without the `wrong` pairs, if there are any.
    target: Option<Corpus>,
    wrong: Vec<usize>,
    /// Counted with the wrong pairs.
    in_domain: Option<Range<usize>>,
    links: Option<Rows<Link>>,
    cased: Option<Corpus>,
    model: Option<TextModel>,
}

impl Material {
    fn new(settings: TextSettings, source: Corpus, target: Corpus) -> Self {
        let (monolingual, (target, wrong, in_domain, links, cased, model)) =
            (vec![target], Default::default());
        Self { settings, source, monolingual, target, wrong, in_domain, links, cased, model }
    }

    fn without(mut self, wrong: Vec<usize>) -> Self {
        if !wrong.is_empty() {
            let right = (0..self.source.len()).filter(|pair| wrong.binary_search(pair).is_err());
            self.target = Some(self.monolingual[0].subset(right.clone()));
            self.source = self.source.subset(right);
        }
        Self { wrong, ..self }
    }

    /// The source side of the pairs that are translations.
    pub fn source(&self) -> &Corpus {
        &self.source
    }

    /// Their target side.
    pub fn target(&self) -> &Corpus {
        self.target.as_ref().unwrap_or(&self.monolingual[0])
    }

    /// Their word links, if they came with the text.
    pub fn links(&self) -> Option<&Rows<Link>> {
        self.links.as_ref()
    }

    /// Which of those pairs are in-domain.
    pub fn in_domain(&self) -> Option<Range<usize>> {
        let moved = |pair: usize| pair - self.wrong.partition_point(|&other| other < pair);
        self.in_domain.as_ref().map(|pairs| moved(pairs.start)..moved(pairs.end))
    }

    /// The text for language models: first the target side, where even a wrong pair is good text,
    /// then what was [added](Reading::add_monolingual).
    pub fn monolingual(&self) -> &[Corpus] {
        &self.monolingual
    }

    /// The in-domain part of the target side.
    pub fn in_domain_target(&self) -> Option<Corpus> {
        self.in_domain.clone().map(|pairs| self.monolingual[0].subset(pairs))
    }

    /// What knows the meaning of each word, if phrase pairs are to conserve it.
    pub fn meanings(&self) -> Option<&TextModel> {
        self.model.as_ref().filter(|model| model.preparation().meaning)
    }

    /// Gives a system its languages and what was learnt about raw text. `save_casing` saves a
    /// language model of the cased target text at the path that it gets.
    #[cfg(all(feature = "folder", feature = "write"))]
    pub fn add_to<T, E: From<mynah_io::Error>>(
        &mut self,
        system: &mut mynah_io::SystemWriter,
        save_casing: impl FnOnce(&Corpus, &std::path::Path) -> Result<T, E>,
    ) -> Result<(), E> {
        self.settings.file =
            self.model.as_ref().map(|model| system.add("text", model)).transpose()?;
        if let Some(cased) = self.cased.take() {
            let ([file], _) = system.add_with(["casing"], |[path]| save_casing(&cased, path))?;
            self.settings.casing_file = Some(file);
        }
        Ok(system.set(&self.settings.clone().into_manifest())?)
    }
}

fn words(lines: &Words) -> impl Iterator<Item = &str> {
    lines.iter().flat_map(split_words)
}

fn suspect(name: &str, cause: impl Into<Cause>) -> CorpusError {
    CorpusError::Suspect { name: name.into(), cause: cause.into() }
}
