//! Moses' n-best format.

use std::fmt::Write;

use mynah_vocab::{Translation, escape_for_moses};

use crate::Decoder;

impl Decoder {
    /// Appends a line of a Moses n-best list: the sentence's number from 0, `words` (the
    /// translation's own, or those of its finished text), the named values, and the score.
    pub fn write_n_best_entry<'a>(
        &self,
        out: &mut String,
        sentence: u64,
        words: impl IntoIterator<Item = &'a str>,
        translation: &Translation,
    ) {
        let _ = write!(out, "{sentence} |||");
        for word in words {
            out.push(' ');
            out.push_str(&escape_for_moses(word));
        }
        out.push_str(" |||");
        for (name, values) in self.features() {
            out.extend([" ", name, "="]);
            translation
                .values
                .iter()
                .take(values.end)
                .skip(values.start)
                .for_each(|&value| push_number(out, value));
        }
        out.push_str(" |||");
        push_number(out, translation.score);
        out.push('\n');
    }
}

/// Appends a space and the shortest digits that read back as `value`, whole numbers without `.0`.
fn push_number(out: &mut String, value: f32) {
    if value == 0.0 {
        return out.push_str(" 0");
    }
    out.push(' ');
    let mut buffer = zmij::Buffer::new();
    let digits = buffer.format(value);
    out.push_str(digits.strip_suffix(".0").unwrap_or(digits));
}
