//! The words of a translation, each tied to its source and with markup restored.

use std::{borrow::Cow, ops::Range};

use hashbrown::HashMap;
use mynah_vocab::{Link, Markup, Origin, Placeholder, Segment, Translation, WordClass};

use super::tag::{PlacedTag, write_gap};
use crate::chars::JOINER;
use crate::chars::composed;
use crate::detokenize::without_moses_escapes;
use crate::source::{MODIFIER, Prepared, Role, Unit};
use crate::{Alignment, Case, Language, Output, TokenKind, meaning};

/// A translation on its way to text.
#[derive(Clone, Debug)]
pub(crate) struct Draft<'a> {
    pub(super) prepared: &'a Prepared,
    translation: &'a Translation,
    pub(super) pieces: Vec<Piece<'a>>,
    /// The inline markup, in the order of the output.
    pub(super) tags: Vec<PlacedTag<'a>>,
    pub(super) is_shortened: bool,
}

/// One word of the output, or the whole of a forced translation.
#[derive(Clone, Debug)]
pub(super) struct Piece<'a> {
    /// What the translator wrote.
    pub(super) word: &'a str,
    /// What is written out.
    pub(super) text: Cow<'a, str>,
    /// Its position among the translator's words.
    pub(super) target: Option<usize>,
    /// How many of them it is made of.
    pub(super) words: usize,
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
        let mut draft = Self {
            prepared,
            translation,
            pieces: Vec::with_capacity(translation.words.len()),
            tags: Vec::new(),
            is_shortened: false,
        };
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
                    // What was escaped for a page is escaped again.
                    if matches!(unit.kind, TokenKind::Markup(_)) || word.contains(['&', '<', '>']) {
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
                piece.text = without_moses_escapes(word);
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
            draft.build_compounds();
            draft.drop_stray_marks();
        }
        draft
    }

    pub(super) fn unit(&self, piece: &Piece<'_>) -> Option<&'a Unit> {
        piece.source.map(|source| &self.prepared.units[source])
    }

    /// Whether `piece` is in the same phrase as the word before it.
    pub(super) fn continues_phrase(&self, piece: &Piece<'_>) -> bool {
        self.phrase_of(piece)
            .is_some_and(|phrase| Some(phrase.target.start as usize) != piece.target)
    }

    pub(super) fn phrase_of(&self, piece: &Piece<'_>) -> Option<&'a Segment> {
        let (segments, at) = (&self.translation.segments, piece.target? as u32);
        segments.get(segments.partition_point(|phrase| phrase.target.end <= at))
    }

    /// Every link, as the positions of a source word and of a piece.
    pub(super) fn linked_pieces(&self) -> Vec<(usize, usize)> {
        let Translation { words, links, .. } = self.translation;
        let (mut pairs, mut places) =
            (Vec::with_capacity(2 * links.len()), vec![None; words.len()]);
        for (at, piece) in self.pieces.iter().enumerate() {
            pairs.extend(piece.source.map(|source| (source, at)));
            piece
                .target
                .into_iter()
                .for_each(|first| places[first..first + piece.words].fill(Some(at)));
        }
        let place =
            |link: &Link| Some((link.source as usize, (*places.get(link.target as usize)?)?));
        pairs.extend(
            links.iter().filter_map(place).filter(|pair| pair.0 < self.prepared.units.len()),
        );
        pairs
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
        piece.text = prepared.written(unit);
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

    /// Whether the piece at `at` only leads on to a next word, though its sentence has ended.
    fn trails_sentence(&self, at: usize) -> bool {
        let (piece, before) =
            (&self.pieces[at], at.checked_sub(1).and_then(|at| self.unit(&self.pieces[at])));
        before.is_some_and(|unit| unit.ends_sentence && unit.kind != TokenKind::Punctuation)
            && piece.source.is_none()
            && (piece.word == "," || self.continues_phrase(piece))
    }

    /// Whether the hyphen at `at` is one of a German compound noun, which English writes as two words.
    /// A double name keeps it, and so does a word that the table has whole.
    fn parts_nouns(&self, at: usize) -> bool {
        let (Some(head), Some(source)) = (self.pieces.get(at + 1), self.pieces[at].source) else {
            return false;
        };
        let is_noun = |unit: &Unit| {
            unit.case == Case::Title && self.prepared.raw(unit).to_lowercase() != head.word
        };
        self.prepared.opens_compounds
            && !(self.continues_phrase(&self.pieces[at]) && self.continues_phrase(head))
            && self.prepared.units.get(source + 1).is_some_and(is_noun)
            && self.unit(&self.pieces[at]).is_some_and(|unit| unit.kind == TokenKind::Punctuation)
    }

    /// Joins each modifier to the word after it, if that can be the head of a compound.
    fn build_compounds(&mut self) {
        self.pieces.dedup_by(|next, piece| {
            let Some(modifier) = piece.text.strip_suffix(MODIFIER).filter(|_| !piece.is_fixed)
            else {
                return false;
            };
            let is_head = next.markup.is_none()
                && next.text.starts_with(char::is_alphabetic)
                && meaning::of(Language::German, next.word).class == WordClass::Content;
            let joins =
                is_head && !next.is_fixed && piece.target.map(|at| at + piece.words) == next.target;
            let rest = if joins { &next.text } else { "" };
            piece.text = [modifier, rest].concat().into();
            piece.words += usize::from(joins);
            joins
        });
        if let Some(last) = self.pieces.last_mut().filter(|last| !last.is_fixed) {
            last.text = last
                .text
                .strip_suffix(MODIFIER)
                .map_or(last.text.clone(), |text| text.to_owned().into());
        }
    }

    /// Removes hyphens that join nothing, what trails a sentence, and the full stop after an abbreviation's.
    fn drop_stray_marks(&mut self) {
        let is_word = |piece: &Piece<'_>| {
            piece.markup.is_none() && piece.text.starts_with(char::is_alphanumeric)
        };
        for at in 0..self.pieces.len() {
            let previous =
                at.checked_sub(1).map(|at| &self.pieces[at]).filter(|&piece| is_word(piece));
            self.pieces[at].is_left_out = match &*self.pieces[at].text {
                _ if self.pieces[at].is_fixed => false,
                JOINER if self.parts_nouns(at) => true,
                JOINER => previous.is_none() || !self.pieces.get(at + 1).is_some_and(is_word),
                _ if self.trails_sentence(at) => true,
                "." => previous.is_some_and(|previous| previous.text.ends_with('.')),
                _ => false,
            };
        }
        self.pieces.retain(|piece| !piece.is_left_out);
    }

    pub(super) fn kept(&self) -> Vec<usize> {
        (0..self.pieces.len()).filter(|&at| !self.pieces[at].is_left_out).collect()
    }

    /// The text of the pieces at these rising places, calling `placed` with each place and its
    /// bytes. Tags come with the pieces that they are around.
    pub(super) fn write(
        &self,
        places: &[usize],
        mut placed: impl FnMut(usize, Range<usize>),
    ) -> String {
        let mut text = String::with_capacity(self.prepared.text.as_str().len().min(1024) + 16);
        let mut tags = &self.tags[..];
        for index in 0..=places.len() {
            let (at, previous) =
                (places.get(index).copied(), index.checked_sub(1).map(|index| places[index]));
            let has_space = at.zip(previous).is_some_and(|(at, previous)| {
                let piece = &self.pieces[at];
                piece.has_space || (previous + 1 < at && !piece.may_close(&self.pieces[previous]))
            });
            let here;
            (here, tags) =
                tags.split_at(tags.partition_point(|tag| at.is_none_or(|at| tag.gap <= at)));
            let here = here.iter().filter(|tag| self.is_written(tag, places));
            write_gap(here, has_space, at.is_none(), &mut text);
            if let Some(at) = at {
                text.push_str(&self.pieces[at].text);
                placed(at, text.len() - self.pieces[at].text.len()..text.len());
            }
        }
        text
    }

    pub(crate) fn text(&self) -> String {
        self.write(&self.kept(), |_, _| {})
    }

    /// By source word, whether the text has a counterpart of it.
    pub(super) fn translated(&self) -> Vec<bool> {
        let mut is_translated = vec![false; self.prepared.units.len()];
        for (source, piece) in self.linked_pieces() {
            is_translated[source] |= !self.pieces[piece].is_left_out;
        }
        is_translated
    }

    pub(crate) fn output(&self) -> Output {
        let (prepared, Translation { segments, score, .. }) = (self.prepared, self.translation);
        let mut places = vec![None; self.pieces.len()];
        let text = self.write(&self.kept(), |at, bytes| places[at] = Some(bytes));
        let align = |(source, piece): (usize, usize)| {
            let source = prepared.original_range(&prepared.units[source]);
            Some(Alignment { source, target: places[piece].clone()? })
        };
        let mut alignments: Vec<_> = self.linked_pieces().into_iter().filter_map(align).collect();
        alignments
            .sort_unstable_by_key(|alignment| (alignment.target.start, alignment.source.start));
        alignments.dedup();

        let unknown =
            segments.iter().filter(|s| matches!(s.origin, Origin::Copied | Origin::Dropped));
        let unknown =
            unknown.filter_map(|segment| prepared.units.get(segment.source.start as usize));
        let unknown = unknown.filter(|unit| unit.kind == TokenKind::Word);
        // The parts of a compound share their bytes, and one counterpart is enough for them.
        let words = prepared.units.iter().zip(self.translated());
        let mut words: Vec<_> =
            words.filter(|(unit, _)| unit.kind != TokenKind::Punctuation).collect();
        words.sort_by_cached_key(|&(unit, is_translated)| {
            (prepared.original_range(unit).start, !is_translated)
        });
        words.dedup_by_key(|(unit, _)| prepared.original_range(unit).start);
        let untranslated = words.into_iter().filter(|word| !word.1).map(|word| word.0);
        Output {
            text,
            alignments,
            unknown: unknown.map(|unit| prepared.written(unit).into()).collect(),
            untranslated: untranslated.map(|unit| prepared.written(unit).into()).collect(),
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
            words: 1,
            source,
            is_fixed: false,
            markup: None,
            has_space: true,
            is_left_out: false,
        }
    }
}
