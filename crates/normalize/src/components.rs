//! The trained components that the caller supplies, with their types erased.

use std::any::Any;

use mynah_text::{MixedForms, Recaser};
use mynah_vocab::{LanguageModel, Request, Translation, Translator, WordId, Words};

/// The language models that a trained [`Model`](crate::Model) works with.
#[derive(Clone, Debug)]
pub struct LanguageModels<L> {
    /// Of standard text in lower case.
    pub standard: L,
    /// Of noisy text in lower case.
    pub noisy: L,
    /// Of standard text with its capitals.
    pub cased: L,
}

/// What normalising asks of a language model.
pub(crate) trait Fluency: Send + Sync {
    fn word_id(&self, word: &str) -> WordId;

    /// For each phrase, appends its log10 probability after `before`, and that of `next` after it.
    fn fit(
        &self,
        before: [WordId; 2],
        phrases: &mut dyn Iterator<Item = &[WordId]>,
        next: WordId,
        fits: &mut Vec<[f32; 2]>,
    );

    /// See [`Recaser::choose`].
    fn recase(&self, forms: &MixedForms, words: &mut dyn Iterator<Item = (&str, f32)>) -> Words;
}

impl<L: LanguageModel> Fluency for L {
    fn word_id(&self, word: &str) -> WordId {
        self.id(word)
    }

    fn fit(
        &self,
        before: [WordId; 2],
        phrases: &mut dyn Iterator<Item = &[WordId]>,
        next: WordId,
        fits: &mut Vec<[f32; 2]>,
    ) {
        let start = before.into_iter().fold(self.empty_state(), |state, word| match word {
            WordId::START => self.start_state(),
            _ => self.score(&state, word).1,
        });
        fits.extend(phrases.map(|phrase| {
            let (log10, state) = phrase.iter().fold((0.0, start), |(sum, state), &word| {
                let (log10, state) = self.score(&state, word);
                (sum + log10, state)
            });
            [log10, self.score(&state, next).0]
        }));
    }

    fn recase(&self, forms: &MixedForms, words: &mut dyn Iterator<Item = (&str, f32)>) -> Words {
        Recaser::new(self).with_forms(forms).choose(words)
    }
}

/// A translator's scratch space, whatever its type.
pub(crate) type AnyScratch = Option<Box<dyn Any + Send>>;

/// What normalising asks of a translator.
pub(crate) trait Translate: Send + Sync {
    fn best(&self, request: &Request, scratch: &mut AnyScratch) -> Option<Translation>;
}

impl<T: Translator<Scratch: 'static> + Send> Translate for T {
    fn best(&self, request: &Request, scratch: &mut AnyScratch) -> Option<Translation> {
        scratch.take_if(|scratch| !scratch.is::<T::Scratch>());
        let scratch = scratch.get_or_insert_with(|| Box::new(T::Scratch::default()));
        self.n_best(request, 1, scratch.downcast_mut()?).pop()
    }
}
