//! Reading and checking what a system is trained on.

use std::ops::Range;

use anyhow::{Result, ensure};
use mynah_io::{ParallelReader, TextReader};
use mynah_lm::Trainer;
use mynah_text::{
    Language, Part, Tokenizer, TrainingCorpora, TrainingText, belongs_to_other, looks_untokenized,
};
use mynah_vocab::{Corpus, Link, Rows, Words, split_words};

use super::{Recipe, language::check_language};
use crate::shared::{progress, refusal, tell};

/// How many pairs show what kind of text a corpus is.
const FIRST_PAIRS: usize = 4000;

/// What a system is trained on.
pub struct Material {
    pub corpora: TrainingCorpora,
    /// The pairs that are like the text to be translated.
    pub in_domain: Option<Range<usize>>,
    /// The pairs that are no translations. Only their target sides are used.
    pub wrong: Vec<usize>,
    /// More target text for the language model.
    pub lm_texts: Vec<Corpus>,
    /// Word links to use in place of the aligner's.
    pub links: Option<Rows<Link>>,
}

/// How to take a text.
#[derive(Clone, Copy, Default)]
pub struct Reading {
    pub tokenized: bool,
    pub unchecked: bool,
}

impl Material {
    /// Prepares a corpus, and an in-domain one.
    pub fn read(
        recipe: &Recipe,
        reading: Reading,
        mut general: ParallelReader<'_>,
        mut in_domain: Option<ParallelReader<'_>>,
    ) -> Result<Self> {
        let first = reading.first_pairs(&mut general)?;
        if let Some(reader) = &mut in_domain {
            let own = reading.first_pairs(reader)?;
            let is_swapped = |side: usize| {
                belongs_to_other(words(&own[side]), words(&first[side]), words(&first[1 - side]))
            };
            if is_swapped(0) || is_swapped(1) {
                let cause = "a side is in the other side's language, as if the two were swapped";
                return Err(refusal(reader.name(), cause));
            }
        }
        let mut text = TrainingText::tokenized();
        if !reading.tokenized {
            let mut preparation = recipe.preparation();
            preparation.source = language("source", &recipe.source_lang, &first[0])?;
            preparation.target = language("target", &recipe.target_lang, &first[1])?;
            text = TrainingText::raw(preparation);
        }
        let readers = std::iter::once(general).chain(in_domain);
        let parts = readers.map(|reader| text.add_parallel(reader, &progress));
        let parts = parts.collect::<Result<Vec<_>, _>>()?;
        let in_domain = parts.get(1).map(Part::pairs);
        let has_pairs = in_domain.iter().all(|pairs| !pairs.is_empty());
        ensure!(has_pairs, "the in-domain corpus has no pair to train on; check its paths");
        let mut material = Self { in_domain, ..text.finish(&progress).into() };
        parts.iter().filter(|_| !reading.unchecked).try_for_each(|part| material.check(part))?;
        Ok(material)
    }

    /// Takes tokenised text whole, with its links.
    pub fn read_linked(
        reading: Reading,
        mut text: ParallelReader<'_>,
        links: TextReader<'_>,
    ) -> Result<Self> {
        reading.first_pairs(&mut text)?;
        let name = text.name().to_owned();
        let (source, target) = text.read_corpora()?;
        let links = Some(links.read_links(&source, &target)?);
        if !reading.unchecked {
            mynah_align::check_parallel(&source, &target).map_err(|cause| refusal(&name, cause))?;
        }
        let skipped = Default::default();
        let corpora = TrainingCorpora { source, target, cased: None, model: None, skipped };
        Ok(Self { links, ..corpora.into() })
    }

