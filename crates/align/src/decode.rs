//! From a trained model to the links of one pair.

use fearless_simd::dispatch;
use mynah_vocab::{Link, Placeholder, WordId};

use crate::lattice::{Lattice, LikelyLink, Parameters};
use crate::pieces::{is_long, pieces};
use crate::score::Tally;
use crate::symmetrize::Symmetrizer;
use crate::text::Sentence;
use crate::{Alignment, Decoding, SIDES, SOURCE, TARGET};

#[derive(Clone, Debug, Default)]
pub(crate) struct Decoder {
    /// The input: the pair as each lexicon sees it.
    pub(crate) pair: Vec<[Sentence; 2]>,
    lattice: Lattice,
    likely: Vec<LikelyLink>,
    /// Each predicted word's best score and link so far.
    best: Vec<(f32, Option<Link>)>,
    directed: [Vec<Link>; 2],
    symmetrizer: Symmetrizer,
    links: Vec<Link>,
}

impl Decoder {
    /// The links of the pair.
    pub(crate) fn align(&mut self, model: &Parameters) -> &[Link] {
        self.align_pieces(model, |_, _, _| {});
        &self.links
    }

    /// The same links, with their probabilities and the pair's score.
    pub(crate) fn score(&mut self, model: &Parameters) -> Alignment {
        let (mut tally, mut posteriors) = (Tally::default(), Vec::new());
        self.align_pieces(model, |lattice, start, links| {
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
            Ok(at) if !is_placeholder(self.pair[0][SOURCE].ids[link.source as usize]) => {
                posteriors[at].1.min(1.0)
            }
            _ => 1.0,
        };
        Alignment {
            probabilities: self.links.iter().map(probability).collect(),
            links: self.links.clone(),
            score: tally.score(self.lengths(), model),
        }
    }

    fn lengths(&self) -> [usize; 2] {
        self.pair[0].each_ref().map(|sentence| sentence.ids.len())
    }

    /// `observe` gets the lattice of each piece, with its start and its links.
    fn align_pieces(
        &mut self,
        model: &Parameters,
        mut observe: impl FnMut(&mut Lattice, [usize; 2], &[Link]),
    ) {
        self.links.clear();
        let (lengths, mut pair) = (self.lengths(), std::mem::take(&mut self.pair));
        let mut add = |this: &mut Self, start: [usize; 2]| {
            this.decode(model, model.linking.decoding);
            let ([forward, reverse], earlier) = (&this.directed, this.links.len());
            let links = this.symmetrizer.join(model.linking.symmetrization, forward, reverse);
            let [source, target] = start.map(|start| start as u32);
            this.links.extend(
                links.iter().map(|link| Link::new(link.source + source, link.target + target)),
            );
            observe(&mut this.lattice, start, &this.links[earlier..]);
        };
        if is_long(lengths, model.max_length) {
            self.lattice.sentences.resize_with(pair.len(), Default::default);
            for piece in pieces(&pair[0], &model.lexicons[0], model.max_length, model.simd) {
                for (part, whole) in self.lattice.sentences.iter_mut().zip(&pair) {
                    SIDES
                        .iter()
                        .for_each(|&side| part[side].set(whole[side].units(piece[side].clone())));
                }
                add(self, piece.map(|range| range.start));
            }
        } else if !lengths.contains(&0) {
            std::mem::swap(&mut pair, &mut self.lattice.sentences);
            add(self, [0; 2]);
            std::mem::swap(&mut pair, &mut self.lattice.sentences);
        }
        link_placeholders(pair[0].each_ref().map(|side| &side.ids[..]), &mut self.links);
        self.pair = pair;
    }

    /// Sets each direction's links in the loaded piece.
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

fn is_placeholder(id: u32) -> bool {
    Placeholder::from_id(WordId::new(id)).is_some()
}

/// Links each placeholder to the same one on the other side, in order, and to nothing else.
fn link_placeholders(ids: [&[u32]; 2], links: &mut Vec<Link>) {
    if !ids.into_iter().flatten().any(|&id| is_placeholder(id)) {
        return;
    }
    links.retain(|link| {
        !is_placeholder(ids[SOURCE][link.source as usize])
            && !is_placeholder(ids[TARGET][link.target as usize])
    });
    let [sources, targets] = ids.map(|ids| {
        let mut found =
            Vec::from_iter(ids.iter().copied().zip(0..).filter(|unit| is_placeholder(unit.0)));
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
