//! Splitting a hashtag into words.

use crate::{
    lexicon::{CERTAIN, Lexicon},
    piece::key_of,
    thresholds::*,
};

/// The words of a hashtag, with spaces between them. Its own capitals, digits and underscores
/// split it first. A part that does not consist of known words stays whole.
pub(crate) fn words(lexicon: &Lexicon, hashtag: &str) -> String {
    let body = &hashtag[hashtag.ceil_char_boundary(1)..];
    if body.len() > MAX_WORD_BYTES || lexicon.target(&key_of(body)).is_known() {
        return body.to_owned();
    }
    let parts = body.split('_').flat_map(marked_parts).filter(|part| !part.is_empty());
    parts
        .flat_map(|part| most_likely(lexicon, part).unwrap_or(vec![part]))
        .collect::<Vec<_>>()
        .join(" ")
}

fn marked_parts(text: &str) -> Vec<&str> {
    let letters: Vec<_> = text.char_indices().collect();
    let is_start = |at: usize| {
        let (previous, letter) = (letters[at - 1].1, letters[at].1);
        let opens_word = letters.get(at + 1).is_some_and(|(_, next)| next.is_lowercase());
        (letter.is_uppercase() && (previous.is_lowercase() || opens_word))
            || (letter.is_numeric() && previous.is_lowercase())
    };
    let inner = (1..letters.len()).filter(|&at| is_start(at)).map(|at| letters[at].0);
    let bounds: Vec<_> = std::iter::once(0).chain(inner).chain([text.len()]).collect();
    bounds.windows(2).map(|pair| &text[pair[0]..pair[1]]).collect()
}

/// The most probable known words that make up `text`. Short words must be frequent ones, or any
/// name would fall apart.
fn most_likely<'a>(lexicon: &Lexicon, text: &'a str) -> Option<Vec<&'a str>> {
    // For each length of a prefix: its best score, and where its last word starts.
    let mut best = vec![None; text.len() + 1];
    best[0] = Some((0.0, 0));
    for end in (1..=text.len()).filter(|&end| text.is_char_boundary(end)) {
        let ending_here = (0..end).filter_map(|start| {
            let (score, _): (f32, _) = best[start]?;
            let entry = lexicon.target(&key_of(&text[start..end]));
            let needed = [0.0, 6.5, 5.5, 3.5].get(end - start).copied().unwrap_or(0.0);
            (entry.is_known() && entry.frequency() >= needed)
                .then(|| (score + entry.frequency() - CERTAIN, start))
        });
        best[end] = ending_here.max_by(|a, b| a.0.total_cmp(&b.0));
    }
    let (mut words, mut end) = (Vec::new(), text.len());
    while end > 0 {
        let start = best[end]?.1;
        words.insert(0, &text[start..end]);
        end = start;
    }
    Some(words)
}
