//! Listing and searching the vocabulary.

use mynah_vocab::{LanguageModel, Vocabulary, WordId};

use crate::Model;

impl Model {
    /// Every word that it knows, with its [id](LanguageModel::id). The markers of a sentence and of
    /// the unknown word are not among them. A KenLM binary that was built without its words has none.
    pub fn words(&self) -> impl Iterator<Item = (WordId, &str)> {
        let words = self.spelled().words().filter(|_| !self.has_hashed_words);
        words.map(|(id, word)| (if self.members.is_some() { self.id(word) } else { id }, word))
    }

    /// Those of [`words`](Self::words) that start with `prefix`, in the order of their bytes. The
    /// first call sorts the vocabulary; later ones take a binary search.
    ///
    /// ```
    /// # use mynah_lm::*;
    /// let model = Model::train(&Corpus::from_lines(["a cat can sit"]), &Options::of_order(2), &|_| {})?;
    /// assert!(model.words_with_prefix("ca").map(|(_, word)| word).eq(["can", "cat"]));
    /// # Ok::<(), TrainError>(())
    /// ```
    pub fn words_with_prefix<'a>(
        &'a self,
        prefix: &str,
    ) -> impl Iterator<Item = (WordId, &'a str)> {
        let spelled = self.spelled();
        let sorted = self.sorted_words.get_or_init(|| {
            let mut words: Vec<_> = spelled.words().filter(|_| !self.has_hashed_words).collect();
            words.sort_unstable_by_key(|&(_, word)| word);
            words.into_iter().map(|(id, _)| id).collect()
        });
        let first = sorted.partition_point(|&id| spelled.word(id) < prefix);
        let words = sorted[first..].iter().map(|&id| spelled.word(id));
        words.take_while(move |word| word.starts_with(prefix)).map(|word| (self.id(word), word))
    }

    /// The word or the name of the class that has this id, unless that is a marker or a hash.
    pub fn word(&self, id: WordId) -> Option<&str> {
        let is_word = (WordId::RESERVED..self.vocabulary.len()).contains(&id.index());
        (is_word && !self.has_hashed_words).then(|| self.vocabulary.word(id))
    }

    fn spelled(&self) -> &Vocabulary {
        self.members.as_ref().map_or(&self.vocabulary, |members| &members.words)
    }
}
