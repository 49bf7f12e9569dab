//! The words of a translation, each tied to its source and with markup restored.

use std::{borrow::Cow, ops::Range};

use hashbrown::HashMap;
use mynah_vocab::{Markup, Origin, Placeholder, Translation};

use crate::chars::composed;
use crate::detokenize::JOINER;
use crate::source::{MOSES_ESCAPES, Prepared, Role, Unit};
use crate::{Alignment, Output, TokenKind};

/// A translation on its way to text.
#[derive(Clone, Debug)]
pub(crate) struct Draft<'a> {
    pub(super) prepared: &'a Prepared,
    translation: &'a Translation,
    pub(super) pieces: Vec<Piece<'a>>,
}

/// One word of the output, or the whole of a forced translation.
#[derive(Clone, Debug)]
pub(super) struct Piece<'a> {
    /// What the translator wrote.
    pub(super) word: &'a str,
    /// What is written out.
    pub(super) text: Cow<'a, str>,
    /// Its position among the translator's words.
    target: Option<usize>,
    /// The position of its source word.
    pub(super) source: Option<usize>,
    /// Its text is the source's or the caller's, and keeps its case.
    pub(super) is_fixed: bool,
    pub(super) markup: Option<Markup>,
    pub(super) has_space: bool,
    pub(super) is_left_out: bool,
}

impl<'a> Draft<'a> {
    /// `as_it_is` keeps the translator's words unchanged, for tokenised text.
    pub(crate) fn new(
        prepared: &'a Prepared,
        translation: &'a Translation,
        as_it_is: bool,
    ) -> Self {
        let mut draft =
            Self { prepared, translation, pieces: Vec::with_capacity(translation.words.len()) };
        let mut is_written = vec![false; prepared.units.len()];
        for (target, (word, (source, is_copy))) in
            translation.words.iter().zip(draft.sources()).enumerate()
        {
            let mut piece = Piece::new(word, Some(target), source);
            match source.map(|source| (source, &prepared.units[source])) {
                Some((source, Unit { role: Role::Verbatim | Role::Given(_), .. })) if is_copy => {
                    if std::mem::replace(&mut is_written[source], true) {
                        continue;
                    }
                    draft.fill(&mut piece, source);
                }
                _ if Placeholder::from_word(word).is_some() => continue,
                _ if as_it_is => {}
                Some((source, unit))
                    if unit.role == Role::Text
                        && is_written_as(prepared.raw(unit), word)
                        && !is_written[source] =>
                {
                    (piece.text, is_written[source]) = (prepared.raw(unit).into(), true);
                }
                Some((source, unit))
                    if unit.role == Role::Text && word == &prepared.request.words[source] =>
                {
                    let raw = prepared.raw(unit);
                    if let TokenKind::Markup(_) = unit.kind {
                        draft.fill(&mut piece, source);
                    } else if is_copy
                        && unit.keeps_case
                        && unit.kind != TokenKind::Number
                        && unit.kind != TokenKind::Punctuation
                    {
                        (piece.text, piece.is_fixed) = (composed(raw), true);
                    }
                }
                _ => {}
            }
            if prepared.is_escaped && !piece.is_fixed && word.contains('&') {
                let unescape =
                    |text: String, (plain, escaped): &(&str, &str)| text.replace(escaped, plain);
                piece.text = MOSES_ESCAPES.iter().rev().fold(word.to_owned(), unescape).into();
            }
            draft.pieces.push(piece);
        }
        // Whatever the translator did, nothing that must come out is lost.
        for (source, unit) in prepared.units.iter().enumerate() {
            if matches!(unit.role, Role::Verbatim | Role::Given(_)) && !is_written[source] {
                let mut piece = Piece::new(&prepared.request.words[source], None, Some(source));
                draft.fill(&mut piece, source);
                draft.pieces.push(piece);
            }
        }
        draft.pieces.retain(|piece| !piece.text.is_empty());
        if !as_it_is {
            draft.drop_stray_marks();
        }
        draft
    }

