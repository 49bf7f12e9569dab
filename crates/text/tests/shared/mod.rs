//! A tiny system: model-written parallel text, a word-for-word translator and a bigram model.

#![allow(dead_code, reason = "each test file uses a part of this module")]

use std::collections::HashSet;

use mynah_text::{Input, Language, Output, Pipeline, Preparation, TrainingCorpora, TrainingText};
use mynah_vocab::{
    Corpus, LanguageModel, Link, Origin, Request, Segment, Translation, Translator, Vocabulary,
    WordId, Words, is_reserved,
};

const PAIRS: [(&str, &str); 8] = [
    ("Das Spiel ist super.", "The game is great."),
    ("Ich sage danke für das Tor!", "I say thanks for the goal!"),
    ("Ist der Fußball nicht sehr schön?", "Is the football not very beautiful?"),
    ("Die Mannschaft und der Trainer, ja.", "The team and the coach, yes."),
    ("Die WM ist in New York.", "The World Cup is in New York."),
    ("Das Handy ist ein iPhone.", "The phone is an iPhone."),
    ("Das Jahr ist neu.", "The year is new."),
    ("Los, die NASA sagt es.", "Go on, NASA says the show must go on."),
];

/// Source words and their translations, the best first.
const DICTIONARY: &str = "das=the der=the die=the spiel=game ist=is super=great ich=i sage=say \
    danke=thanks für=for tor=goal fußball=football nicht=not sehr=very schön=beautiful|nice \
    mannschaft=team und=and trainer=coach ja=yes wm=world+cup in=in new=new york=york handy=phone \
    ein=an iphone=iphone jahr=year neu=new nasa=nasa sagt=says .=. ,=, !=! ?=? \"=\" @-@=@-@";

pub(crate) fn corpora(preparation: Preparation) -> TrainingCorpora {
    let mut text = TrainingText::raw(preparation);
    text.add_pairs(PAIRS.into_iter().cycle().take(100 * PAIRS.len()));
    text.finish(&|_| {})
}

pub(crate) fn german_to_english() -> Preparation {
    Preparation::new(Language::German, Language::English)
}

pub(crate) fn pipeline_for(preparation: Preparation) -> Pipeline<Bigrams> {
    let corpora = corpora(preparation);
    Pipeline::new(corpora.model.unwrap(), corpora.cased.as_ref().map(Bigrams::new))
}

pub(crate) fn pipeline() -> Pipeline<Bigrams> {
    pipeline_for(german_to_english())
}

pub(crate) fn translate<'a>(pipeline: &Pipeline<Bigrams>, input: impl Into<Input<'a>>) -> Output {
    pipeline.translate(&Dictionary::default(), input, &mut ())
}

/// Prefers the pairs of words that it has seen.
#[derive(Clone)]
pub(crate) struct Bigrams(Vocabulary, HashSet<(WordId, WordId)>);

impl Bigrams {
    pub(crate) fn new(corpus: &Corpus) -> Self {
        let sentences = corpus.sentences().iter();
        let pairs = sentences.flat_map(|words| words.windows(2).map(|pair| (pair[0], pair[1])));
        Self(corpus.vocabulary().clone(), pairs.collect())
    }
}

impl LanguageModel for Bigrams {
    type State = WordId;

    fn id(&self, word: &str) -> WordId {
        self.0.id(word).unwrap_or(WordId::UNKNOWN)
    }

    fn order(&self) -> usize {
        2
    }

    fn start_state(&self) -> WordId {
        WordId::START
    }

    fn empty_state(&self) -> WordId {
        WordId::UNKNOWN
    }

    fn score(&self, state: &WordId, word: WordId) -> (f32, WordId) {
        (if self.1.contains(&(*state, word)) { -0.5 } else { -2.0 }, word)
    }
}

/// Translates word for word. Under a budget it takes each word's last translation.
#[derive(Default)]
pub(crate) struct Dictionary {
    pub(crate) drops_unknown: bool,
    /// Turns the words between walls and the edges of zones around.
    pub(crate) reverses: bool,
}

impl Dictionary {
    fn entry(word: &str) -> Option<&'static str> {
        DICTIONARY.split(' ').find_map(|entry| entry.strip_prefix(word)?.strip_prefix('='))
    }

    fn translate(&self, request: &Request, is_terse: bool) -> Translation {
        let mut order: Vec<_> = (0..request.words.len()).collect();
        if self.reverses {
            let edges = request.zones.iter().flat_map(|zone| [zone.start, zone.end]);
            let walls: HashSet<_> = edges.chain(request.walls.iter().copied()).collect();
            let zones = order.chunk_by_mut(|_, &next| !walls.contains(&(next as u32)));
            zones.for_each(<[usize]>::reverse);
        }
        let mut translation = Translation::default();
        for at in order {
            let word = &request.words[at];
            let forced = request.forced.iter().rfind(|forced| forced.span.start as usize == at);
            let is_kept = is_reserved(word) || request.keep.contains(&(at as u32));
            let (words, origin) = match (forced, Self::entry(word)) {
                (Some(forced), _) => (forced.words.clone(), Origin::Forced),
                (_, Some(entry)) => {
                    let mut choices = entry.split('|');
                    let choice = if is_terse { choices.next_back() } else { choices.next() };
                    (choice.unwrap().split('+').collect(), Origin::Table)
                }
                _ if self.drops_unknown && !is_kept => (Words::new(), Origin::Dropped),
                _ => ([word].into_iter().collect(), Origin::Copied),
            };
            let target = translation.words.len()..translation.words.len() + words.len();
            translation.words.extend(words.iter());
            translation.links.extend(target.clone().map(|to| Link::new(at as u32, to as u32)));
            translation.segments.push(Segment {
                source: (at..at + 1).into(),
                target: target.into(),
                origin,
            });
        }
        translation
    }
}

impl Translator for Dictionary {
    type Scratch = ();

    fn knows(&self, word: &str) -> bool {
        Self::entry(word).is_some()
    }

    fn n_best(&self, request: &Request, n: usize, (): &mut ()) -> Vec<Translation> {
        let fits = |translation: &Translation| {
            let budget = request.budget;
            budget.is_none_or(|budget| {
                translation.words.iter().map(budget.width).sum::<u32>() <= budget.limit
            })
        };
        [false, true]
            .into_iter()
            .map(|is_terse| self.translate(request, is_terse))
            .filter(fits)
            .take(n)
            .collect()
    }

    fn weights(&self) -> &[f32] {
        &[]
    }

    fn set_weights(&mut self, _: &[f32]) -> Result<(), mynah_vocab::WeightCountError> {
        Ok(())
    }
}
