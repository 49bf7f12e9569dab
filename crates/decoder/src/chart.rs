//! A sentence's options, by source span.

use std::iter::once;

use mynah_vocab::{Forced, Orientation, Origin, Placeholder, Request, Rows, Span, WordId};

use crate::{
    UnknownWords,
    budget::Budget,
    future::GapTable,
    model::{Model, UNKNOWN_PENALTY},
    options::{Cell, Options, TableLimit},
    scorer::Scorers,
    zones::Zones,
};

#[derive(Default)]
pub(crate) struct Chart {
    /// By start, shortest first. Only a position within a forced span has none.
    pub(crate) cells: Rows<Cell>,
    /// For each position, the first wall after it that is in no zone, or the end of the sentence.
    pub(crate) next_wall: Vec<u32>,
    pub(crate) zones: Zones,
    pub(crate) future: GapTable,
    pub(crate) budget: Option<Budget>,
    table_limit: TableLimit,
}

impl Chart {
    /// Gathers a request's options. False if no translation fits its budget.
    pub(crate) fn fill(
        &mut self,
        model: &Model,
        request: &Request,
        options: &mut Options,
        scorers: &mut Scorers,
    ) -> bool {
        options.begin_sentence(model, scorers);
        self.find_cells(model, request, options, scorers);
        options.prepare(model, scorers, &request.words);
        self.budget = None;
        if let Some(limit) = request.budget {
            self.budget = Budget::impose(model, request, limit, &mut self.cells, options);
            if self.budget.is_none() {
                return false;
            }
            options.prepare(model, scorers, &request.words);
        }
        for cell in self.cells.items_mut() {
            cell.best = [0, 1, 2]
                .map(|orientation| options.ranked(cell.group, orientation)[0].gain + cell.bonus);
        }
        let monotone = |cell: usize| self.cells.items()[cell].best[Orientation::Monotone as usize];
        self.future.fill(&self.cells, model.settings.distortion_limit, monotone);
        self.place_walls(request);
        true
    }

    fn find_cells(
        &mut self,
        model: &Model,
        request: &Request,
        options: &mut Options,
        scorers: &mut Scorers,
    ) {
        let words = &request.words;
        let (forced, is_forced) = usable_forced(request);
        let vocabulary = model.table.source_vocabulary();
        let id = |(word, &is_forced): (&str, &bool)| vocabulary.id(word).filter(|_| !is_forced);
        let ids: Vec<_> =
            words.iter().zip(&is_forced).map(|word| id(word).unwrap_or(WordId::UNKNOWN)).collect();

        let mut spans = Vec::new();
        for start in 0..ids.len() {
            let reach = ids[start..].iter().take(model.table.max_source_len());
            let longest = reach.take_while(|&&id| id != WordId::UNKNOWN).count();
            spans.extend((start + 1..=start + longest).map(|end| Span::from(start..end)));
        }
        let sources: Vec<_> = spans.iter().map(|span| &ids[span.range()]).collect();
        let entries = spans.into_iter().zip(model.table.find_all(&sources));
        let look_up = |(span, entry): (Span, Option<_>)| {
            Some((span, options.look_up(model, scorers, &mut self.table_limit, words, entry?)?))
        };
        let mut found: Vec<_> = entries.filter_map(look_up).collect();

        let mut is_unknown: Vec<_> = is_forced.iter().map(|is_forced| !is_forced).collect();
        found
            .iter()
            .filter(|(span, _)| span.len() == 1)
            .for_each(|(span, _)| is_unknown[span.start as usize] = false);
        let mut is_copied = vec![model.settings.unknown == UnknownWords::Pass; ids.len()];
        request
            .keep
            .iter()
            .filter(|&&at| (at as usize) < ids.len())
            .for_each(|&at| is_copied[at as usize] = true);

        self.zones.fill(request, &forced);
        let is_free =
            |span: Span| is_forced.get(span.range()).is_some_and(|is| !is.contains(&true));
        let mut suggested: Vec<_> = request.suggested.iter().collect();
        suggested.retain(|choice| !choice.span.is_empty() && is_free(choice.span));
        suggested.sort_by_key(|choice| choice.span);
        for choice in suggested.iter().filter(|choice| choice.span.len() == 1) {
            is_unknown[choice.span.start as usize] = false;
        }
        let mut add_given = |choices: &[&Forced]| {
            let targets = choices.iter().map(|choice| (choice.words.iter(), choice.probability));
            let span = choices[0].span;
            (span, options.add_own(model, Origin::Forced, span.len(), targets))
        };
        for given in [forced, suggested] {
            found.extend(given.chunk_by(|a, b| a.span == b.span).map(&mut add_given));
        }
        found.sort_by_key(|&(span, _)| span);

        self.cells.clear();
        let mut found = found.into_iter().peekable();
        for (start, word) in words.iter().enumerate() {
            let own = is_unknown[start].then(|| {
                let has_digit = word.bytes().any(|byte| byte.is_ascii_digit());
                let copy = (is_copied[start] || has_digit || is_placeholder(word)).then_some(word);
                let origin = if copy.is_some() { Origin::Copied } else { Origin::Dropped };
                let group = options.add_own(model, origin, 1, once((copy.into_iter(), 1.0)));
                Cell { end: start as u32 + 1, group, bonus: 0.0, best: [0.0; 3] }
            });
            let others =
                std::iter::from_fn(|| found.next_if(|(span, _)| span.start as usize == start));
            self.cells.push(own.into_iter().chain(others.map(|(span, group)| {
                let unknown =
                    span.range().filter(|&at| is_unknown[at] && !is_placeholder(&words[at]));
                Cell {
                    end: span.end,
                    group,
                    bonus: -UNKNOWN_PENALTY * unknown.count() as f32,
                    best: [0.0; 3],
                }
            })));
        }
    }

    fn place_walls(&mut self, request: &Request) {
        let len = request.words.len();
        self.next_wall.clear();
        self.next_wall.resize(len, len as u32);
        for &wall in request.walls.iter().filter(|&&wall| (1..len).contains(&(wall as usize))) {
            if !self.zones.take_wall(wall) {
                self.next_wall[wall as usize - 1] = wall;
            }
        }
        for at in (1..len).rev() {
            self.next_wall[at - 1] = self.next_wall[at - 1].min(self.next_wall[at]);
        }
    }
}

pub(crate) fn is_placeholder(word: &str) -> bool {
    Placeholder::from_word(word).is_some()
}

/// The forced translations that count, in the order of their spans, and the words that they cover.
fn usable_forced(request: &Request) -> (Vec<&Forced>, Vec<bool>) {
    let mut owners: Vec<Option<Span>> = vec![None; request.words.len()];
    let mut usable = Vec::new();
    for forced in request.forced.iter().filter(|forced| !forced.span.is_empty()) {
        if let Some(owners) = owners.get_mut(forced.span.range())
            && owners.iter().all(|owner| owner.is_none_or(|span| span == forced.span))
        {
            owners.fill(Some(forced.span));
            usable.push(forced);
        }
    }
    usable.sort_by_key(|forced| forced.span);
    (usable, owners.iter().map(Option::is_some).collect())
}
