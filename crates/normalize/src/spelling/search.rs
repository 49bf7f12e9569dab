//! The search for everything that a word might stand for.

use mynah_text::without_accent;
use mynah_vocab::WordId;

use super::{Speller, candidate::Candidate};
use crate::{
    Reason,
    letters::{Letters, distance, is_vowel, longest_run, start_key},
    lexicon::Entry,
    thresholds::*,
};

/// How hard to look.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Depth {
    Tables,
    /// The language's own spelling patterns.
    Habits,
    /// The learnt ones too.
    Patterns,
    Everything,
}

struct Search<'a> {
    speller: &'a Speller<'a>,
    word: &'a str,
    letters: Letters,
    found: Vec<Candidate>,
}

/// The candidates for `word`: those from tables, then the best guesses.
pub(super) fn find(speller: &Speller<'_>, word: &str, depth: Depth) -> Vec<Candidate> {
    let mut search = Search { speller, word, letters: word.chars().collect(), found: Vec::new() };
    search.look_up(word, None);
    if let Some(text) = speller.model.with_apostrophe(word) {
        search.add(&text, Reason::ShortForm);
    }
    for reading in speller.model.habits.readings(word) {
        search.add(&reading.text, Reason::Context);
    }
    let shorter = if depth >= Depth::Habits { shortenings(&search.letters) } else { Vec::new() };
    shorter.iter().for_each(|form| search.look_up(form, Some(Reason::Repetition)));
    search.by_variant();
    let listed = search.found.len();
    if depth >= Depth::Habits {
        search.by_pattern(&shorter, depth);
    }
    if depth == Depth::Everything {
        let is_lengthened = longest_run(word) > 2;
        search.by_likeness(shorter.first().filter(|_| is_lengthened).map_or(word, String::as_str));
        search.by_splitting();
    }
    let Search { mut found, letters, .. } = search;
    for candidate in &mut found {
        candidate.distance = distance(&letters, &candidate.text.chars().collect::<Letters>());
    }
    found[listed..].sort_by(|a, b| b.prior().total_cmp(&a.prior()));
    found.truncate(listed + MAX_GUESSES);
    found
}

/// The word with its runs of one letter cut to two or one, in every way, longest first.
fn shortenings(letters: &[char]) -> Vec<String> {
    let mut forms = vec![String::new()];
    for run in letters.chunk_by(|a, b| a == b && a.is_alphabetic()) {
        forms.iter_mut().for_each(|form| form.push(run[0]));
        if run.len() > 1 && forms.len() <= 8 {
            let doubled: Vec<_> = forms.iter().map(|form| format!("{form}{}", run[0])).collect();
            forms.splice(..0, doubled);
        }
    }
    forms.retain(|form| form.chars().count() < letters.len());
    forms
}

