//! Learning the ranker and the case of tokens from annotated text.
//!
//! A sentence's features come from a memory of the other folds only. Otherwise the ranker would
//! learn that it has seen every word before.

use mynah_text::Case;
use mynah_vocab::LanguageModel;
use rayon::prelude::*;

use super::{
    ParallelText,
    align::{Aligner, Step},
    sentences::Pairs,
};
use crate::{
    LanguageModels, Model, Reason,
    classifier::{Classifier, Examples},
    columns::Tagged,
    components::Fluency,
    markup,
    model::CASES,
    piece::{self, Piece, key_of, live_keys},
    punctuation,
    ranker::{Annotated, Gold, Memory, Network, Ranker, Style, Trials},
    reading,
    spelling::{self, Cache, Choices, Evidence, Ranking, Register, Sentence, Speller},
    stage::Stages,
    token_case,
};

const FOLDS: usize = 16;

pub(super) fn learn<L: LanguageModel>(
    model: &mut Model,
    language_models: &LanguageModels<L>,
    tweets: &[Tagged],
    pairs: &[(String, String)],
) -> Option<ParallelText> {
    if tweets.is_empty() && pairs.is_empty() {
        return None;
    }
    let read = |line| reading::read(model, line, |_| false);
    let (sources, targets): (Vec<_>, Vec<_>) =
        pairs.iter().map(|(noisy, standard)| (read(noisy), read(standard))).unzip();
    let keys: Vec<_> = sources
        .iter()
        .zip(&targets)
        .map(|(source, target)| (live_keys(source), live_keys(target)))
        .collect();
    let aligner =
        Aligner::new(&model.habits, keys.iter().map(|(source, target)| (&source[..], &target[..])));
    let annotate = |(pieces, (source, target)): (&Vec<_>, &(Vec<_>, Vec<_>))| {
        from_pair(Vec::clone(pieces), target, &aligner.align(source, target))
    };
    let mut sentences: Vec<_> = sources.par_iter().zip(&keys).map(annotate).collect();
    sentences.extend(tweets.iter().map(|tweet| from_tokens(model, tweet)));

    let folds = Folds::new(model, [&language_models.standard, &language_models.noisy], &sentences);
    let mut trials = Trials::default();
    folds.map(0..sentences.len(), trials_of).into_iter().for_each(|more| trials.append(more));
    let network = Network::train(&trials);

    let respelt = folds.map(0..pairs.len(), |annotated, sentence| {
        [Ranking::Learnt(&network), Ranking::Basic].map(|ranking| {
            let register = Register::of_words(sentence);
            let mut pieces = annotated.pieces.clone();
            piece::apply(
                &mut pieces,
                markup::edits(model, sentence, Stages::default()),
                spelling::edits(sentence, register, ranking, Style::Sentences),
            );
            punctuation::remove_stranded(&mut pieces);
            (pieces, register)
        })
    });
    let targets: Vec<_> = keys.iter().map(|(_, target)| &target[..]).collect();
    let (punctuation, parallel) = (!pairs.is_empty())
        .then(|| {
            Pairs { model, noisy: &language_models.noisy, aligner: &aligner, targets: &targets }
                .learn(respelt)
        })
        .unzip();
    let token_case = learn_case(model, &language_models.cased, tweets, &sentences[pairs.len()..]);
    let memory = Memory::learn(sentences.iter());
    let styles = match (tweets.is_empty(), pairs.is_empty()) {
        (true, _) => [Style::Sentences; 2],
        (_, true) => [Style::Tokens; 2],
        _ => [Style::Tokens, Style::Sentences],
    };
    (model.ranker, model.punctuation, model.token_case) =
        (Some(Ranker { memory, network, styles }), punctuation, token_case);
    parallel
}

fn from_tokens<'a>(model: &Model, tweet: &'a Tagged) -> Annotated<'a> {
    let pieces =
        piece::from_split(model.tokenizer(), tweet.iter().map(|(token, _)| token.as_str()));
    let gold = |at: usize| {
        let form = key_of(&tweet[at].1);
        match tweet.get(at + 1).filter(|(_, next)| next.is_empty()) {
            Some(_) if form.strip_prefix(&*pieces[at].key) == Some(&pieces[at + 1].key) => {
                Gold::Joined
            }
            None if !form.is_empty() => Gold::Form(form.into_owned()),
            _ => Gold::Unknown,
        }
    };
    Annotated { gold: (0..tweet.len()).map(gold).collect(), pieces, style: Style::Tokens }
}