    pub fn add_lm_text(&mut self, reading: Reading, reader: TextReader<'_>) -> Result<()> {
        let (name, mut reader) =
            (reader.path().display().to_string(), Trainer::check_text(reader)?);
        let TrainingCorpora { source, target, model, .. } = &self.corpora;
        if !reading.unchecked {
            reader = reader.check_one_side()?;
        }
        let text = match model {
            Some(model) => model.read_target(reader)?,
            None => reader.read_corpus()?,
        };
        ensure!(!text.sentences().items().is_empty(), "{name} has no words; check the path");
        if !reading.unchecked
            && belongs_to_other(all_words(&text), all_words(target), all_words(source))
        {
            return Err(refusal(&name, "it is in the source language, not the target language"));
        }
        let first: Vec<_> = (0..text.len().min(FIRST_PAIRS))
            .map(|line| Vec::from_iter(text.words(line)).join(" "))
            .collect();
        reading.check_tokens(&name, first.iter().map(String::as_str));
        self.lm_texts.push(text);
        Ok(())
    }

    /// Refuses a part that is not parallel, and notes the wrong pairs of one that is.
    fn check(&mut self, part: &Part) -> Result<()> {
        let (pairs, TrainingCorpora { source, target, .. }) = (part.pairs(), &self.corpora);
        let checked = match pairs.len() == source.len() {
            true => mynah_align::check_parallel(source, target),
            false => mynah_align::check_parallel(
                &source.subset(pairs.clone()),
                &target.subset(pairs.clone()),
            ),
        };
        let wrong = checked.map_err(|mut cause| {
            if let mynah_align::Error::NotParallel { first: first @ 1.., .. } = &mut cause {
                *first = part.position(*first);
            }
            refusal(part.name(), cause.to_string().replace("line", part.unit()))
        })?;
        if let Some(&first) = wrong.first() {
            let (name, unit, first) = (part.name(), part.unit(), part.position(first) + 1);
            tell(format_args!(
                "{name}: left out {} of {} pairs that are no translations (the first is {unit} {first})",
                wrong.len(),
                pairs.len()
            ));
        }
        self.wrong.extend(wrong.iter().map(|pair| pairs.start + pair));
        Ok(())
    }
}

impl From<TrainingCorpora> for Material {
    fn from(corpora: TrainingCorpora) -> Self {
        Self { corpora, in_domain: None, wrong: Vec::new(), lm_texts: Vec::new(), links: None }
    }
}

impl Reading {
    /// The start of a corpus for the checks, or nothing if there are to be none.
    fn first_pairs(self, reader: &mut ParallelReader<'_>) -> Result<[Words; 2]> {
        let first = reader.peek(if self.unchecked { 0 } else { FIRST_PAIRS })?;
        self.check_tokens(reader.name(), first.iter().flat_map(Words::iter));
        Ok(first)
    }

    fn check_tokens<'a>(self, name: &str, lines: impl Iterator<Item = &'a str>) {
        if self.tokenized && !self.unchecked && looks_untokenized(lines) {
            tell(format_args!(
                "{name}: the text is not tokenised, so `house,` and `house` will be two words; \
                 leave out --tokenized unless you mean that"
            ));
        }
    }
}

fn words(lines: &Words) -> impl Iterator<Item = &str> {
    lines.iter().flat_map(split_words)
}

fn all_words(text: &Corpus) -> impl Iterator<Item = &str> {
    (0..text.len()).flat_map(|line| text.words(line))
}

/// Whose rules prepare one side. Sentences that are plainly in no language with rules get none.
fn language(side: &str, code: &str, lines: &Words) -> Result<Language> {
    let (named, unknown) =
        (Language::from_code(code), Language::from_code(super::train::UNDETERMINED));
    let tokens = || {
        lines.iter().flat_map(|line| Tokenizer::new(unknown).tokens(line)).map(|token| token.raw)
    };
    let has_sentences = tokens().nth(5 * lines.len()).is_some();
    if has_sentences && named.contradicted_by(tokens()) == Some(Language::Generic) {
        tell(format_args!(
            "the {side} text does not look like {named:?}, so it gets generic rules; name its \
             language with --{side}-lang"
        ));
        return Ok(unknown);
    }
    let remedy = "check the files, or name the languages with --source-lang and --target-lang";
    check_language(&format!("the {side} text"), code, words(lines), remedy)?;
    Ok(named)
}
