//! The sequence of NumPy's default generator, so that a seed draws the samples that sacreBLEU
//! draws: PCG64 (O'Neill 2014), seeded through a hashed pool, with Lemire's bounded integers.

const MULTIPLIER: u128 = 0x2360_ed05_1fc6_5da4_4385_df64_9fcc_f645;

pub(crate) struct Random {
    state: u128,
    increment: u128,
    /// The high half of the last 64 bits, if it is still unused.
    spare: Option<u32>,
}

impl Random {
    pub(crate) fn new(seed: u64) -> Self {
        let [start, stream] = spread(seed);
        let increment = stream << 1 | 1;
        let state = increment.wrapping_add(start).wrapping_mul(MULTIPLIER).wrapping_add(increment);
        Self { state, increment, spare: None }
    }

    /// A number from 0 up to, and without, `bound`.
    #[inline]
    pub(crate) fn below(&mut self, bound: u32) -> u32 {
        loop {
            let product = u64::from(self.next()) * u64::from(bound);
            let fraction = product as u32;
            if fraction >= bound || fraction >= bound.wrapping_neg() % bound {
                return (product >> 32) as u32;
            }
        }
    }

    /// Fair coins, as NumPy draws an array of them.
    pub(crate) fn coins(mut self) -> impl Iterator<Item = u32> {
        std::iter::repeat_with(move || self.next())
            .flat_map(|bits| (0..32).map(move |at| bits >> at & 1))
    }

    #[inline]
    fn next(&mut self) -> u32 {
        self.spare.take().unwrap_or_else(|| {
            self.state = self.state.wrapping_mul(MULTIPLIER).wrapping_add(self.increment);
            let folded = (self.state >> 64) as u64 ^ self.state as u64;
            let bits = folded.rotate_right((self.state >> 122) as u32);
            self.spare = Some((bits >> 32) as u32);
            bits as u32
        })
    }
}

/// Spreads a seed over 256 bits.
fn spread(seed: u64) -> [u128; 2] {
    let fold = |word: u32| word ^ word >> 16;
    let hasher = |mut key: u32, factor: u32| {
        move |word: u32| {
            let keyed = word ^ key;
            key = key.wrapping_mul(factor);
            fold(keyed.wrapping_mul(key))
        }
    };
    let mut hash = hasher(0x43b0_d7e5, 0x931e_8875);
    let mut pool = [seed as u32, (seed >> 32) as u32, 0, 0].map(&mut hash);
    for from in 0..4 {
        for to in (0..4).filter(|&to| to != from) {
            let other = hash(pool[from]).wrapping_mul(0x4973_f715);
            pool[to] = fold(pool[to].wrapping_mul(0xca01_f9dd).wrapping_sub(other));
        }
    }
    let mut hash = hasher(0x8b51_f9dd, 0x58f3_8ded);
    [pool; 2].map(|pool| {
        let [a, b, c, d] = pool.map(&mut hash).map(u128::from);
        b << 96 | a << 64 | d << 32 | c
    })
}
