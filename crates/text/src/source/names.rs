//! Names that follow a title or a given name, and so are no ordinary words.

use mynah_vocab::{WordClass, Words};

use super::Unit;
use crate::chars::JOINER;
use crate::{Case, Language, TokenKind, meaning};

/// German and English titles that only a name follows, with their translations.
const TITLES: [(&str, &[&str]); 2] = [("herr herrn", &["Mr"]), ("frau", &["Ms"])];
const ENGLISH_TITLES: [(&str, &[&str]); 2] =
    [("mr mr.", &["Herr", "Herrn"]), ("mrs mrs. ms ms. miss", &["Frau"])];
/// Offices and ranks, which are translated and may have a name behind them. A German one is also
/// found at the end of a compound, and with the endings of [`OFFICE_ENDINGS`].
const OFFICES: &str = "dr. dr prof. prof doktor professor präsident minister kanzler kommissar senator \
    bürgermeister direktor vorsitzend abgeordnet kolleg botschafter berichterstatter richter lehrer \
    pfarrer pastor bischof papst könig prinz general kapitän trainer onkel tante oma opa sekretär";
const OFFICE_ENDINGS: [&str; 8] = ["", "e", "n", "en", "er", "in", "essin", "innen"];
const ENGLISH_OFFICES: &str = "dr. dr prof. prof doctor professor president minister chancellor \
    commissioner senator sen. governor gov. mayor speaker chairman secretary judge justice ambassador \
    sir dame lord lady madam king queen prince princess pope bishop pastor rev. general gen. captain \
    capt. colonel col. sergeant sgt. lieutenant lt. officer detective inspector coach uncle aunt rep.";
/// After one of these, a German title is the noun that it also is: `seiner Frau Blumen`.
const DETERMINERS: &str = "als der die das den dem des im zum zur vom beim";
const DETERMINER_STEMS: [&str; 9] =
    ["ein", "kein", "mein", "dein", "sein", "ihr", "unser", "dies", "jede"];

/// What a word is in a person's name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum NamePart {
    /// A title before a name, with its translations into the other of German and English.
    Title(&'static [&'static str]),
    Name,
}

/// The part of each word, if it has one.
pub(super) fn find(language: Language, lower: &Words, units: &[Unit]) -> Vec<Option<NamePart>> {
    let mut parts = vec![None; units.len()];
    for at in 1..units.len() {
        let (unit, before) = (&units[at], &units[at - 1]);
        if unit.kind != TokenKind::Word || !matches!(unit.case, Case::Title | Case::Mixed) {
            continue;
        }
        let title = title(language, &lower[at - 1]);
        let is_plain_name = unit.entry.count == 0 || unit.entry.is_copied();
        let is_titled = title.is_some_and(|translations| {
            (before.case != Case::Lower || !translations.is_empty() || lower[at - 1].ends_with('.'))
                && (is_plain_name || language != Language::German || !is_noun(lower, at - 1))
        });
        // Any German noun has a capital, so there a surname needs more evidence.
        let follows_name = match (parts[at - 1] == Some(NamePart::Name), language) {
            (true, Language::German) => before.entry.is_given_name(),
            (true, _) => before.entry.is_copied() || before.entry.count == 0,
            (false, Language::English) => {
                before.entry.is_given_name()
                    && before.case == Case::Title
                    && !unit.entry.is_copied()
            }
            _ => {
                &lower[at - 1] == JOINER
                    && at >= 2
                    && parts[at - 2] == Some(NamePart::Name)
                    && is_plain_name
            }
        };
        if (is_titled || follows_name) && may_be_name(language, &lower[at]) && !unit.starts_sentence
        {
            parts[at] = Some(NamePart::Name);
            if let Some(translations) = title.filter(|_| is_titled) {
                parts[at - 1] = Some(NamePart::Title(translations));
            }
        }
    }
    parts
}

fn may_be_name(language: Language, word: &str) -> bool {
    meaning::of(language, word).class == WordClass::Content && title(language, word).is_none()
}

/// The translations of a title, which are none for an office.
fn title(language: Language, word: &str) -> Option<&'static [&'static str]> {
    let has = |list: &str| list.split(' ').any(|known| known == word);
    let (titles, is_office) = match language {
        Language::German => {
            let mut stems = OFFICE_ENDINGS.iter().filter_map(|ending| word.strip_suffix(ending));
            let is_office = |stem: &str| {
                OFFICES
                    .split(' ')
                    .any(|office| stem == office || (office.len() > 6 && stem.ends_with(office)))
            };
            (TITLES, stems.any(is_office))
        }
        Language::English => (ENGLISH_TITLES, has(ENGLISH_OFFICES)),
        _ => return None,
    };
    let title = titles.iter().find(|(words, _)| has(words));
    title.map(|title| title.1).or(is_office.then_some(&[]))
}

/// Whether a determiner stands before the German word at `at`, perhaps with an adjective between.
fn is_noun(lower: &Words, at: usize) -> bool {
    let is_determiner = |back: usize| {
        at.checked_sub(back).map(|at| &lower[at]).is_some_and(|word| {
            let has_stem =
                |stem: &&str| word.strip_prefix(stem).is_some_and(|ending| ending.len() <= 2);
            DETERMINERS.split(' ').any(|known| known == word)
                || DETERMINER_STEMS.iter().any(has_stem)
        })
    };
    let is_adjective = |word: &str| ["e", "en", "er"].iter().any(|ending| word.ends_with(ending));
    !lower[at].ends_with('.')
        && (is_determiner(1) || (is_determiner(2) && is_adjective(&lower[at - 1])))
}
