//! Splitting German compounds by the frequency of their parts, after Koehn and Knight (2003).

use std::sync::LazyLock;

use hashbrown::HashSet;

use super::MAX_WORD_BYTES;
use crate::chars::without_ending;
use crate::clauses::Usage;
use crate::learn::{Entry, Lexicon, log2};
use crate::{Language, meaning};
use mynah_vocab::WordClass;

/// Ends a target word that the next one is joined to. No text is tokenised to such a word.
pub(crate) const MODIFIER: &str = "@@";

const MAX_PARTS: usize = 4;
const MIN_PART: usize = 3;
/// A word that occurs this often is learnt well enough whole.
const FREQUENT: u32 = 64;
/// What each part takes off the mean of the parts' logarithms, in the units of [`log2`].
const PART_COST: i32 = 256;

/// What a part ends in inside a compound, and what it ends in alone.
const JOINTS: [(&str, &str); 7] =
    [("", ""), ("s", ""), ("n", ""), ("es", ""), ("en", ""), ("", "e"), ("", "en")];

const ENDINGS: [&str; 6] = ["e", "n", "s", "en", "er", "es"];

/// Affixes and function words, which look like parts and are not.
static NOT_PARTS: LazyLock<HashSet<&str>> = LazyLock::new(|| {
    "aber alle ante bar bare baren bares ben chen dem den der des die dies eine einen einer ell ende enden endes \
     ender ens ent ente enten ere eren erin ern ers est gen ger halt haft hafte haften heit hin ich ier iere ihr \
     ine innen ion ionen isch ist keit ken ler lein len lich ling los lose losen man men ner \
     nen nis nisse ren sam schaft schaften sche schen scher sein seine sen ser sich sie sind ste sten \
     ster ten ter tes tion tum und ung ungen ver vorm war wird zer"
        .split(' ')
        .collect()
});

/// Separable prefixes. They start only words that cannot be translated otherwise.
static PARTICLES: LazyLock<HashSet<&str>> = LazyLock::new(|| {
    "auf aus bei dar durch ein entgegen fest fort gegen her heraus herein hinaus hinter mit nach \
     über um unter voran voraus vor vorbei weg weiter wider wieder zurück zusammen"
        .split(' ')
        .collect()
});

/// The parts of a word of the training text, if it is better split.
pub(crate) fn split_seen(lexicon: &Lexicon, word: &str, entry: Entry) -> Option<Vec<Entry>> {
    if !(1..FREQUENT).contains(&entry.count) || entry.is_copied() || word.len() <= 2 * MIN_PART {
        return None;
    }
    // A rare form of a frequent word is no compound: `zweifels`.
    let stems = ENDINGS.iter().filter_map(|ending| without_ending(word, ending));
    let count = stems.map(|stem| lexicon.get(stem).count).fold(entry.count, u32::max);
    if count >= FREQUENT {
        return None;
    }
    let splitter = Splitter { lexicon, is_noun: !entry.is_lower_case(), is_lenient: false };
    splitter.split(word, log2(count), |head| lexicon.get(head))
}

/// The parts of a noun of the target text as it spells them, each but the last with [`MODIFIER`].
pub(crate) fn split_for_building(lexicon: &Lexicon, word: &str) -> Option<Vec<String>> {
    let entry = Some(lexicon.get(word)).filter(|entry| !entry.is_lower_case())?;
    let (mut pieces, mut rest) = (Vec::new(), word);
    for part in split_seen(lexicon, word, entry)?.into_iter().skip(1).rev() {
        let text = lexicon.word(part);
        let piece;
        (rest, piece) =
            rest.split_at(rest.rfind(text).or_else(|| rest.rfind(text.strip_suffix('e')?))?);
        pieces.push(piece);
    }
    let mark =
        |(index, piece): (usize, &str)| [piece, if index > 0 { MODIFIER } else { "" }].concat();
    pieces.push(Some(rest).filter(|first| !first.is_empty())?);
    Some(pieces.into_iter().enumerate().map(mark).rev().collect())
}

/// The parts of a word that has no translation. `head` looks up the last part.
pub(super) fn split_unknown(
    lexicon: &Lexicon,
    word: &str,
    is_noun: bool,
    head: impl Fn(&str) -> Entry,
) -> Option<Vec<Entry>> {
    Splitter { lexicon, is_noun, is_lenient: true }.split(word, i32::MIN, head)
}

struct Splitter<'a> {
    lexicon: &'a Lexicon,
    /// The last part of a noun is a noun.
    is_noun: bool,
    is_lenient: bool,
}

