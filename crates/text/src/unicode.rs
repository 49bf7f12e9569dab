//! What Unicode says about a language's capitals and words, from ICU4X.

use std::sync::LazyLock;

use icu_casemap::CaseMapper;
use icu_locale_core::{LanguageIdentifier, subtags};
use icu_segmenter::{WordSegmenter, WordSegmenterBorrowed};

use crate::Case;
use crate::chars::head;

/// No word of the dictionaries is longer.
const MAX_WORD_BYTES: usize = 96;

/// `word` in a case, by the rules of the language with this code.
pub(crate) fn recased<'a>(code: [u8; 3], case: Case, word: &'a str) -> std::borrow::Cow<'a, str> {
    let language = subtags::Language::try_from_raw(code).unwrap_or(subtags::Language::UNKNOWN);
    let (mapper, language) = (CaseMapper::new(), LanguageIdentifier::from(language));
    match case {
        Case::Lower => mapper.lowercase_to_string(word, &language),
        Case::Upper => mapper.uppercase_to_string(word, &language),
        Case::Title => mapper.titlecase_segment_with_only_case_data_to_string(
            word,
            &language,
            Default::default(),
        ),
        Case::Mixed => word.into(),
    }
}

/// The length of the first word of `letters`, which are of a script without spaces.
pub(crate) fn first_word_len(letters: &str) -> usize {
    static SEGMENTER: LazyLock<WordSegmenterBorrowed<'static>> =
        LazyLock::new(|| WordSegmenter::new_dictionary(Default::default()));
    let letters = head(letters, MAX_WORD_BYTES);
    SEGMENTER.segment_str(letters).find(|&end| end > 0).unwrap_or(letters.len())
}
