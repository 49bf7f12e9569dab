//! Quantities and negations that no phrase table can be trusted with, translated by rule.

use super::Role;
use super::place::{Place, RARE};
use crate::{Case, Language, Preparation, TokenKind, meaning, numbers};

/// What stands before a number whose points are no decimal or thousands marks.
const NUMBERED: &str = "version versionen versions ver. v v. release build update firmware patch \
    kapitel abschnitt artikel punkt chapter section article clause";

/// Words that are units only after a number.
const UNITS: [(Language, &str, &str); 4] = [
    (Language::German, "zoll", "inches"),
    (Language::German, "franken", "francs"),
    (Language::English, "feet", "Fuß"),
    (Language::English, "foot", "Fuß"),
];
/// How far before `noch` its `weder` may stand.
const CLAUSE_WORDS: usize = 12;

pub(super) struct Convention {
    pub(super) translation: String,
    /// How many forms it translates.
    pub(super) forms: usize,
    /// No language model knows where it goes, so it stays.
    pub(super) is_pinned: bool,
}

/// The translation of a time, a date, a telephone number or the like that starts at a place.
pub(super) fn find(
    preparation: Preparation,
    text: &str,
    place: Place<'_>,
    knows: &dyn Fn(&str) -> bool,
) -> Option<Convention> {
    let (word, languages) = (&place.lower[place.at], (preparation.source, preparation.target));
    // A verb that was moved, or a given span, ends what can be read as one.
    let raw = |ahead: usize| {
        let units = place.units.get(place.at..=place.at + ahead).unwrap_or_default();
        let is_next = |before: usize| {
            text.get(units[before].range.end..units[ahead].range.start)
                .is_some_and(|gap| gap.trim().is_empty())
        };
        let unit = units
            .last()
            .filter(|unit| unit.role == Role::Text && ahead.checked_sub(1).is_none_or(is_next));
        unit.map_or("", |unit| &text[unit.range.clone()])
    };
    let words = || (0..).map(raw).take_while(|word| !word.is_empty());
    let one = |translation| (translation, 1);
    let (translation, forms) = if !preparation.conventions {
        return None;
    } else if word.starts_with(|c: char| c.is_ascii_digit() || c == '+') {
        if let Some(forms) = numbers::phone_groups(words()) {
            let end = place.units[place.at + forms - 1].range.end;
            let translation = text[place.units[place.at].range.start..end].to_owned();
            return Some(Convention { translation, forms, is_pinned: true });
        }
        let is_rare = || place.units[place.at].entry.count < RARE;
        let faithful = || match preparation.meaning {
            true if is_version(preparation.source, place) => Some(one(raw(0).to_owned())),
            true => {
                numbers::with_unit(languages, raw(0)).filter(|_| is_rare() || !knows(word)).map(one)
            }
            false => None,
        };
        numbers::time_or_date(languages, raw(0), raw(1))
            .or_else(|| numbers::with_ending(languages, word).filter(|_| !knows(word)).map(one))
            .or_else(faithful)?
    } else if preparation.meaning && preparation.has_conventions() {
        let value = |ahead| meaning::value_of(preparation.source, &Case::Lower.apply(raw(ahead)));
        let spelled_out = || match meaning::value_of(preparation.source, word)? {
            tens @ 20..=90
                if preparation.source == Language::English
                    && tens % 10 == 0
                    && let Some(ones @ 1..=9) = value(1) =>
            {
                Some(((tens + ones).to_string(), 2))
            }
            value => (!knows(word)).then(|| one(value.to_string())),
        };
        let unit = || {
            let (.., unit) =
                UNITS.iter().find(|unit| (unit.0, unit.1) == (preparation.source, word))?;
            meaning::is_quantity(preparation.source, &place.lower[place.at.checked_sub(1)?])
                .then(|| one((*unit).into()))
        };
        let follows_weder = || {
            (0..place.at)
                .rev()
                .take(CLAUSE_WORDS)
                .map(|at| &place.lower[at])
                .take_while(|&word| word != "noch")
                .any(|word| word == "weder")
        };
        numbers::part_of_hour(preparation.source, word, raw)
            .or_else(|| numbers::day_of_month(preparation.source, raw))
            .or_else(|| (word == "noch" && follows_weder()).then(|| one("nor".into())))
            .or_else(|| (word == "unless").then(|| one("es sei denn,".into())))
            .or_else(unit)
            .or_else(|| {
                meaning::plain_negation(preparation.source, word)
                    .filter(|_| !knows(word))
                    .map(|plain| one(plain.into()))
            })
            .or_else(spelled_out)?
    } else {
        return None;
    };
    Some(Convention { translation, forms, is_pinned: matches!(word, "noch" | "unless") })
}

/// Whether a number with a point is the version of something, as in `Python 3.11`.
fn is_version(language: Language, Place { lower, units, at, forms, .. }: Place<'_>) -> bool {
    let Some(before) = at.checked_sub(1) else { return false };
    let is_quantity = |at: usize| at < lower.len() && meaning::is_quantity(language, &lower[at]);
    let name = &units[before];
    let is_product = name.kind == TokenKind::Word
        && name.case != Case::Lower
        && (name.entry.count == 0 || name.entry.is_copied() || name.has_capital())
        && !is_quantity(before)
        && !is_quantity(at + 1);
    // The form has the target's marks already, so a comma there was a point.
    units[at].kind == TokenKind::Number
        && forms[at].text.contains(',')
        && (NUMBERED.split(' ').any(|word| word == &lower[before])
            || (language == Language::English && is_product))
}