    pub(super) fn unit(&self, piece: &Piece<'_>) -> Option<&'a Unit> {
        piece.source.map(|source| &self.prepared.units[source])
    }

    /// Whether `piece` is in the same phrase as the word before it.
    pub(super) fn continues_phrase(&self, piece: &Piece<'_>) -> bool {
        let segments = &self.translation.segments;
        let starts = |at| segments.binary_search_by_key(&at, |phrase| phrase.target.start as usize);
        !segments.is_empty() && piece.target.is_some_and(|at| starts(at).is_err())
    }

    /// For each target word, its source word and whether it is a copy or a forced translation.
    fn sources(&self) -> Vec<(Option<usize>, bool)> {
        let Translation { words, links, segments, .. } = self.translation;
        let (units, source_words) = (&self.prepared.units, &self.prepared.request.words);
        let is_literal =
            |source: usize| matches!(units[source].role, Role::Verbatim | Role::Given(_));
        let mut sources = vec![(None, false); words.len()];
        for link in links {
            let (source, target) = (link.source as usize, link.target as usize);
            if let Some(slot) = sources.get_mut(target).filter(|_| source < units.len()) {
                let is_same = source_words[source] == words[target];
                if is_same || (slot.0.is_none() && !words[target].starts_with(' ')) {
                    *slot = (Some(source), is_same && is_literal(source));
                }
            }
        }
        for segment in
            segments.iter().filter(|s| matches!(s.origin, Origin::Copied | Origin::Forced))
        {
            let source = segment.source.start as usize;
            if let Some(slots) =
                sources.get_mut(segment.target.range()).filter(|_| source < units.len())
            {
                slots.fill((Some(source), true));
            }
        }
        // A translator that reports no links still has its placeholders and copies restored.
        let is_open =
            |word: &str| word.starts_with(' ') || (links.is_empty() && segments.is_empty());
        if words.iter().zip(&sources).any(|(word, slot)| slot.0.is_none() && is_open(word)) {
            let mut is_free = vec![true; units.len()];
            sources
                .iter()
                .filter(|slot| slot.1)
                .flat_map(|slot| slot.0)
                .for_each(|at| is_free[at] = false);
            let mut free = HashMap::<_, Vec<_>>::new();
            for at in (0..units.len()).rev().filter(|&at| is_free[at]) {
                free.entry(&source_words[at]).or_default().push(at);
            }
            for (word, slot) in words
                .iter()
                .zip(&mut sources)
                .filter(|(word, slot)| slot.0.is_none() && is_open(word))
            {
                *slot = (free.get_mut(word).and_then(Vec::pop), true);
            }
        }
        sources
    }

    /// Gives a piece the text that its source demands.
    fn fill(&self, piece: &mut Piece<'a>, source: usize) {
        let (prepared, words) = (self.prepared, &self.translation.words);
        let unit = &prepared.units[source];
        piece.is_fixed = true;
        piece.text = prepared.raw(unit).into();
        if let TokenKind::Markup(markup) = unit.kind {
            piece.markup = Some(markup);
        }
        if let Role::Given(choices) = &unit.role {
            let written =
                || (piece.target.unwrap_or(words.len())..words.len()).map(|at| &words[at]);
            let words_of = |choice: usize| &prepared.request.forced[choice].words;
            let was_chosen = |&choice: &usize| {
                words_of(choice).iter().eq(written().take(words_of(choice).len()))
            };
            let chosen = choices
                .clone()
                .rev()
                .filter(was_chosen)
                .max_by_key(|&choice| words_of(choice).len());
            piece.text = prepared.given[chosen.unwrap_or(choices.start)].as_str().into();
        }
    }

    /// Removes hyphens that join nothing, and the full stop after an abbreviation's.
    fn drop_stray_marks(&mut self) {
        let is_word = |piece: &Piece<'_>| {
            piece.markup.is_none() && piece.text.starts_with(char::is_alphanumeric)
        };
        for at in 0..self.pieces.len() {
            let previous =
                at.checked_sub(1).map(|at| &self.pieces[at]).filter(|&piece| is_word(piece));
            self.pieces[at].is_left_out = match &*self.pieces[at].text {
                _ if self.pieces[at].is_fixed => false,
                JOINER => previous.is_none() || !self.pieces.get(at + 1).is_some_and(is_word),
                "." => previous.is_some_and(|previous| previous.text.ends_with('.')),
                _ => false,
            };
        }
        self.pieces.retain(|piece| !piece.is_left_out);
    }

