//! Models over word classes.

mod bigrams;
mod exchange;

use mynah_vocab::{Corpus, OnProgress, Rows, VocabularyBuilder, WordId};

use crate::{Model, Options, TrainError, Trainer, model::Members};

/// One in this many of the words that occur once stands in for the unknown word, which thus
/// comes to be expected where rare words are.
const UNKNOWN_EVERY: usize = 4;

/// The words of a corpus, grouped so that words of one class have similar neighbours.
#[derive(Clone, Debug)]
pub struct Classes {
    members: Members,
    count: usize,
}

impl Classes {
    /// The most classes. Time grows with their number, and memory with its square.
    pub const MAX: usize = crate::error::MAX_CLASSES;
    /// How many the default system has.
    pub const RECOMMENDED: usize = 200;

    /// Finds up to `count` classes by the exchange algorithm (Kneser and Ney, 1993), which moves
    /// each word to the class that makes the corpus likeliest under a class bigram model.
    pub fn cluster(
        corpus: &Corpus,
        count: usize,
        progress: OnProgress<'_>,
    ) -> Result<Self, TrainError> {
        if !(1..=Self::MAX).contains(&count) {
            return Err(TrainError::Classes(count));
        }
        let id = |class: Option<usize>| match class {
            Some(class) => WordId::new((WordId::RESERVED + class) as u32),
            None => WordId::UNKNOWN,
        };
        let mut classes: Vec<_> = exchange::cluster(corpus, count, progress).map(id).collect();
        for boundary in [WordId::START, WordId::END] {
            classes[boundary.index()] = boundary;
        }
        let members = Members { words: corpus.vocabulary().clone(), classes: classes.into() };
        Ok(Self { members, count })
    }

    /// The class of a word, from 0, if the corpus had the word.
    pub fn of(&self, word: &str) -> Option<usize> {
        self.members.class(word).index().checked_sub(WordId::RESERVED)
    }
}

impl Model {
    /// Estimates a model of the classes of a corpus' words. Its
    /// [`id`](mynah_vocab::LanguageModel::id) of a word is the word's class, and its scores are
    /// those of classes. An order of 7 suits a few hundred classes.
    pub fn train_on_classes(
        corpus: &Corpus,
        classes: &Classes,
        options: &Options,
        progress: OnProgress<'_>,
    ) -> Result<Self, TrainError> {
        Trainer::of_classes(corpus, classes, options)?.build(progress)
    }
}

impl Trainer {
    /// A trainer of the model that [`Model::train_on_classes`] gives. Text that is added to it
    /// is taken as names of classes: `class0`, `class1` and so on.
    pub fn of_classes(
        corpus: &Corpus,
        classes: &Classes,
        options: &Options,
    ) -> Result<Self, TrainError> {
        let mut trainer = Self::new(options)?;
        let mut names = VocabularyBuilder::new();
        for class in 0..classes.count {
            names.intern(&format!("class{class}"));
        }
        let mut rare_words = 0;
        let class_in_text = |(&frequency, id)| {
            rare_words += usize::from(frequency == 1);
            match frequency == 1 && rare_words % UNKNOWN_EVERY == 0 {
                true => WordId::UNKNOWN,
                false => classes.members.class(corpus.vocabulary().word(WordId::new(id))),
            }
        };
        let class_of: Vec<_> = corpus.counts().iter().zip(0..).map(class_in_text).collect();
        let sentences = corpus.sentences().iter();
        let sentences: Rows<_> =
            sentences.map(|words| words.iter().map(|word| class_of[word.index()])).collect();
        let names = names.finish();
        trainer.text.add_sentences(&names, &sentences)?;
        trainer.members = Some((names, classes.members.clone()));
        Ok(trainer)
    }
}
