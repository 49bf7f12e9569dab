//! Small random models, and a search that tries every derivation.

use std::{
    collections::{BTreeMap, BTreeSet},
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash},
};

use mynah_decoder::{Decoder, SearchSettings, UnknownWords};
use mynah_vocab::*;

/// A number from -2 to 0 that depends on `key` alone.
fn noise(key: impl Hash) -> f32 {
    (BuildHasherDefault::<DefaultHasher>::default().hash_one(key) % 2000) as f32 / -1000.0
}

fn vocabulary() -> Vocabulary {
    ["a", "b", "c", "d", "x", "yy", "zzz", "wwww"].into_iter().collect()
}

/// Source phrases with their translations.
#[derive(Clone)]
pub(crate) struct Table(Vocabulary, Vec<(Vec<WordId>, Vec<Vec<WordId>>)>);

impl Table {
    pub(crate) fn random(rng: &mut fastrand::Rng) -> Self {
        let vocabulary = vocabulary();
        let ids: Vec<_> = vocabulary.words().map(|(id, _)| id).collect();
        let mut entries = BTreeMap::new();
        for _ in 0..16 {
            let mut phrase = |ids: &[WordId], longest| -> Vec<_> {
                (0..rng.usize(1..=longest)).map(|_| ids[rng.usize(..4)]).collect()
            };
            let (source, targets) = (phrase(&ids, 2), [phrase(&ids[4..], 3), phrase(&ids[4..], 1)]);
            entries.insert(source, targets[usize::from(targets[0] == targets[1])..].to_vec());
        }
        Self(vocabulary, entries.into_iter().collect())
    }

    /// Translates `a` in 200 ways or so.
    pub(crate) fn of_a_frequent_word(rng: &mut fastrand::Rng) -> Self {
        let vocabulary = vocabulary();
        let ids: Vec<_> = vocabulary.words().map(|(id, _)| id).collect();
        let mut phrase = |_| (0..rng.usize(1..=4)).map(|_| ids[rng.usize(..8)]).collect();
        let targets: BTreeSet<Vec<_>> = (0..300).map(&mut phrase).collect();
        Self(vocabulary, vec![(vec![ids[0]], targets.into_iter().collect())])
    }

    /// The first phrase's translations, from the best by Moses' rule for the table limit down.
    pub(crate) fn ranked(&self, weights: &[f32]) -> Vec<String> {
        let (source, targets) = &self.1[0];
        let alone = |target: &[WordId], number: u8| {
            let (model, mut state) = (Trigrams(vocabulary(), number), [None; 2]);
            let score = |&word| {
                let log10;
                (log10, state) = model.score(&state, word);
                log10 * std::f32::consts::LN_10
            };
            target.iter().map(score).sum::<f32>() * weights[4 + usize::from(number)]
        };
        let score = |target: &Vec<WordId>| {
            let table = weights[2] * noise((source, target)) - weights[0] * target.len() as f32;
            table + alone(target, 0) + alone(target, 1)
        };
        let mut ranked: Vec<_> = targets.iter().map(|target| (score(target), target)).collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        let spell = |target: &[WordId]| target.iter().map(|&id| self.0.word(id)).collect::<Words>();
        ranked.iter().map(|(_, target)| spell(target).to_string()).collect()
    }
}

impl PhraseSource for Table {
    fn source_vocabulary(&self) -> &Vocabulary {
        &self.0
    }
    fn target_vocabulary(&self) -> &Vocabulary {
        &self.0
    }
    fn score_count(&self) -> usize {
        1
    }
    fn max_source_len(&self) -> usize {
        2
    }
    fn find(&self, source: &[WordId]) -> Option<PhraseEntry> {
        self.1.iter().position(|(known, _)| known == source).map(|index| PhraseEntry(index as u64))
    }
    fn read(&self, entry: PhraseEntry, found: &mut Translations) {
        found.clear();
        let (source, targets) = &self.1[entry.0 as usize];
        for target in targets {
            found.pairs.push(PairId::default());
            found.words.push(target.iter().copied());
            found.scores.push(noise((source, target)));
            found.links.push([Link::new(0, 0)]);
        }
    }
}

/// A trigram model whose state forgets some histories, as a back-off model's does.
pub(crate) struct Trigrams(Vocabulary, u8);

impl LanguageModel for Trigrams {
    type State = [Option<WordId>; 2];

    fn id(&self, word: &str) -> WordId {
        self.0.id(word).unwrap_or(WordId::UNKNOWN)
    }
    fn order(&self) -> usize {
        3
    }
    fn start_state(&self) -> Self::State {
        [None, Some(WordId::START)]
    }
    fn empty_state(&self) -> Self::State {
        [None, None]
    }
    fn score(&self, state: &Self::State, word: WordId) -> (f32, Self::State) {
        let kept = state[1].filter(|&last| noise((last, word)) < -1.0);
        (noise((self.1, state, word)), [kept, Some(word)])
    }
}

/// Scores each pair of neighbouring spans, and guesses badly.
struct Joins;

impl Feature for Joins {
    type State = u32;

    fn extend(&self, start: &mut u32, step: &Step<'_>, values: &mut [f32]) {
        values[0] = noise((step.previous, step.span));
        *start = step.span.start;
    }
    fn estimate(&self, phrase: Phrase<'_>, join: Join, values: &mut [f32]) {
        values[0] = noise((phrase.target, format!("{join:?}")));
    }
}

