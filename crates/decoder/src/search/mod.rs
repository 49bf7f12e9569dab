//! Stack search with recombination (Koehn 2010, section 6.2).
//!
//! Stack `k` holds hypotheses that have translated `k` words. Those that can take the same spans
//! at the same cost form a bundle, and a bundle with a span is an [edge](edges). [`cube_pruning`]
//! chooses the moves along a stack's edges, and the best `pop_limit` become hypotheses.

mod cube_pruning;
mod edges;
mod table;

use mynah_vocab::{Coverage, Request, Span};

use crate::{
    chart::Chart,
    model::{Model, hash_of, mix},
    moves::{Edge, Move},
    options::Options,
    scorer::{Context, Scorers},
};
use table::HashTable;

/// Marks the end of a list.
pub(crate) const NONE: u32 = u32::MAX;

/// A partial translation, with all that recombined into it.
#[derive(Clone, Copy)]
pub(crate) struct Hypothesis {
    pub(crate) coverage: Coverage,
    /// Its best way in, among the arcs.
    pub(crate) best: u32,
    /// The head of the list of its ways in.
    pub(crate) arcs: u32,
    width: u32,
}

/// A way into a hypothesis.
#[derive(Clone, Copy)]
pub(crate) struct Arc {
    pub(crate) from: u32,
    pub(crate) option: u32,
    pub(crate) span: Span,
    /// With the best way into `from`.
    pub(crate) score: f32,
    pub(crate) next: u32,
}

/// A hypothesis as a member of its bundle.
#[derive(Clone, Copy, Default)]
struct Member {
    hypothesis: u32,
    score: f32,
    /// The score with the forecast for leaving its last phrase, by orientation.
    leaving: [f32; 3],
    span: Span,
    width: u32,
}

/// The edges into one stack.
#[derive(Default)]
struct Incoming {
    edges: Vec<Edge>,
    /// By edge, the estimate of its best move; apart, since most edges are read no further.
    best: Vec<f32>,
}

#[derive(Default)]
pub(crate) struct Search {
    /// The first is the empty hypothesis, and the last the goal.
    pub(crate) hypotheses: Vec<Hypothesis>,
    pub(crate) arcs: Vec<Arc>,
    members: Vec<Member>,
    /// A ring, by stack.
    incoming: Vec<Incoming>,
    /// The rows of the grids that reach into the band, and their cells that are in it.
    rows: Vec<cube_pruning::Cell>,
    cells: Vec<cube_pruning::Cell>,
    cell_count: usize,
    moves: Vec<Move>,
    /// How far below the best estimate the last stack's moves reached.
    beam: f32,
    table: HashTable,
    slots: Vec<u32>,
    keys: Vec<i32>,
    bundles: Vec<edges::Bundle>,
}

impl Search {
    /// Searches a filled chart. With `keep_all`, recombined hypotheses stay as arcs.
    pub(crate) fn run(
        &mut self,
        model: &Model,
        request: &Request,
        chart: &Chart,
        options: &Options,
        scorers: &mut Scorers,
        keep_all: bool,
    ) {
        let context = self.context(model, request, options);
        let len = request.words.len();
        self.begin(model, chart);
        scorers.iter_mut().for_each(|scorer| scorer.begin(&context));
        let mut stack = 0..1;
        for done in 1..=len {
            self.add_edges(model, chart, options, stack, done - 1);
            let ring = done % self.incoming.len();
            let mut incoming = std::mem::take(&mut self.incoming[ring]);
            self.score_moves(&context, chart, scorers, &incoming, done == len);
            stack = self.hypotheses.len()..0;
            self.recombine(chart, options, &incoming.edges, done == len, keep_all);
            stack.end = self.hypotheses.len();
            scorers.iter_mut().for_each(|scorer| scorer.commit(&self.slots));
            incoming.edges.clear();
            incoming.best.clear();
            self.incoming[ring] = incoming;
        }
    }

    pub(crate) fn context<'a>(
        &self,
        model: &'a Model,
        request: &'a Request,
        options: &'a Options,
    ) -> Context<'a> {
        Context { model, sentence: options.sentence(model, &request.words), options }
    }

    /// The best score of a hypothesis.
    pub(crate) fn score(&self, hypothesis: u32) -> f32 {
        self.arcs[self.hypotheses[hypothesis as usize].best as usize].score
    }

    fn begin(&mut self, model: &Model, chart: &Chart) {
        self.hypotheses.clear();
        self.hypotheses.push(Hypothesis {
            coverage: Coverage::default(),
            best: 0,
            arcs: NONE,
            width: 0,
        });
        self.arcs.clear();
        self.arcs.push(Arc {
            from: NONE,
            option: NONE,
            span: Span::default(),
            score: 0.0,
            next: NONE,
        });
        self.members.clear();
        let lengths = (0..)
            .zip(chart.cells.iter())
            .filter_map(|(start, cells)| Some(cells.last()?.end - start));
        let ring = (lengths.max().unwrap_or(0) as usize + 1).next_power_of_two();
        if self.incoming.len() < ring {
            self.incoming.resize_with(ring, Incoming::default);
        }
        self.beam = model.weights.iter().map(|weight| weight.abs()).sum::<f32>().max(f32::EPSILON);
    }

    /// Makes a hypothesis of each distinct move, and lists their slots in `slots`.
    fn recombine(
        &mut self,
        chart: &Chart,
        options: &Options,
        edges: &[Edge],
        is_last: bool,
        keep_all: bool,
    ) {
        let first = self.hypotheses.len();
        self.table.clear();
        self.slots.clear();
        for candidate in &self.moves {
            let edge = &edges[candidate.edge as usize];
            let coverage = edge.coverage.with(edge.span);
            let (mut score, mut width) = (candidate.score, 0);
            if let Some(budget) = &chart.budget {
                width = self.hypotheses[candidate.hypothesis as usize].width
                    + options.get(candidate.option).width;
                score += if is_last { budget.price * width as f32 } else { 0.0 };
            }
            let ends = u64::from(coverage.first_gap()) << 32 | u64::from(edge.span.end);
            let place = hash_of([ends, coverage.window(), width.into()]);
            let signature = if is_last { 0 } else { mix(candidate.signature, place) };
            let index = self.table.index_of(signature);

            let arc = self.arcs.len() as u32;
            let mut way_in = Arc {
                from: candidate.hypothesis,
                option: candidate.option,
                span: edge.span,
                score,
                next: NONE,
            };
            let Some(hypothesis) = self.hypotheses.get_mut(first + index) else {
                self.hypotheses.push(Hypothesis { coverage, best: arc, arcs: arc, width });
                self.slots.push(candidate.slot);
                self.arcs.push(way_in);
                continue;
            };
            let is_best = score > self.arcs[hypothesis.best as usize].score;
            if keep_all {
                way_in.next = std::mem::replace(&mut hypothesis.arcs, arc);
                self.arcs.push(way_in);
                hypothesis.best = if is_best { arc } else { hypothesis.best };
            } else if is_best {
                self.arcs[hypothesis.best as usize] = way_in;
            }
        }
    }
}
