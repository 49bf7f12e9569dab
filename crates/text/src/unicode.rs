//! What Unicode says about a language's capitals and words, from ICU4X.

use std::sync::LazyLock;

use icu_casemap::CaseMapperBorrowed;
use icu_locale_core::{LanguageIdentifier, subtags};
use icu_segmenter::{WordSegmenter, WordSegmenterBorrowed};

use crate::chars::head;

/// No word of the dictionaries is longer.
const MAX_WORD_BYTES: usize = 96;

/// The case mapper, and the language with this code as it takes it.
pub(crate) fn casing(code: [u8; 3]) -> (CaseMapperBorrowed<'static>, LanguageIdentifier) {
    let language = subtags::Language::try_from_raw(code).unwrap_or(subtags::Language::UNKNOWN);
    (CaseMapperBorrowed::new(), language.into())
}

/// The length of the first word of `letters`, which are of a script without spaces.
pub(crate) fn first_word_len(letters: &str) -> usize {
    static SEGMENTER: LazyLock<WordSegmenterBorrowed<'static>> =
        LazyLock::new(|| WordSegmenter::new_dictionary(Default::default()));
    let letters = head(letters, MAX_WORD_BYTES);
    SEGMENTER.segment_str(letters).find(|&end| end > 0).unwrap_or(letters.len())
}