pub(crate) fn decoder(table: &Table, settings: SearchSettings) -> Decoder {
    let decoder = Decoder::new(table.clone())
        .with_language_model("LM0", Trigrams(vocabulary(), 0), 0.5)
        .with_language_model("LM1", Trigrams(vocabulary(), 1), 0.2);
    decoder.with_feature("Joins0", Joins, &[0.4]).unwrap().with_settings(settings).unwrap()
}

/// A phrase with its table score and its fixed penalty.
type Choice = (Span, Vec<String>, f32, f32);

/// The best score of every string that the rules of Moses allow.
pub(crate) fn exhaustive(
    table: &Table,
    settings: SearchSettings,
    weights: &[f32],
    request: &Request,
) -> BTreeMap<String, f32> {
    let choices = choices(table, settings, request);
    let mut best = BTreeMap::new();
    let mut open: Vec<Vec<&Choice>> = vec![Vec::new()];
    while let Some(path) = open.pop() {
        let is_done = |at: u32| path.iter().any(|choice| choice.0.range().contains(&(at as usize)));
        let Some(gap) = (0..request.words.len() as u32).find(|&at| !is_done(at)) else {
            let words: Vec<_> =
                path.iter().flat_map(|choice| choice.1.iter().map(String::as_str)).collect();
            if request.budget.is_none_or(|budget| {
                words.iter().map(|word| (budget.width)(word)).sum::<u32>() <= budget.limit
            }) {
                let known = best.entry(words.join(" ")).or_insert(f32::MIN);
                *known = known.max(score(&path, &words, weights));
            }
            continue;
        };
        let (previous_end, limit) =
            (path.last().map_or(0, |choice| choice.0.end), settings.distortion_limit as u32);
        for choice @ (span, ..) in &choices {
            // A wall belongs to the smallest zone around it, or else to the sentence.
            let crosses = |&wall: &u32| {
                let zones =
                    request.zones.iter().filter(|zone| zone.start < wall && wall < zone.end);
                let zone = zones.min_by_key(|zone| zone.len());
                let is_in = zone.is_none_or(|zone| span.start < zone.end);
                let mut before = zone.map_or(0, |zone| zone.start)..wall.min(span.start);
                is_in && wall < span.end && !before.all(is_done)
            };
            let breaks = |zone: &Span| {
                let is_done_after = |at: u32| is_done(at) || (span.start..span.end).contains(&at);
                let is_inside = span.start < zone.end && zone.start < span.end;
                let words = || zone.start..zone.end;
                !words().all(is_done_after)
                    && if is_inside { span.end > zone.end } else { words().any(is_done) }
            };
            if !(span.start..span.end).any(is_done)
                && span.start.abs_diff(previous_end) <= limit
                && (span.start == gap || span.end - gap <= limit)
                && !request.walls.iter().any(crosses)
                && !request.zones.iter().any(breaks)
            {
                open.push([&path[..], &[choice]].concat());
            }
        }
    }
    best
}

fn choices(table: &Table, settings: SearchSettings, request: &Request) -> Vec<Choice> {
    let owned = |words: &Words| words.iter().map(str::to_owned).collect();
    let given = request.forced.iter().chain(&request.suggested);
    let mut choices: Vec<Choice> =
        given.map(|given| (given.span, owned(&given.words), given.probability.ln(), 0.0)).collect();
    let is_forced = |at| request.forced.iter().any(|forced| forced.span.range().contains(&at));
    let words: Vec<_> = request.words.iter().collect();
    for start in (0..words.len()).filter(|&at| !is_forced(at)) {
        for (source, targets) in &table.1 {
            let span = Span::from(start..start + source.len());
            let spell = |ids: &[WordId]| {
                ids.iter().map(|&id| table.0.word(id).to_owned()).collect::<Vec<_>>()
            };
            if words.get(span.range()).is_some_and(|words| words == spell(source))
                && !span.range().any(is_forced)
            {
                choices.extend(
                    targets
                        .iter()
                        .map(|target| (span, spell(target), noise((source, target)), 0.0)),
                );
            }
        }
        let span = Span::from(start..start + 1);
        if !choices.iter().any(|choice| choice.0 == span) {
            let is_copied = settings.unknown == UnknownWords::Pass
                || request.keep.contains(&span.start)
                || words[start] == "b52";
            choices.push((
                span,
                is_copied.then(|| words[start].to_owned()).into_iter().collect(),
                0.0,
                -100.0,
            ));
        }
    }
    choices
}

fn score(path: &[&Choice], words: &[&str], weights: &[f32]) -> f32 {
    let language_model = |seed| {
        let model = Trigrams(vocabulary(), seed);
        let ids = words.iter().map(|word| model.id(word)).chain([WordId::END]);
        let step = |(sum, state), id| (sum + model.score(&state, id).0, model.score(&state, id).1);
        ids.fold((0.0, model.start_state()), step).0 * std::f32::consts::LN_10
    };
    let spans = || path.iter().map(|choice| choice.0);
    let joins = || std::iter::once(Span::default()).chain(spans()).zip(spans());
    let values = [
        -(words.len() as f32),
        path.len() as f32,
        path.iter().map(|choice| choice.2).sum(),
        -joins().map(|(previous, next)| next.start.abs_diff(previous.end) as f32).sum::<f32>(),
        language_model(0),
        language_model(1),
        joins().map(noise).sum(),
    ];
    let penalties: f32 = path.iter().map(|choice| choice.3).sum();
    penalties + values.iter().zip(weights).map(|(value, weight)| value * weight).sum::<f32>()
}
