//! From a trained model to the links of one pair.

use std::ops::Range;

use fearless_simd::dispatch;
use mynah_vocab::{Link, Placeholder, WordId};

use crate::lattice::{Lattice, LikelyLink, Parameters};
use crate::score::Tally;
use crate::spelling::Unit;
use crate::symmetrize::Symmetrizer;
use crate::{Alignment, Decoding, SIDES, SOURCE, TARGET};

/// The least window, which leaves room for a quarter of it to be finished in each round.
const MIN_WINDOW: usize = 16;

#[derive(Clone, Debug, Default)]
pub(crate) struct Decoder {
    lattice: Lattice,
    likely: Vec<LikelyLink>,
    /// Each predicted word's best score and link so far.
    best: Vec<(f32, Option<Link>)>,
    directed: [Vec<Link>; 2],
    symmetrizer: Symmetrizer,
    links: Vec<Link>,
}

impl Decoder {
    /// The links of a pair that is given as each lexicon's units.
    pub(crate) fn align(&mut self, model: &Parameters, units: &[[Vec<Unit>; 2]]) -> &[Link] {
        self.align_windows(model, units, |_, _, _| {});
        &self.links
    }

    /// The same links, with their probabilities and the pair's score.
    pub(crate) fn score(&mut self, model: &Parameters, units: &[[Vec<Unit>; 2]]) -> Alignment {
        let (mut tally, mut posteriors) = (Tally::default(), Vec::new());
        self.align_windows(model, units, |lattice, start, links| {
            if model.linking.decoding == Decoding::Viterbi {
                lattice.hmm_posteriors(model);
            }
            tally.add(lattice, model);
            let [forward, reverse] = lattice.directions.each_ref().map(|hmm| &hmm.posteriors);
            posteriors.extend(links.iter().map(|&link| {
                let (i, j) =
                    (link.source as usize - start[SOURCE], link.target as usize - start[TARGET]);
                (link, (forward.values(j)[i] + reverse.values(i)[j]) / 2.0)
            }));
        });
        let probability = |link: &Link| match posteriors.binary_search_by_key(link, |entry| entry.0)
        {
            Ok(at) if !is_placeholder(&units[0][SOURCE][link.source as usize]) => {
                posteriors[at].1.min(1.0)
            }
            _ => 1.0,
        };
        Alignment {
            probabilities: self.links.iter().map(probability).collect(),
            links: self.links.clone(),
            score: tally.score(units[0].each_ref().map(Vec::len), model),
        }
    }

    /// A long pair is aligned through a window that follows the links found so far, in time that is
    /// linear in its length. `observe` gets each window with its start and the links that it adds.
    fn align_windows(
        &mut self,
        model: &Parameters,
        units: &[[Vec<Unit>; 2]],
        mut observe: impl FnMut(&mut Lattice, [usize; 2], &[Link]),
    ) {
        self.links.clear();
        let (lengths, limit) =
            (units[0].each_ref().map(Vec::len), model.max_length.max(MIN_WINDOW));
        let mut start = [0; 2];
        while SIDES.iter().all(|&side| start[side] < lengths[side]) {
            let rest = SIDES.map(|side| lengths[side] - start[side]);
            let longer = rest[SOURCE].max(rest[TARGET]);
            let size = rest.map(|rest| (rest * limit).div_ceil(longer).min(rest));
            self.load(units, SIDES.map(|side| start[side]..start[side] + size[side]));
            self.decode(model, model.linking.decoding);
            let [forward, reverse] = &self.directed;
            let links = self.symmetrizer.join(model.linking.symmetrization, forward, reverse);
            let cut = if longer <= limit { size } else { cut_point(links, size) };
            let settled = links.iter().filter(|link| {
                (link.source as usize) < cut[SOURCE] && (link.target as usize) < cut[TARGET]
            });
            let moved = |link: &Link| {
                Link::new(link.source + start[SOURCE] as u32, link.target + start[TARGET] as u32)
            };
            let earlier = self.links.len();
            self.links.extend(settled.map(moved));
            observe(&mut self.lattice, start, &self.links[earlier..]);
            start = SIDES.map(|side| start[side] + cut[side]);
        }
        link_placeholders(&units[0], &mut self.links);
    }