/// The parts of a word's start.
#[derive(Clone, Copy, Default)]
struct Split {
    parts: [Entry; MAX_PARTS],
    len: usize,
    /// Where they end in the word.
    end: usize,
    sum: i32,
}

impl Split {
    fn with(mut self, part: Entry, end: usize) -> Self {
        self.parts[self.len] = part;
        Self { len: self.len + 1, end, sum: self.sum + log2(part.count), ..self }
    }

    fn score(&self) -> i32 {
        self.sum / self.len as i32 - PART_COST * (self.len as i32 - 1)
    }
}

impl Splitter<'_> {
    /// The best split that scores above `floor`, with its parts split in turn.
    fn split(&self, word: &str, floor: i32, head: impl Fn(&str) -> Entry) -> Option<Vec<Entry>> {
        if !(2 * MIN_PART + 1..=MAX_WORD_BYTES).contains(&word.len())
            || !word.chars().all(char::is_alphabetic)
        {
            return None;
        }
        let (mut starts, mut best) = (vec![Split::default()], None::<Split>);
        let (mut next, mut buffer) = (0, String::new());
        while let Some(&start) = starts.get(next) {
            next += 1;
            if start.len > 0 {
                let (text, last) = (&word[start.end..], head(&word[start.end..]));
                let whole = start.with(last, word.len());
                if self.is_head(text, last)
                    && whole.score() > best.map_or(floor, |best| best.score())
                {
                    best = Some(whole);
                }
            }
            let ends = start.end + MIN_PART..=word.len() - MIN_PART;
            for end in ends.filter(|&end| start.len + 1 < MAX_PARTS && word.is_char_boundary(end)) {
                let Some(part) = self.modifier(&word[start.end..end], start.len == 0, &mut buffer)
                else {
                    continue;
                };
                let longer = start.with(part, end);
                match starts[next..]
                    .iter_mut()
                    .find(|other| (other.len, other.end) == (longer.len, end))
                {
                    Some(other) if other.sum < longer.sum => *other = longer,
                    Some(_) => {}
                    None => starts.push(longer),
                }
            }
        }
        let best = best?;
        let split_again = |&part: &Entry| {
            let text = self.lexicon.word(part);
            let parts = (text.len() < word.len()).then(|| split_seen(self.lexicon, text, part));
            parts.flatten().unwrap_or_else(|| vec![part])
        };
        Some(best.parts[..best.len].iter().flat_map(split_again).collect())
    }

    /// The word that `text` stands for when another part follows it.
    fn modifier(&self, text: &str, is_first: bool, buffer: &mut String) -> Option<Entry> {
        if PARTICLES.contains(text) {
            return (self.is_lenient && is_first).then(|| self.lexicon.get(text));
        }
        let forms = JOINTS.iter().filter_map(|&(inside, alone)| {
            let shortest = MIN_PART + usize::from(!alone.is_empty());
            let stem = without_ending(text, inside).filter(|stem| stem.len() >= shortest)?;
            let word = match alone {
                "" => stem,
                _ => {
                    buffer.clear();
                    buffer.extend([stem, alone]);
                    &**buffer
                }
            };
            let entry = self.lexicon.get(word);
            // Only nouns take joints, and a verb gives its stem: `Rennbeginn`.
            let fits = match (inside, alone) {
                ("", "") => true,
                ("", "en") => self.is_lenient && entry.usage() == Usage::Verb,
                _ => entry.is_capitalized(),
            };
            (fits && self.is_part(word, entry)).then_some((alone.is_empty(), entry))
        });
        // An `e` is put back only if that gives a far more frequent word.
        forms
            .max_by_key(|&(is_whole, entry)| entry.count / if is_whole { 1 } else { 8 })
            .map(|form| form.1)
    }

    fn is_head(&self, text: &str, entry: Entry) -> bool {
        self.is_part(text, entry)
            && if self.is_noun { entry.is_capitalized() } else { text.len() >= 5 }
    }

    /// The shorter a part, the more evidence it needs.
    fn is_part(&self, text: &str, entry: Entry) -> bool {
        let is_attested = match text.len() {
            ..=3 => entry.count >= 20 && !entry.is_lower_case() && !entry.is_copied(),
            _ if entry.is_copied() && !self.is_lenient => entry.count >= 10,
            4 => entry.count >= 8,
            5 | 6 => entry.count >= 3,
            _ => entry.count >= if self.is_lenient { 1 } else { 2 },
        };
        // Only a first `nicht` is meant as one: `Sonneneinfall` has no `nein`.
        let is_negation =
            || text != "nicht" && meaning::of(Language::German, text).class == WordClass::Negation;
        is_attested && !is_negation() && !NOT_PARTS.contains(text) && !PARTICLES.contains(text)
    }
}