impl Search<'_> {
    fn add(&mut self, text: &str, reason: Reason) {
        let lexicon = &self.speller.model.lexicon;
        let entries = text.split(' ').map(|word| lexicon.get(word));
        let rarest = entries.min_by(|a, b| a.frequency().total_cmp(&b.frequency()));
        self.add_entry(text, rarest.unwrap_or_default(), reason);
    }

    fn add_entry(&mut self, text: &str, entry: Entry, reason: Reason) {
        match self.found.iter_mut().find(|candidate| candidate.text == text) {
            Some(candidate) => candidate.reasons |= 1 << reason as u16,
            None if text != self.word => self.found.push(Candidate::new(text, entry, reason)),
            None => {}
        }
    }

    /// Adds `text` if it is a word that others may be respelt as, and returns its entry.
    fn add_target(&mut self, text: &str, reason: Reason) -> Option<Entry> {
        let entry = Some(self.speller.model.lexicon.target(text)).filter(|entry| entry.is_target());
        entry.inspect(|&entry| self.add_entry(text, entry, reason))
    }

    fn add_rewritten(&mut self, text: &str, reason: Reason) {
        let is_known = |word| self.speller.model.lexicon.target(word).is_known();
        if text.split([' ']).all(is_known) {
            self.add(text, reason);
            let added = self.found.iter_mut().filter(|candidate| candidate.text == text);
            added.for_each(|candidate| candidate.is_by_pattern |= reason != Reason::Typo);
        }
    }

    /// What the tables have for the word, or for a shortening of it.
    fn look_up(&mut self, form: &str, reason: Option<Reason>) {
        let speller = self.speller;
        if let Some(text) = speller.model.habits.short_form(form) {
            self.add(text, reason.unwrap_or(Reason::ShortForm));
        }
        let Some(evidence) = speller.evidence.filter(|_| !form.starts_with("..")) else { return };
        let forms = || evidence.memory.forms(form, evidence.style);
        let total: f32 = forms().map(|(_, [own, other])| own + other).sum();
        let least_share = if reason.is_some() { 0.4 } else { 0.02 };
        for (text, [own, other]) in forms() {
            // Only running text can lose a word.
            let may_apply = !text.is_empty() || (own > 0.0 && reason.is_none());
            if may_apply && text != form && own + other >= least_share * total {
                self.add(text, reason.unwrap_or(Reason::Learnt));
            }
        }
    }

    /// Only annotation can ask for another standard spelling.
    fn by_variant(&mut self) {
        let (model, word) = (self.speller.model, self.word);
        let is_open = self.speller.evidence.is_some() && word.len() >= MIN_VARIANT_BYTES;
        for rewrite in model.habits.variants.iter().filter(|_| is_open) {
            rewrite.apply(word, &mut String::new(), |text| {
                let is_used = model.lexicon.get(text).noisy > model.lexicon.get(word).noisy - 0.5;
                if is_used && self.add_target(text, Reason::Sound).is_some() {
                    self.found.iter_mut().for_each(|found| found.is_variant |= found.text == text);
                }
            });
        }
    }

    fn by_pattern(&mut self, shorter: &[String], depth: Depth) {
        let (word, speller) = (self.word, self.speller);
        let (model, mut buffer) = (speller.model, String::new());
        model.corrector().variants(word, |text| {
            let bare = || text.chars().filter(|c| !matches!(c, '\'' | '-')).map(without_accent);
            let mut forms = shorter.iter().map(String::as_str).chain([word]);
            let reason = match shorter.iter().any(|form| form == text) {
                true => Reason::Repetition,
                false if forms.any(|form| bare().eq(form.chars())) => Reason::Apostrophe,
                false => Reason::Typo,
            };
            self.add_target(text, reason);
        });
        let is_lengthened = longest_run(word) > 2;
        let bases = shorter.iter().filter(|_| is_lengthened).map(String::as_str).rev().take(2);
        for base in bases.chain([word]) {
            let built_in = model.habits.rewrites.iter().map(|(rewrite, reason)| (rewrite, *reason));
            let evidence = speller.evidence.iter().filter(|_| depth >= Depth::Patterns);
            let learnt = evidence.flat_map(|evidence| &evidence.memory.rewrites);
            for (rewrite, reason) in built_in.chain(learnt.map(|rewrite| (rewrite, Reason::Typo))) {
                rewrite.apply(base, &mut buffer, |text| self.add_rewritten(text, reason));
            }
        }
    }

    fn by_likeness(&mut self, word: &str) {
        let (model, letters) = (self.speller.model, word.chars().collect::<Letters>());
        let sound = model.habits.sounds.key(word, &mut String::new());
        let is_ranked = self.speller.evidence.is_some();
        let mut add = |text: &str, reason| {
            let Some(entry) = self.add_target(text, reason) else { return false };
            let meant: Letters = text.chars().collect();
            if is_swap(&letters, &meant) {
                self.add_entry(text, entry, Reason::Swap);
            } else if lacks_only_vowels(&letters, &meant) {
                self.add_entry(text, entry, Reason::Vowels);
            }
            entry.is_known()
        };
        let listed = |key, count| model.index.get(key).take(count).map(WordId::new);
        listed(sound, PER_KEY).for_each(|id| _ = add(model.lexicon.word(id), Reason::Sound));
        let longer = listed(start_key(word), PER_KEY / 3);
        longer.for_each(|id| _ = add(model.lexicon.word(id), Reason::Typo));
        for slips in 1..=[3, TWO_SLIPS_FROM[usize::from(is_ranked)]]
            .partition_point(|&len| len <= letters.len())
        {
            let mut is_found = false;
            model.corrector().slips(word, slips, |_, text| is_found |= add(text, Reason::Typo));
            if is_found {
                break;
            }
        }
    }

    fn by_splitting(&mut self) {
        let (word, model) = (self.word, self.speller.model);
        let spelt_out = |part| {
            let needed = if str::len(part) <= 2 { SPLIT_FROM[0] } else { SPLIT_FROM[1] };
            let short =
                || model.habits.short_form(part).filter(|_| part.len() > 1 || word.len() > 4);
            (model.lexicon.target(part).frequency() >= needed).then_some(part).or_else(short)
        };
        for (at, _) in word.char_indices().skip(1) {
            if let Some(first) = spelt_out(&word[..at])
                && let Some(second) = spelt_out(&word[at..])
            {
                self.add(&format!("{first} {second}"), Reason::Split);
            }
        }
    }
}

fn is_swap(written: &[char], meant: &[char]) -> bool {
    let same = written.iter().zip(meant).take_while(|(a, b)| a == b).count();
    matches!((&written[same..], &meant[same..]), ([a, b, rest @ ..], [c, d, others @ ..]) if (a, b, rest) == (d, c, others))
}

fn lacks_only_vowels(written: &[char], meant: &[char]) -> bool {
    let mut left = written.iter().peekable();
    meant.iter().all(|letter| left.next_if_eq(&letter).is_some() || is_vowel(*letter))
        && left.next().is_none()
}
