//! A shortcut for the one form that nearly all numbers of an ARPA file have. It takes half
//! the time of `str::parse`, and two thirds of that of `fast-float2`.

use super::cursor::Field;

const ZEROS: u64 = u64::from_le_bytes([b'0'; 8]);

/// The value of a field like `-1.2345`, with up to eight decimals; the same as `str::parse` gives.
#[inline(always)]
pub(super) fn plain_number(field: Field<'_>) -> Option<f32> {
    let [b'-', whole @ b'0'..=b'9', b'.', ..] = field.packed.0.to_le_bytes() else { return None };
    let decimals = Some(field.text.len() - 3).filter(|decimals| (1..=8).contains(decimals))?;
    let digits = ((field.packed.0 >> 24) as u64 ^ ZEROS) & u64::MAX >> (64 - 8 * decimals);
    if (digits | digits.wrapping_add(0x7676_7676_7676_7676)) & 0x8080_8080_8080_8080 != 0 {
        return None;
    }
    let pairs = (digits * 10 + (digits >> 8)) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs * 100 + (pairs >> 16)) & 0x0000_ffff_0000_ffff;
    let eight = (fours as u32) * 10_000 + (fours >> 32) as u32;
    // No such fraction is so near to the middle of two `f32`s that the roundings before could matter.
    Some(-(f64::from(u32::from(whole - b'0') * 100_000_000 + eight) * 1e-8) as f32)
}

#[cfg(test)]
mod tests {
    use super::{super::cursor::Cursor, *};

    #[test]
    fn the_shortcut_agrees_with_the_standard_library() {
        let (mut random, mut taken) = (fastrand::Rng::with_seed(1), 0);
        for _ in 0..200_000 {
            let mut text = format!("-{:.*}", random.usize(..11), random.f64().powi(4) * 11.0);
            if random.u8(..8) == 0 {
                text.insert(random.usize(..=text.len()), random.char('!'..='é'));
            }
            let padded = format!("{text:32}");
            let field = Cursor::new(&padded, 1, "".as_ref()).field().unwrap();
            if let Some(number) = plain_number(field) {
                assert_eq!(Ok(number.to_bits()), text.parse().map(f32::to_bits), "{text}");
                taken += 1;
            }
        }
        assert!(taken > 100_000, "{taken}");
    }
}