    fn kept(&self) -> impl Iterator<Item = usize> {
        (0..self.pieces.len()).filter(|&at| !self.pieces[at].is_left_out)
    }

    /// The text of the pieces at these rising places, calling `placed` with each and its bytes.
    pub(super) fn write(
        &self,
        places: impl Iterator<Item = usize>,
        mut placed: impl FnMut(&Piece<'_>, Range<usize>),
    ) -> String {
        let mut text = String::with_capacity(self.prepared.text.len().min(1024) + 16);
        let mut previous = None::<usize>;
        for (at, piece) in places.map(|at| (at, &self.pieces[at])) {
            let has_space = match previous.replace(at) {
                None => false,
                Some(previous) if previous + 1 == at => piece.has_space,
                Some(previous) => piece.has_space || !piece.may_close(&self.pieces[previous]),
            };
            text.extend(has_space.then_some(' '));
            text.push_str(&piece.text);
            placed(piece, text.len() - piece.text.len()..text.len());
        }
        text
    }

    pub(crate) fn text(&self) -> String {
        self.write(self.kept(), |_, _| {})
    }

    pub(crate) fn output(&self) -> Output {
        let Translation { words, links, segments, score, .. } = self.translation;
        let (mut alignments, mut places) =
            (Vec::with_capacity(links.len()), vec![None; words.len()]);
        let text = self.write(self.kept(), |piece, target| {
            if let Some(unit) = self.unit(piece) {
                alignments.push(Alignment { source: unit.range.clone(), target: target.clone() });
            }
            if let Some(at) = piece.target {
                places[at] = Some(target);
            }
        });
        let unit = |at: u32| self.prepared.units.get(at as usize);
        alignments.extend(links.iter().filter_map(|link| {
            let target = places.get(link.target as usize)?.clone()?;
            Some(Alignment { source: unit(link.source)?.range.clone(), target })
        }));
        alignments
            .sort_unstable_by_key(|alignment| (alignment.target.start, alignment.source.start));
        alignments.dedup();
        let unknown =
            segments.iter().filter(|s| matches!(s.origin, Origin::Copied | Origin::Dropped));
        let unknown = unknown.filter_map(|segment| unit(segment.source.start));
        let unknown = unknown.filter(|unit| unit.kind == TokenKind::Word);
        let unknown = unknown.map(|unit| self.prepared.raw(unit).to_owned()).collect();
        Output {
            text,
            alignments,
            unknown,
            score: *score,
            searched_again: false,
            left_out: self.left_out(),
        }
    }
}

/// Whether `raw` is a run of marks, such as `!!!` or `,,,`, that takes the place of its translation `word`.
fn is_written_as(raw: &str, word: &str) -> bool {
    let is_marks = |text: &str| text.chars().all(|c| matches!(c, '.' | '!' | '?' | '…'));
    let is_commas = |text: &str| text.bytes().all(|byte| byte == b',');
    raw.len() > 1 && ((is_marks(raw) && is_marks(word)) || (is_commas(raw) && is_commas(word)))
}

impl<'a> Piece<'a> {
    fn new(word: &'a str, target: Option<usize>, source: Option<usize>) -> Self {
        let text = word.trim_start_matches(' ').into();
        Self {
            word,
            text,
            target,
            source,
            is_fixed: false,
            markup: None,
            has_space: true,
            is_left_out: false,
        }
    }
}