    fn load(&mut self, units: &[[Vec<Unit>; 2]], window: [Range<usize>; 2]) {
        self.lattice.sentences.resize_with(units.len(), Default::default);
        for (sentences, units) in self.lattice.sentences.iter_mut().zip(units) {
            for side in SIDES {
                sentences[side].set(units[side][window[side].clone()].iter().copied());
            }
        }
    }

    /// Sets each direction's links in the loaded window.
    fn decode(&mut self, model: &Parameters, decoding: Decoding) {
        let lattice = &mut self.lattice;
        self.directed.iter_mut().for_each(Vec::clear);
        match decoding {
            Decoding::Viterbi => {
                lattice.set_emissions(model);
                lattice.set_transitions(model);
                for (side, direction) in lattice.directions.iter_mut().enumerate() {
                    let link = |step, state| {
                        let positions = if side == SOURCE { [state, step] } else { [step, state] };
                        self.directed[side].push(link_at(positions));
                    };
                    dispatch!(model.simd, simd => direction.viterbi(simd, link));
                }
            }
            Decoding::Posterior { threshold } => {
                lattice.hmm_posteriors(model);
                let likely = &mut self.likely;
                dispatch!(model.simd, simd => lattice.likely_links(simd, false, 2.0 * threshold, likely));
                self.pick_best(threshold);
            }
        }
    }

    fn pick_best(&mut self, threshold: f32) {
        for (given, predicted) in [(SOURCE, TARGET), (TARGET, SOURCE)] {
            self.best.clear();
            self.best.resize(self.lattice.lengths()[predicted], (threshold, None));
            for LikelyLink { positions, posteriors } in &self.likely {
                let score = (posteriors[SOURCE] + posteriors[TARGET]) / 2.0;
                let best = &mut self.best[positions[predicted]];
                if score > best.0 {
                    *best = (score, Some(link_at(*positions)));
                }
            }
            self.directed[given].extend(self.best.iter().filter_map(|best| best.1));
        }
    }
}

fn link_at([source, target]: [usize; 2]) -> Link {
    Link::new(source as u32, target as u32)
}

/// Where the next window starts: between two links in a diagonal row, as near to the middle of
/// this window as there are any, or else at the middle.
fn cut_point(links: &[Link], size: [usize; 2]) -> [usize; 2] {
    let in_a_row =
        links.windows(2).filter(|two| two[1] == Link::new(two[0].source + 1, two[0].target + 1));
    in_a_row
        .map(|two| [two[1].source as usize, two[1].target as usize])
        .filter(|cut| {
            SIDES.iter().all(|&side| (size[side] / 4..=size[side] * 3 / 4).contains(&cut[side]))
        })
        .min_by_key(|cut| cut[SOURCE].abs_diff(size[SOURCE] / 2))
        .unwrap_or(size.map(|size| size / 2))
}

fn is_placeholder(unit: &Unit) -> bool {
    Placeholder::from_id(WordId::new(unit.id)).is_some()
}

/// Links each placeholder to the same one on the other side, in order, and to nothing else.
fn link_placeholders(units: &[Vec<Unit>; 2], links: &mut Vec<Link>) {
    if !units.iter().flatten().any(is_placeholder) {
        return;
    }
    links.retain(|link| {
        !is_placeholder(&units[SOURCE][link.source as usize])
            && !is_placeholder(&units[TARGET][link.target as usize])
    });
    let [sources, targets] = units.each_ref().map(|units| {
        let found = units.iter().enumerate().filter(|(_, unit)| is_placeholder(unit));
        let mut found: Vec<_> = found.map(|(position, unit)| (unit.id, position)).collect();
        found.sort_unstable();
        found
    });
    for same in sources.chunk_by(|a, b| a.0 == b.0) {
        let id = same[0].0;
        let partners = targets[targets.partition_point(|target| target.0 < id)..].iter();
        let pairs = same.iter().zip(partners.take_while(|target| target.0 == id));
        links.extend(pairs.map(|(source, target)| link_at([source.1, target.1])));
    }
    links.sort_unstable();
}
