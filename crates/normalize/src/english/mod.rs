//! The built-in English data. Nothing outside this module is tied to English.

mod casing;
mod inflect;

use mynah_text::Case;

use crate::{
    class::Classes,
    columns::Tagged,
    habits::{Habits, headed_lines},
    lexicon::LexiconBuilder,
};
pub(crate) use casing::NameModel;

macro_rules! table {
    ($name:literal) => {
        include_str!(concat!("../../data/en/", $name, ".txt"))
    };
}

const WORD_LISTS: [&str; 4] =
    [table!("function-words"), table!("verbs"), table!("nouns"), table!("adjectives")];

pub(crate) fn habits() -> Habits {
    let mut habits =
        Habits::parse([table!("short-forms"), table!("ambiguous"), table!("spelling")]);
    habits.acronyms.extend(
        items(table!("names")).map(|(name, ..)| name).filter(|name| Case::of(name) == Case::Upper),
    );
    habits
}

pub(crate) fn tagged_tweets() -> Vec<Tagged> {
    let pairs = |line: &'static str| line.split(' ').filter_map(|pair| pair.rsplit_once('/'));
    let owned = |(word, tag): (&str, &str)| (word.to_owned(), tag.to_owned());
    headed_lines(table!("tagged")).map(|(_, line)| pairs(line).map(owned).collect()).collect()
}

/// Every item of a word list, with its class and frequency.
fn items(list: &'static str) -> impl Iterator<Item = (&'static str, Classes, f32)> {
    headed_lines(list).flat_map(|(heading, line)| {
        let (class, frequency) = heading.split_once(' ').unwrap_or_default();
        let (class, frequency) = (Classes::named(class), frequency.parse());
        let (class, frequency) = (class.unwrap_or_default(), frequency.unwrap_or_default());
        line.split(' ').map(move |item| (item, class, frequency))
    })
}

/// Names in their usual case, with `_` between their words, and their frequencies.
pub(crate) fn names() -> impl Iterator<Item = (&'static str, f32)> {
    let names = items(table!("names")).filter(|&(_, class, _)| class == Classes::NAME);
    names.map(|(name, _, frequency)| (name, frequency))
}

/// The listed words in all their forms.
pub(crate) fn lexicon() -> LexiconBuilder {
    let mut lexicon = LexiconBuilder::default();
    for (item, class, frequency) in WORD_LISTS.into_iter().flat_map(items) {
        inflect::forms(item, class, |word, classes, rarer_by| {
            add(&mut lexicon, word, classes, frequency - rarer_by);
        });
    }
    for (name, frequency) in names() {
        let is_own = |word: &&str| *word == name || !word.ends_with("'s");
        for word in name.split('_').filter(is_own).map(|word| Case::Lower.apply(word)) {
            let known = lexicon.entry(&word);
            if known.classes.meets(Classes::PRONOUN | Classes::CONTRACTION) && frequency >= 7.0 {
                known.all_classes = known.all_classes | Classes::CAPITALISED;
            } else if known.listed == 0.0
                || !(name.contains('_') || known.classes.meets(Classes::PRONOUN))
            {
                add(&mut lexicon, &word, Classes::NAME, frequency);
            }
        }
    }
    lexicon
}

/// A word's usual classes are those in which it is about as frequent as in any.
fn add(lexicon: &mut LexiconBuilder, word: &str, classes: Classes, frequency: f32) {
    let entry = lexicon.entry(word);
    if frequency >= entry.listed + 1.0 {
        entry.classes = classes;
    } else if frequency > entry.listed - 1.0 {
        entry.classes = entry.classes | classes;
    }
    entry.all_classes = entry.all_classes | classes;
    entry.listed = entry.listed.max(frequency);
}

/// Every listed word and name in its usual case, so that a language model of a small text has them.
/// Each follows a few different words, because that is what the model's lower orders count.
pub(crate) fn cased_phrases(mut visit: impl FnMut(&str)) {
    let lexicon = lexicon().finish();

    let words = lexicon.iter().filter(|(.., entry)| !entry.needs_capital());
    words.for_each(|(_, word, _)| visit(&format!(", {word}")));
    for name in names().map(|(name, _)| name.replace('_', " ")) {
        if name.contains(' ') || lexicon.get(&Case::Lower.apply(&name)).needs_capital() {
            [",", ";", ":"].iter().for_each(|mark| visit(&format!("{mark} {name}")));
        }
    }
}
