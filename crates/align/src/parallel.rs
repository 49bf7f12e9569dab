//! Whether a text is parallel, and which of its pairs are wrong.
//!
//! A [`Judge`] scores the pairs, and sentences that are mismatched on purpose. A pair is suspect if
//! it does no better than nine in ten of those, or than its neighbours. So nine in ten shuffled pairs are suspect, whatever
//! the languages and however little text there is, and few true ones.

use std::{collections::HashSet, ops::Range};

use mynah_vocab::Corpus;
use xxhash_rust::xxh3::xxh3_64;

use crate::error::check_lengths;
use crate::judge::{Judge, Pairing};
use crate::{Error, SOURCE, TARGET};

/// The source words that the first look trains on, and those of a closer one.
const SAMPLE_WORDS: [usize; 2] = [60_000, 1_000_000];
/// The first look takes in this many last pairs, which a slip at any line reaches.
const TAIL: usize = 40;
/// Fewer different sentences show nothing.
const MIN_SENTENCES: usize = 20;
/// The lengths of the pairs that are judged. The entries of a glossary give no evidence.
const LONGER_SIDE: Range<usize> = 3..257;
/// A pair of unknown words scores above this, so a lower score is evidence against a pair.
const WRONG_SCORE: f32 = -0.75;
/// A pair is also suspect if the line before or after its target scores this much higher.
const RIVAL_MARGIN: f32 = 0.5;
/// A smaller share of wrong pairs does no harm, and is mostly free translations.
const HARMLESS_SHARE: f64 = 0.03;
/// The share of suspects among wrong pairs, a little lower for neighbours that are on one topic.
const SUSPECT_IF_WRONG: f64 = 0.85;
/// The fewest pairs in a wrong stretch.
const MIN_STRETCH: usize = 10;
/// The longest slip that is looked for. Mismatched sentences are further apart.
const REACH: isize = 50;

/// Checks that the sentences of `target` translate those of `source`, line by line, and returns
/// the numbers of the pairs that training is better off without, in order. Clean text has none.
///
/// It trains small aligners of its own, and reads only a sample unless that shows a fault. Text of
/// fewer than 20 sentences passes, and so does one with under three words to a line.
///
/// ```
/// use mynah_align::{Corpus, Error, check_parallel};
///
/// let line = |side, n: usize| (0..3 + n % 7).map(|k| format!("{side}{} ", n * k % 31)).collect::<String>();
/// let source = Corpus::from_lines((0..200).map(|n| line("s", n)));
/// let target = Corpus::from_lines((0..200).map(|n| line("t", n)));
/// assert_eq!(check_parallel(&source, &target), Ok(vec![]));
///
/// let slipped = Corpus::from_lines((0..201).filter(|&n| n != 120).map(|n| line("t", n)));
/// let refusal = check_parallel(&source, &slipped);
/// assert!(matches!(refusal, Err(Error::NotParallel { first: 119..=121, slip: Some(-1) })));
/// ```
///
/// # Errors
/// [`Error::NotParallel`], if most pairs are wrong, or a quarter of them in a row, or if the sides
/// slip against each other up to their end or for a hundredth of their length.
pub fn check_parallel(source: &Corpus, target: &Corpus) -> Result<Vec<usize>, Error> {
    check_lengths(source, target)?;
    let text = Text([source, target]);
    let all: Vec<_> = (0..source.len()).filter_map(|line| text.pair(line, 0)).collect();
    let mut different = HashSet::new();
    let is_new = |pair: &&Pairing| different.insert(&source.sentences()[pair[SOURCE]]);
    let sentences = all.iter().filter(is_new).take(10_000).count();
    // A script without spaces has whole clauses for words, which never recur.
    let is_unsegmented = |side: usize| {
        let words: usize = all.iter().map(|pair| text.0[side].sentences()[pair[side]].len()).sum();
        words < LONGER_SIDE.start * all.len()
    };
    if sentences < MIN_SENTENCES || is_unsegmented(SOURCE) || is_unsegmented(TARGET) {
        return Ok(Vec::new());
    }
    let chance = (sentences as f64).sqrt().recip();

    let few = text.sample(&all, SAMPLE_WORDS[0]);
    let mut verdict = text.judge(&few, &few, chance);
    if verdict.stretches.is_empty() && !verdict.is_noisy {
        return Ok(Vec::new());
    }
    if few.len() < all.len() {
        verdict = text.judge(&text.sample(&all, SAMPLE_WORDS[1]), &all, chance);
    }
    for stretch in &verdict.stretches {
        let slip = verdict.slip(text, &all[stretch.clone()]);
        let is_lasting = stretch.end + MIN_STRETCH > all.len()
            || stretch.len() >= (all.len() / 100).max(3 * MIN_STRETCH);
        if let Some(slip) = slip.filter(|_| is_lasting) {
            return Err(text.locate_slip(&all, stretch, slip, chance));
        } else if stretch.len() > all.len() / 4 {
            return Err(not_parallel(&all, stretch, None));
        }
    }
    let mut is_wrong: Vec<_> = verdict
        .scores
        .iter()
        .map(|&score| verdict.is_noisy && is_wrong(score, verdict.bar))
        .collect();
    verdict.stretches.into_iter().for_each(|stretch| is_wrong[stretch].fill(true));
    Ok(all.iter().zip(is_wrong).filter(|pair| pair.1).map(|(pair, _)| pair[SOURCE]).collect())
}

