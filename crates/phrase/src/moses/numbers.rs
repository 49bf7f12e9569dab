//! Writing the numbers of a table.

use std::f64::consts::LN_10;

use crate::fingerprint;

const DIGITS: usize = 6;
const REMEMBERED: usize = 512;
/// More than the longest, which is like `1.23456e-100 `.
const TEXT_BYTES: usize = 16;

/// Writes probabilities, and remembers the latest: most are ratios of the same small counts.
pub(super) struct Probabilities(Vec<(f64, [u8; TEXT_BYTES], usize)>);

impl Probabilities {
    pub(super) fn new() -> Self {
        Self(vec![(f64::NAN, [0; TEXT_BYTES], 0); REMEMBERED])
    }

    #[inline]
    pub(super) fn put(&mut self, text: &mut Vec<u8>, logarithm: f64) {
        let hash = mynah_vocab::hash::spread(logarithm.to_bits());
        let (known, bytes, len) = &mut self.0[fingerprint::split(hash, REMEMBERED).0];
        let start = text.len();
        if *known == logarithm {
            text.extend_from_slice(bytes);
            return text.truncate(start + *len);
        }
        put_probability(text, logarithm);
        (*known, *len) = (logarithm, text.len() - start);
        bytes[..*len].copy_from_slice(&text[start..]);
    }
}

/// Writes the number that has this natural logarithm as C's `%g` does, and a space. The number
/// must be below 10. `lexical` takes 1.7 times as long, and the standard formatter 5 times.
fn put_probability(text: &mut Vec<u8>, logarithm: f64) {
    const FIRST_DIGIT: u64 = 10u64.pow(DIGITS as u32 - 1);
    if logarithm == 0.0 {
        return text.extend_from_slice(b"1 ");
    }
    // The zeros before the first digit, the one before the point included.
    let mut zeros = (1.0 - logarithm / LN_10) as u64;
    let mut digits =
        (libm::exp(logarithm + zeros as f64 * LN_10) * FIRST_DIGIT as f64 + 0.5) as u64;
    if digits >= 10 * FIRST_DIGIT {
        (digits, zeros) = (digits / 10, zeros.saturating_sub(1));
    }
    let is_scientific = zeros > 4;
    let start = text.len();
    text.resize(start + if is_scientific { 0 } else { zeros as usize }, b'0');
    put_digits(text, digits);
    text.insert(start + 1, b'.');
    while text.pop_if(|digit| *digit == b'0').is_some() {}
    text.pop_if(|point| *point == b'.');
    if is_scientific {
        text.extend_from_slice(if zeros < 10 { b"e-0" } else { b"e-" });
        put_digits(text, zeros);
    }
    text.push(b' ');
}

pub(super) fn put_digits(text: &mut Vec<u8>, number: u64) {
    text.extend_from_slice(itoa::Buffer::new().format(number).as_bytes());
}

#[cfg(test)]
mod tests {
    #[test]
    fn probabilities_are_written_as_in_c() {
        let cases = [
            (1.0, "1"),
            (0.999_999_9, "1"),
            (0.1, "0.1"),
            (2.0 / 3.0, "0.666667"),
            (0.000_476_195, "0.000476195"),
            (1e-4, "0.0001"),
            (7.532_05e-5, "7.53205e-05"),
            (1e-49, "1e-49"),
            (std::f64::consts::E, "2.71828"),
        ];
        let mut probabilities = super::Probabilities::new();
        for (probability, expected) in cases.repeat(2) {
            let mut text = Vec::new();
            probabilities.put(&mut text, f64::ln(probability));
            assert_eq!(String::from_utf8(text).unwrap(), format!("{expected} "));
        }
    }
}
