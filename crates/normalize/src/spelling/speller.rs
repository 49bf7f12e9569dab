//! What a word is analysed with.

use hashbrown::HashMap;

use crate::{
    components::Fluency,
    model::Model,
    ranker::{Memory, Network, Style},
};

/// What a trained ranker draws on.
#[derive(Clone, Copy)]
pub(crate) struct Evidence<'a> {
    pub(crate) memory: &'a Memory,
    /// Of standard and of noisy text.
    pub(crate) language_models: [&'a dyn Fluency; 2],
    pub(crate) style: Style,
    /// Weeds out candidates, once it is trained.
    pub(crate) screen: Option<&'a Network>,
}

#[derive(Clone, Copy)]
pub(crate) struct Speller<'a> {
    pub(crate) model: &'a Model,
    pub(crate) evidence: Option<Evidence<'a>>,
    /// Whether it respells running text, where most guesses are of no use and so need no search.
    pub(crate) is_for_text: bool,
    /// The user's own short forms.
    pub(crate) custom: Option<&'a HashMap<String, String>>,
}

impl<'a> Speller<'a> {
    /// One for tokens, which knows only the rules.
    pub(crate) fn new(model: &'a Model) -> Self {
        Self { model, evidence: None, is_for_text: false, custom: None }
    }
}
