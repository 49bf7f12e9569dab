//! Counting characters, and limits on them.

use std::str::FromStr;

use crate::chars::JOINER;
use crate::chars::{composed, head};
use crate::detokenize::is_closing;
use crate::markup::{emoji_len, url_len};
use crate::source::MODIFIER;

const TWITTER_URL: usize = 23;
const MAX_EMOJI_BYTES: usize = 48;

/// How the length of a text is counted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Deserialize), serde(rename_all = "kebab-case"))]
pub enum Count {
    /// Unicode code points.
    #[default]
    Chars,
    /// As Twitter does: on composed text, 23 for any link, 2 for a whole emoji, 1 for a character
    /// of most alphabets, and 2 for any other.
    Twitter,
}

impl FromStr for Count {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        match name {
            "chars" => Ok(Self::Chars),
            "twitter" => Ok(Self::Twitter),
            _ => Err(format!("unknown way of counting `{name}`; choose chars or twitter")),
        }
    }
}

impl Count {
    /// The length of `text`.
    pub fn of(self, text: &str) -> usize {
        if self == Self::Chars {
            return text.chars().count();
        }
        let text = composed(text);
        let (mut at, mut length) = (0, 0);
        while let Some(character) = text[at..].chars().next() {
            let (before, rest) = text.split_at(at);
            let starts_word = character.is_alphanumeric()
                && !before.ends_with(|c: char| c.is_ascii_alphanumeric());
            let is_narrow = matches!(character, '\0'..='\u{10ff}' | '\u{2000}'..='\u{200d}'
                | '\u{2010}'..='\u{201f}' | '\u{2032}'..='\u{2037}');
            let (bytes, weight) = (starts_word.then(|| url_len(before, rest)).flatten())
                .map(|bytes| (bytes, TWITTER_URL))
                .or_else(|| listed_emoji_len(rest).map(|bytes| (bytes, 2)))
                .unwrap_or((character.len_utf8(), if is_narrow { 1 } else { 2 }));
            (at, length) = (at + bytes, length + weight);
        }
        length
    }
}

/// The longest emoji of Unicode's list at the start of `text`. Twitter counts whatever follows it,
/// such as a needless variation selector or a skin tone on a dog, as characters of their own.
fn listed_emoji_len(text: &str) -> Option<usize> {
    let text = head(&text[..emoji_len(text)?], MAX_EMOJI_BYTES);
    let mut ends = text.char_indices().map(|(at, last)| at + last.len_utf8()).rev();
    ends.find(|&end| {
        let ours = &text[..end];
        emojis::get(ours).is_some_and(|listed| ours.len() <= listed.as_str().len())
    })
}

/// What is done about a translation that is too long.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Deserialize), serde(rename_all = "kebab-case"))]
pub enum Fit {
    /// Search again under a budget and, if nothing fits, leave whole words out.
    #[default]
    Search,
    /// A baseline: cut the text at the limit, wherever that falls.
    Truncate,
    /// A baseline: take the first of this many best translations that fits. If none does, the
    /// best one comes out **too long**.
    NBest(usize),
}

/// A limit on the length of the final text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LengthLimit {
    /// The greatest length.
    pub max: usize,
    /// How it is counted.
    pub count: Count,
    /// How it is met.
    pub fit: Fit,
}

impl LengthLimit {
    /// At most `max` code points, met by searching again.
    pub fn new(max: usize) -> Self {
        Self { max, count: Count::default(), fit: Fit::default() }
    }

    /// Whether `text` is within the limit.
    pub fn fits(self, text: &str) -> bool {
        self.count.of(text) <= self.max
    }

    /// Where to cut `text` so that it fits.
    pub(crate) fn cut(self, text: &str) -> usize {
        let ends: Vec<_> = text.char_indices().map(|(at, _)| at).collect();
        ends[..ends.partition_point(|&end| self.fits(&text[..end]))].last().copied().unwrap_or(0)
    }
}

/// An estimate of what a target word adds to the text. Markup is the same in every translation
/// of a tweet, so its length does not matter.
pub(crate) fn width(word: &str) -> u32 {
    if let Some(modifier) = word.strip_suffix(MODIFIER) {
        return modifier.chars().count() as u32;
    }
    let has_space = !(word.starts_with('\'') || is_closing(word));
    if word == JOINER { 0 } else { word.chars().count() as u32 + u32::from(has_space) }
}