fn from_pair<'a>(pieces: Vec<Piece<'a>>, target: &[&str], steps: &[Step]) -> Annotated<'a> {
    let mut gold = vec![Gold::Unknown; pieces.len()];
    for (from, to) in
        steps.iter().filter(|(from, _)| !from.is_empty() && !pieces[from.start].is_mark())
    {
        gold[from.start] =
            if from.len() == 2 { Gold::Joined } else { Gold::Form(target[to.clone()].join(" ")) };
    }
    // Whether pauses are a habit of these writers tells their lines from others.
    for (piece, gold) in
        pieces.iter().zip(&mut gold).filter(|(piece, _)| piece.text.starts_with(".."))
    {
        *gold = Gold::Form(if target.contains(&&*piece.key) { &piece.key } else { "." }.to_owned());
    }
    Annotated { pieces, gold, style: Style::Sentences }
}

struct Folds<'a, 'p> {
    model: &'a Model,
    language_models: [&'a dyn Fluency; 2],
    sentences: &'a [Annotated<'p>],
    memories: Vec<Memory>,
}

impl<'a, 'p> Folds<'a, 'p> {
    fn new(
        model: &'a Model,
        language_models: [&'a dyn Fluency; 2],
        sentences: &'a [Annotated<'p>],
    ) -> Self {
        let learn = |fold| {
            let others = sentences.iter().enumerate().filter(move |(at, _)| at % FOLDS != fold);
            Memory::learn(others.map(|(_, sentence)| sentence))
        };
        let memories = (0..FOLDS).into_par_iter().map(learn).collect();
        Self { model, language_models, sentences, memories }
    }

    /// Maps these sentences, each read with the memory of the other folds.
    fn map<T: Send>(
        &self,
        range: std::ops::Range<usize>,
        map: impl Fn(&'a Annotated<'p>, &Sentence<'_>) -> T + Sync,
    ) -> Vec<T> {
        let map_fold = |(fold, memory)| {
            let mut caches = [Cache::default(), Cache::default()];
            let map_one = |at: usize| {
                let annotated = &self.sentences[at];
                let (language_models, style) = (self.language_models, annotated.style);
                let evidence = Some(Evidence { memory, language_models, style, screen: None });
                let speller = Speller { evidence, ..Speller::new(self.model) };
                (at, map(annotated, &caches[style as usize].read(&speller, &annotated.pieces)))
            };
            range.clone().filter(|at| at % FOLDS == fold).map(map_one).collect::<Vec<_>>()
        };
        let mut mapped: Vec<_> =
            self.memories.par_iter().enumerate().flat_map_iter(map_fold).collect();
        mapped.sort_by_key(|&(at, _)| at);
        mapped.into_iter().map(|(_, value)| value).collect()
    }
}

/// A word whose right form is not among its candidates teaches nothing: any choice is as wrong.
fn trials_of(annotated: &Annotated<'_>, sentence: &Sentence<'_>) -> Trials {
    let (mut trials, mut choices, register) =
        (Trials::default(), Choices::default(), Register::of_words(sentence));
    for (at, gold) in annotated.gold.iter().enumerate().filter(|(_, gold)| **gold != Gold::Unknown)
    {
        choices.list(sentence, at, register, |_| true);
        let is_right = |&(text, reason): &(&str, Reason)| match gold {
            Gold::Form(form) => text == form && reason != Reason::Join,
            _ => reason == Reason::Join,
        };
        let answer = choices.options.iter().position(is_right);
        let stays = matches!(gold, Gold::Form(form) if *form == annotated.pieces[at].key);
        if !choices.rows.is_empty() && (stays || answer.is_some()) {
            trials.push(&choices.rows, answer);
        }
    }
    trials
}

/// Learns the case of tokens, unless the annotation leaves case alone.
fn learn_case(
    model: &Model,
    cased: &dyn Fluency,
    tweets: &[Tagged],
    sentences: &[Annotated<'_>],
) -> Option<Classifier> {
    let changes_case =
        |(token, form): &(String, String)| token != form && key_of(token) == key_of(form);
    if !tweets.iter().flatten().any(changes_case) {
        return None;
    }
    let mut examples = Examples::default();
    for (tweet, annotated) in tweets.iter().zip(sentences) {
        let mut pieces = annotated.pieces.clone();
        let edits = tweet
            .iter()
            .enumerate()
            .map(|(at, (_, form))| (at, key_of(form).into_owned(), Reason::Learnt));
        piece::respell(&mut pieces, edits.collect());
        token_case::features(model, cased, &pieces, |at, features| {
            if let Some(label) =
                CASES.iter().position(|&case| Case::apply(case, &pieces[at].text) == tweet[at].1)
            {
                examples.push(features, label);
            }
        });
    }
    Some(examples.train(CASES.len()))
}
