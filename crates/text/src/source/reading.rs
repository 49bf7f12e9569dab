//! From raw input to the text that is translated: without tags and entities, in standard spelling,
//! and with the spans whose translation is given.

use std::ops::Range;

use super::edits::EditedText;
use super::input::Action;
use super::tags::{Element, Lifted};
use super::{Normalizer, Settings, Stretch};
use crate::Case;

pub(super) struct Reading {
    pub(super) text: EditedText,
    pub(super) elements: Vec<Element>,
    /// By their bytes in the edited text, in order and apart.
    pub(super) spans: Vec<(Range<usize>, Action)>,
}

impl Reading {
    pub(super) fn new(
        settings: &Settings,
        raw: &str,
        mut spans: Vec<(Range<usize>, Action)>,
    ) -> Self {
        let (mut text, mut lifted) = (EditedText::new(raw), Lifted::default());
        keep_apart(&mut spans);
        if settings.keeps_meaning() {
            lifted.lift_html(&mut text, |range| is_free(&spans, range));
            spans.extend(lifted.breaks.iter().map(|&at| (at..at, Action::Break)));
            spans.extend(lifted.code.iter().map(|code| (code.clone(), Action::Protect)));
            keep_apart(&mut spans);
            lifted
                .lift_marks(&mut text, settings.preparation.source, |range| is_free(&spans, range));
        }
        if let Some(Normalizer(respell)) =
            settings.normalizer.as_ref().filter(|_| !settings.is_tokenized)
        {
            let mut edits = respell(text.as_str());
            edits.retain(|(range, standard)| {
                let Some(word) = text.as_str().get(range.clone()) else { return false };
                is_free(&spans, &text.to_original(range.clone()))
                    && !(settings.preparation.repair && is_stretched(word, standard))
                    && !settings
                        .glossary
                        .as_ref()
                        .is_some_and(|terms| !word.is_empty() && terms.covers(text.as_str(), range))
            });
            text.apply(edits);
        }
        spans.iter_mut().for_each(|(range, _)| *range = text.to_edited(range.clone()));
        keep_apart(&mut spans);
        Self { text, elements: lifted.elements, spans }
    }
}

/// Sorts spans, and of two that overlap keeps the first.
fn keep_apart(spans: &mut Vec<(Range<usize>, Action)>) {
    spans.sort_by_key(|(range, _)| (range.start, !range.is_empty()));
    spans.dedup_by(|(next, _), (kept, _)| next.start < kept.end);
}

fn is_free(spans: &[(Range<usize>, Action)], range: &Range<usize>) -> bool {
    let next = spans.partition_point(|(span, _)| span.end <= range.start);
    spans.get(next).is_none_or(|(span, _)| span.start >= range.end)
}

/// Such a word is left to `repair`, which stretches its translation too.
fn is_stretched(word: &str, standard: &str) -> bool {
    let [word, standard] = [word, standard].map(|word| Case::Lower.apply(word));
    Stretch::of(&word).is_some()
        && [1, 2].iter().any(|&times| Stretch::undo(&word, times) == standard)
}