fn is_wrong(score: f32, bar: f32) -> bool {
    score < bar.min(WRONG_SCORE)
}

fn not_parallel(all: &[Pairing], stretch: &Range<usize>, slip: Option<isize>) -> Error {
    // A few pairs pass by chance, so they are no sign that the text starts well.
    let first = if stretch.start < MIN_STRETCH { 0 } else { all[stretch.start][SOURCE] };
    Error::NotParallel { first, slip }
}

#[derive(Clone, Copy)]
struct Text<'a>([&'a Corpus; 2]);

impl<'a> Text<'a> {
    /// A source sentence with the target sentence `shift` lines on, if they can be judged.
    fn pair(self, line: usize, shift: isize) -> Option<Pairing> {
        let other = line.checked_add_signed(shift).filter(|&other| other < self.0[TARGET].len())?;
        let [a, b] =
            [(SOURCE, line), (TARGET, other)].map(|(side, n)| self.0[side].sentences()[n].len());
        (a.min(b) > 0 && LONGER_SIDE.contains(&a.max(b))).then_some([line, other])
    }

    /// Pairs of about this many source words, picked by a hash so that no period in the text counts.
    fn sample(self, pairs: &[Pairing], words: usize) -> Vec<Pairing> {
        let stride = self.0[SOURCE].sentences().items().len().div_ceil(words) as u64;
        let is_picked = |at: usize| {
            at + TAIL >= pairs.len() || xxh3_64(&(at as u64).to_le_bytes()).is_multiple_of(stride)
        };
        (0..pairs.len()).filter(|&at| is_picked(at)).map(|at| pairs[at]).collect()
    }

    /// `chance` is the size of a share's error.
    fn judge(self, training: &[Pairing], pairs: &[Pairing], chance: f64) -> Verdict<'a> {
        let (judge, lines) = (Judge::train(self.0, training), self.0[SOURCE].len());
        // Not from far away: in a text that is sorted by length or by topic, that is too easy.
        let mismatch = |(pair, apart): (&Pairing, usize)| {
            let other = (pair[SOURCE] + 1 + (REACH as usize + apart) % (lines - 1)) % lines;
            self.pair(pair[SOURCE], other as isize - pair[SOURCE] as isize)
        };
        let repeats = (500 / pairs.len()).max(1);
        let starts = spread(pairs, 2000).flat_map(|pair| std::iter::repeat_n(pair, repeats));
        let mismatched: Vec<_> = starts.zip((0..17).cycle()).filter_map(mismatch).collect();
        let mut mismatched = judge.scores(&mismatched);
        mismatched.sort_by(f32::total_cmp);
        let bar = mismatched.get(mismatched.len() * 9 / 10).copied().unwrap_or(f32::MIN);

