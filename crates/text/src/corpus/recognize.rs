//! Telling what a text is from its first words, so that the wrong file trains nothing.

use hashbrown::HashMap;
use mynah_vocab::{Corpus, OnProgress, Progress, split_words};

use super::CorpusError;
use crate::Language;

const SAMPLE_WORDS: usize = 100_000;
/// About a tenth of running text in each language, and rare in any other.
const MARKERS: [(Language, [&str; 8]); 2] = [
    (Language::German, ["der", "das", "und", "ist", "nicht", "ich", "eine", "zu"]),
    (Language::English, ["the", "and", "you", "that", "with", "this", "are", "have"]),
];

impl Language {
    /// The language that a text is plainly in, if that is not this one: the other of German and
    /// English, or [`Generic`](Self::Generic) for a thousand words or more of neither. A list of
    /// terms in this language looks generic too.
    pub fn contradicted_by<'a>(self, words: impl IntoIterator<Item = &'a str>) -> Option<Self> {
        let own = MARKERS.iter().position(|entry| entry.0 == self)?;
        let sample: Vec<_> = words.into_iter().take(SAMPLE_WORDS).collect();
        let [count, other_count] = [own, 1 - own].map(|index| {
            let is_marker =
                |word: &str| MARKERS[index].1.iter().any(|m| m.eq_ignore_ascii_case(word));
            sample.iter().filter(|word| is_marker(word)).count()
        });
        if other_count >= (sample.len() / 50).max(20).max(10 * count) {
            return Some(MARKERS[1 - own].0);
        }
        (count < sample.len() / 1000).then_some(Self::Generic)
    }
}

/// Refuses English that is given as German and the reverse, as when two files are swapped. Text
/// that looks like neither may be a list of terms, so it only gets a notice.
pub(super) fn check_language<'a>(
    what: &str,
    expected: Language,
    lines: impl Iterator<Item = &'a str>,
    remedy: &'static str,
    progress: OnProgress<'_>,
) -> Result<(), CorpusError> {
    match expected.contradicted_by(lines.flat_map(split_words)) {
        Some(Language::Generic) => progress(Progress::Notice(&format!(
            "{what} does not look like {expected:?}; if it is not, {remedy}"
        ))),
        Some(found) => {
            return Err(CorpusError::Language { what: what.into(), found, expected, remedy });
        }
        None => {}
    }
    Ok(())
}

/// [`belongs_to_other`] for whole corpora.
pub(super) fn is_of_other(corpora: [&Corpus; 3]) -> bool {
    let [text, own, other] = corpora.map(|text| (0..text.len()).flat_map(|line| text.words(line)));
    belongs_to_other(text, own, other)
}

/// Gives a notice if lines that are said to be tokenised are not.
pub(super) fn check_tokens<'a>(
    name: &str,
    lines: impl Iterator<Item = &'a str>,
    progress: OnProgress<'_>,
) {
    if looks_untokenized(lines) {
        progress(Progress::Notice(&format!(
            "{name}: the text is not tokenised, so `house,` and `house` will be two words; \
             read it as raw text unless you mean that"
        )));
    }
}

/// Whether the words of `text` are plainly those of `other` and not those of `own`, in whatever
/// languages. With the two sides of a corpus, it catches a file that is given for the wrong side.
///
/// ```
/// let [finnish, czech] = ["se on hyvä talo", "to je dobrý dům"].map(|text| text.split(' ').cycle().take(40));
/// assert!(mynah_text::belongs_to_other(finnish.clone(), czech.clone(), finnish.clone()));
/// assert!(!mynah_text::belongs_to_other(czech.clone(), czech, finnish));
/// ```
pub fn belongs_to_other<'a>(
    text: impl IntoIterator<Item = &'a str>,
    own: impl IntoIterator<Item = &'a str>,
    other: impl IntoIterator<Item = &'a str>,
) -> bool {
    let (text, own, other) = (counts(text), counts(own), counts(other));
    let typical_of = |this: &HashMap<&str, usize>, that: &HashMap<&str, usize>| -> usize {
        let count = |side: &HashMap<&str, usize>, word| side.get(word).copied().unwrap_or(0);
        let typical =
            text.iter().filter(|(word, _)| count(this, **word) > 10 * count(that, **word));
        typical.map(|(_, count)| count).sum()
    };
    let least = (text.values().sum::<usize>() / 10).max(10).max(5 * typical_of(&own, &other));
    typical_of(&other, &own) >= least
}

fn counts<'a>(words: impl IntoIterator<Item = &'a str>) -> HashMap<&'a str, usize> {
    let mut counts = HashMap::new();
    words.into_iter().take(SAMPLE_WORDS).for_each(|word| *counts.entry(word).or_default() += 1);
    counts
}

/// Whether a third of these lines, and at least five, have a comma or their last mark joined to a
/// word, which tokenised text has only in a few abbreviations.
pub fn looks_untokenized<'a>(lines: impl IntoIterator<Item = &'a str>) -> bool {
    let is_joined = |word: &str, marks: &[char]| {
        word.strip_suffix(marks).is_some_and(|rest| rest.ends_with(char::is_alphabetic))
    };
    let (mut raw, mut all) = (0, 0);
    for line in lines.into_iter().map(str::trim_end).filter(|line| !line.is_empty()) {
        let has_comma = || split_words(line).any(|word| is_joined(word, &[',']));
        raw += usize::from(is_joined(line, &['.', '?', '!']) || has_comma());
        all += 1;
    }
    raw >= (all / 3).max(5)
}
