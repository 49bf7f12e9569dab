//! Sets of word classes.

use std::ops::BitOr;

use bytemuck::{Pod, Zeroable};

/// A set of word classes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct Classes(pub(crate) u32);

macro_rules! classes {
    ($($name:ident = $bit:literal,)*) => {
        impl Classes {
            $(pub(crate) const $name: Self = Self(1 << $bit);)*

            /// The class of this name, in any case.
            pub(crate) fn named(name: &str) -> Option<Self> {
                let mut all = [$((stringify!($name), Self::$name)),*].into_iter();
                all.find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, class)| class)
            }
        }
    };
}

// The bits are stored in model files.
classes! {
    NOUN = 0,
    PLURAL = 1,
    VERB = 2,
    PRESENT = 3,
    PAST = 4,
    GERUND = 5,
    INTRANSITIVE = 6,
    AUXILIARY = 7,
    ADJECTIVE = 8,
    ADVERB = 9,
    DETERMINER = 10,
    PRONOUN = 11,
    PREPOSITION = 12,
    CONJUNCTION = 13,
    PARTICLE = 14,
    CONTRACTION = 15,
    NUMBER = 16,
    INTERJECTION = 17,
    INFORMAL = 18,
    FOREIGN = 19,
    NAME = 20,
    MARKUP = 21,
    EDGE = 22,
    CAPITALISED = 23,
    UNIT = 24,
}

impl Classes {
    /// The forms of a verb that can have a subject.
    pub(crate) const FINITE: Self = Self(Self::PRESENT.0 | Self::PAST.0 | Self::AUXILIARY.0);
    pub(crate) const NOUNS: Self = Self(Self::NOUN.0 | Self::PLURAL.0);

    /// Whether the two sets share a class.
    pub(crate) fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    /// The numbers of its classes.
    pub(crate) fn bits(self) -> impl Iterator<Item = u32> {
        let rests = std::iter::successors(Some(self.0), |rest| Some(rest & rest.wrapping_sub(1)));
        rests.take_while(|&rest| rest != 0).map(u32::trailing_zeros)
    }
}

impl BitOr for Classes {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}