        let scores = judge.scores(pairs);
        let mut suspects: Vec<_> = scores.iter().map(|&score| score < bar).collect();
        // In a sorted text, neighbours are so alike that a slipped pair can pass.
        for shift in [-1, 1] {
            let beside = |pair: &Pairing| self.pair(pair[SOURCE], shift).unwrap_or(*pair);
            let rivals = judge.scores(&pairs.iter().map(beside).collect::<Vec<_>>());
            for ((is_suspect, score), rival) in suspects.iter_mut().zip(&scores).zip(rivals) {
                *is_suspect |= rival > score + RIVAL_MARGIN;
            }
        }
        let share = |count: usize| count as f64 / scores.len() as f64;
        let suspect_share = share(suspects.iter().filter(|&&is_suspect| is_suspect).count());
        let wrong_share = share(scores.iter().filter(|&&score| is_wrong(score, bar)).count());
        let mut stretches = wrong_stretches(&suspects, suspect_share.clamp(0.05, 0.4));
        let covered = share(stretches.iter().map(Range::len).sum());
        if suspect_share > 0.55 + 1.5 * chance && covered < 0.5 {
            stretches = std::iter::once(0..pairs.len()).collect();
        }
        Verdict { is_noisy: wrong_share > HARMLESS_SHARE + chance, judge, bar, scores, stretches }
    }

    /// A judge that learnt from slipped pairs knows little, so a new one learns from them as mended.
    fn locate_slip(
        self,
        all: &[Pairing],
        stretch: &Range<usize>,
        slip: isize,
        chance: f64,
    ) -> Error {
        let mend = |(at, pair): (usize, &Pairing)| {
            self.pair(pair[SOURCE], if stretch.contains(&at) { slip } else { 0 })
        };
        let mended: Vec<_> = all.iter().enumerate().filter_map(mend).collect();
        let verdict = self.judge(&self.sample(&mended, 4 * SAMPLE_WORDS[0]), all, chance);
        let found =
            verdict.stretches.iter().find(|found| found.end > stretch.start + stretch.len() / 2);
        let stretch = found.unwrap_or(stretch);
        // The sides may slip further later on.
        let start = &all[stretch.start..stretch.end.min(stretch.start + 100)];
        not_parallel(all, stretch, verdict.slip(self, start).or(Some(slip)))
    }
}

/// What a judge makes of some pairs.
struct Verdict<'a> {
    judge: Judge<'a>,
    /// A pair with a lower score is suspect.
    bar: f32,
    scores: Vec<f32>,
    stretches: Vec<Range<usize>>,
    /// Enough pairs are wrong for leaving them out to pay.
    is_noisy: bool,
}

impl Verdict<'_> {
    /// The shift of the target under which many more of `pairs` pass than under other shifts.
    fn slip(&self, text: Text<'_>, pairs: &[Pairing]) -> Option<isize> {
        let probes = spread(pairs, 150);
        let passing = |shift: isize| {
            let shifted: Vec<_> =
                probes.clone().filter_map(|p| text.pair(p[SOURCE], shift)).collect();
            (self.judge.scores(&shifted).iter().filter(|&&score| score >= self.bar).count(), shift)
        };
        let mut counts: Vec<_> =
            (-REACH..=REACH).filter(|&shift| shift != 0).map(passing).collect();
        counts.sort_by_key(|&(count, shift)| (count, -shift.abs()));
        let ((best, shift), usual) = (counts[counts.len() - 1], counts[counts.len() / 2].0);
        let is_clear = (best - usual) as f64 > 1.7 * (probes.count() as f64).sqrt();
        is_clear.then_some(shift)
    }
}

fn spread(pairs: &[Pairing], most: usize) -> impl Iterator<Item = &Pairing> + Clone {
    pairs.iter().step_by(pairs.len().div_ceil(most))
}

/// The runs with far more suspects than their `usual` share: those whose log-likelihood ratio of
/// wrong against right is too high for chance, by Page's cumulative sum.
fn wrong_stretches(suspects: &[bool], usual: f64) -> Vec<Range<usize>> {
    let [if_passing, if_suspect] =
        [(1.0 - SUSPECT_IF_WRONG) / (1.0 - usual), SUSPECT_IF_WRONG / usual].map(f64::ln);
    let least = (suspects.len() as f64).ln() + 5.0;
    let (mut stretches, mut best, mut start) = (Vec::new(), (0.0, 0), 0);
    let mut evidence = 0.0;
    for (at, &is_suspect) in suspects.iter().enumerate() {
        evidence += if is_suspect { if_suspect } else { if_passing };
        if evidence > best.0 {
            best = (evidence, at + 1);
        }
        if evidence <= (best.0 - 2.0 * least).max(0.0) || at + 1 == suspects.len() {
            if best.0 > least && best.1 - start >= MIN_STRETCH {
                stretches.push(start..best.1);
            }
            (evidence, best, start) = (0.0, (0.0, 0), at + 1);
        }
    }
    stretches
}
