//! Catching raw text that is not in the language whose rules would prepare it.

use anyhow::{Result, bail};
use mynah_text::Language;

use crate::shared::tell;

const SAMPLE_WORDS: usize = 100_000;
/// About a tenth of running text in each language, and rare in any other.
const MARKERS: [(Language, &str, [&str; 8]); 2] = [
    (Language::German, "German", ["der", "das", "und", "ist", "nicht", "ich", "eine", "zu"]),
    (Language::English, "English", ["the", "and", "you", "that", "with", "this", "are", "have"]),
];

/// Refuses English that is given as German and the reverse, as when two files are swapped. Text
/// that looks like neither may be a list of terms, so it only gets a notice.
pub fn check_language<'a>(
    what: &str,
    code: &str,
    words: impl Iterator<Item = &'a str>,
    remedy: &str,
) -> Result<()> {
    let language = Language::from_code(code);
    let Some(own) = MARKERS.iter().position(|entry| entry.0 == language) else { return Ok(()) };
    let sample: Vec<_> = words.take(SAMPLE_WORDS).collect();
    let [(name, count), (other_name, other_count)] = [own, 1 - own].map(|index| {
        let (_, name, markers) = MARKERS[index];
        let is_marker = |word: &str| markers.iter().any(|marker| marker.eq_ignore_ascii_case(word));
        (name, sample.iter().filter(|word| is_marker(word)).count())
    });
    if other_count >= (sample.len() / 50).max(20).max(10 * count) {
        bail!("{what} is {other_name}, but should be {name}; {remedy}");
    }
    if count < sample.len() / 1000 {
        tell(format_args!("{what} does not look like {name}; if it is not, {remedy}"));
    }
    Ok(())
}
