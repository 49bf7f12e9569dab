//! HTML entities.

use std::ops::Range;

use crate::chars::{head, run_len};

/// The longest name of an entity has 31 letters.
const MAX_NAME_BYTES: usize = 32;

/// The bytes of each HTML entity in `text`, with the characters that it stands for.
///
/// ```
/// let found: Vec<_> = mynah_text::entities("R&D, R&amp;D&#39;s").collect();
/// assert_eq!(found, [(6..11, "&".to_owned()), (12..17, "'".to_owned())]);
/// ```
pub fn entities(text: &str) -> impl Iterator<Item = (Range<usize>, String)> {
    text.match_indices('&').filter_map(|(start, _)| {
        let name = head(&text[start + 1..], MAX_NAME_BYTES);
        let end = start + 2 + run_len(name, |c| c.is_ascii_alphanumeric() || c == '#');
        let entity = text.get(start..end)?;
        let plain = html_escape::decode_html_entities(entity);
        (plain != entity).then(|| (start..end, plain.into_owned()))
    })
}
