//! From a path through the search to its words, links and feature values.

use std::ops::Range;

use mynah_vocab::{Link, Origin, Placeholder, Segment, Span, Step, Translation, Words};

use crate::{
    chart::is_placeholder,
    model::UNKNOWN_PENALTY,
    scorer::{Context, Scorers},
    search::{Arc, NONE, Search},
};

/// What an arc adds to every translation that uses it.
struct Piece {
    words: Range<usize>,
    bytes: usize,
    /// With target positions counted from the piece's first word.
    links: Range<usize>,
    origin: Origin,
    is_unknown: bool,
}

/// The entries of an n-best list share most arcs, so each arc is worked out once.
#[derive(Default)]
pub(crate) struct Assembler {
    /// By arc, its place in `pieces`.
    places: Vec<u32>,
    pieces: Vec<Piece>,
    words: Words,
    links: Vec<Link>,
    /// By piece, one for each weight.
    values: Vec<f32>,
}

impl Assembler {
    pub(crate) fn reset(&mut self, search: &Search) {
        self.places.clear();
        self.places.resize(search.arcs.len(), NONE);
        self.pieces.clear();
        self.words.clear();
        self.links.clear();
        self.values.clear();
    }

    pub(crate) fn assemble(
        &mut self,
        context: &Context<'_>,
        scorers: &mut Scorers,
        search: &Search,
        path: &[u32],
    ) -> Translation {
        let (mut words, mut bytes, mut links) = (0, 0, 0);
        for (index, &arc) in path.iter().enumerate() {
            if self.places[arc as usize] == NONE {
                self.places[arc as usize] = self.pieces.len() as u32;
                self.add_piece(
                    context,
                    scorers,
                    search,
                    &search.arcs[arc as usize],
                    index + 1 == path.len(),
                );
            }
            let piece = &self.pieces[self.places[arc as usize] as usize];
            (words, bytes, links) =
                (words + piece.words.len(), bytes + piece.bytes, links + piece.links.len());
        }

        let weights = &context.model.weights;
        let mut translation = Translation {
            words: Words::with_capacity(words, bytes),
            links: Vec::with_capacity(links),
            segments: Vec::with_capacity(path.len()),
            values: vec![0.0; weights.len()],
            score: 0.0,
        };
        let mut score = 0.0;
        for &arc in path {
            let place = self.places[arc as usize] as usize;
            let piece = &self.pieces[place];
            let target =
                Span::from(translation.words.len()..translation.words.len() + piece.words.len());
            translation.words.extend_from(&self.words, piece.words.clone());
            let shifted = |link: &Link| Link::new(link.source, link.target + target.start);
            translation.links.extend(self.links[piece.links.clone()].iter().map(shifted));
            translation.segments.push(Segment {
                source: search.arcs[arc as usize].span,
                target,
                origin: piece.origin,
            });
            let values = &self.values[place * weights.len()..];
            translation.values.iter_mut().zip(values).for_each(|(sum, value)| *sum += value);
            score += if piece.is_unknown { f64::from(UNKNOWN_PENALTY) } else { 0.0 };
        }
        score += weights
            .iter()
            .zip(&translation.values)
            .map(|(&w, &v)| f64::from(w) * f64::from(v))
            .sum::<f64>();
        translation.score = score as f32;
        translation
    }

    fn add_piece(
        &mut self,
        context: &Context<'_>,
        scorers: &mut Scorers,
        search: &Search,
        arc: &Arc,
        is_last: bool,
    ) {
        let Context { model, sentence, options } = *context;
        let from = &search.hypotheses[arc.from as usize];
        let (phrase, span) = (options.phrase(arc.option), arc.span);
        let previous = search.arcs[from.best as usize].span;
        let step = Step { sentence, phrase, span, previous, coverage: from.coverage, is_last };

        let first_value = self.values.len();
        self.values.resize(first_value + model.weights.len(), 0.0);
        let values = &mut self.values[first_value..];
        values[model.table_values.clone()].copy_from_slice(options.table_scores(model, arc.option));
        let built_in = [
            (model.word_penalty, -(phrase.target.len() as f32)),
            (model.phrase_penalty, 1.0),
            (model.distortion, -(span.start.abs_diff(previous.end) as f32)),
        ];
        for (index, value) in built_in {
            index.into_iter().for_each(|index| values[index] = value);
        }
        for (scorer, place) in scorers.with_places() {
            scorer.values(context, (arc.from, arc.option), &step, &mut values[place]);
        }

        let (first_word, first_link) = (self.words.len(), self.links.len());
        self.words.extend(phrase.target.iter().map(|&word| sentence.target_word(word)));
        self.add_links(&step);
        let origin = options.get(arc.option).origin;
        let has_no_entry = matches!(origin, Origin::Copied | Origin::Dropped);
        self.pieces.push(Piece {
            words: first_word..self.words.len(),
            bytes: (first_word..self.words.len()).map(|at| self.words[at].len()).sum(),
            links: first_link..self.links.len(),
            origin,
            is_unknown: has_no_entry && !is_placeholder(&sentence.source[span.start as usize]),
        });
    }

    /// The phrase's own links, except that a placeholder is linked to its source and nothing else.
    fn add_links(&mut self, Step { sentence, phrase, span, .. }: &Step<'_>) {
        let in_source = |at: u32| Placeholder::from_word(&sentence.source[at as usize]);
        let in_target = |at: u32| Placeholder::from_id(phrase.target[at as usize]);
        let is_inside = |link: &&Link| {
            (link.source as usize) < span.len() && (link.target as usize) < phrase.target.len()
        };
        let links = phrase
            .links
            .iter()
            .filter(is_inside)
            .map(|link| Link::new(span.start + link.source, link.target));
        self.links.extend(
            links.filter(|link| in_source(link.source).or(in_target(link.target)).is_none()),
        );

        let mut sources: Vec<_> =
            (span.start..span.end).filter_map(|at| Some((at, in_source(at)?))).collect();
        for target in 0..phrase.target.len() as u32 {
            if let Some(index) =
                sources.iter().position(|&(_, source)| Some(source) == in_target(target))
            {
                self.links.push(Link::new(sources.remove(index).0, target));
            }
        }
    }
}
