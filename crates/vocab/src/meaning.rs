//! What a translation must keep of a word.

/// The part that a word plays in the meaning of its sentence.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum WordClass {
    /// It needs a counterpart in the translation.
    #[default]
    Content,
    /// An article, a preposition or the like, which the other language may do without.
    Function,
    /// A verb that may be a mere auxiliary, and can go only with the word after it.
    Auxiliary,
    /// It reverses what the words around it say.
    Negation,
    /// A mark that may come, go or move.
    Punctuation,
    /// A mark that no word crosses, such as a bracket or a question mark.
    Fence,
}

/// What a phrase pair must conserve of one word. The default is a content word.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Meaning {
    /// Its part in the sentence.
    pub class: WordClass,
    /// A number that it shares with just the words, in either language, that may translate it:
    /// those of the same value, the same unit, or any negation.
    pub concept: Option<u64>,
    /// It can stand for its concept, but has other senses too, as `one` has.
    pub is_ambiguous: bool,
    /// No phrase boundary parts it from the word before it: the `'t` of `won't`.
    pub is_clitic: bool,
}

impl Meaning {
    /// The meaning of a word of this class, without a concept.
    pub fn new(class: WordClass) -> Self {
        Self { class, ..Self::default() }
    }

    /// With the concept of this name.
    #[must_use]
    pub fn with_concept(self, name: &str) -> Self {
        Self { concept: Some(xxhash_rust::xxh3::xxh3_64(name.as_bytes())), ..self }
    }

    /// The meaning of a word with digits. The kind of mark between them does not count, so `2:1`
    /// may become `2-1` and `1500` may become `1,500`, but `1,5` never `15`.
    pub fn of_digits(word: &str) -> Option<Self> {
        let mut value = String::new();
        for group in word.split(|c: char| !c.is_ascii_digit()).filter(|group| !group.is_empty()) {
            value.extend([if value.is_empty() || group.len() == 3 { "" } else { " " }, group]);
        }
        (!value.is_empty()).then(|| Self::default().with_concept(&value))
    }
}
