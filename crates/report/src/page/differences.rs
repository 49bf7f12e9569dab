//! The sentences where each system differs most from the baseline, side by side.

use std::{
    collections::HashSet,
    fmt::{self, Write},
};

use crate::{
    Alignment, Output, System, TestSet,
    escape::{Xml, shortened},
};

/// A drawing's row height, and the edges of the band that its links cross.
const ROW: usize = 17;
const LEFT: usize = 176;
const RIGHT: usize = 284;
const MAX_WORD: usize = 22;

pub(super) fn write(out: &mut String, set: &TestSet, examples: usize) -> fmt::Result {
    let Some((baseline, others)) = set.systems.split_first() else { return Ok(()) };
    let others: Vec<_> = others.iter().filter(|system| !system.outputs.is_empty()).collect();
    if others.is_empty() || baseline.outputs.is_empty() || examples == 0 {
        return Ok(());
    }
    writeln!(
        out,
        "<h3>Where systems differ most</h3><p class='note'>Each system beside the first, on the \
         sentences whose scores are furthest apart. Words that only one has are <mark>marked</mark>.</p>"
    )?;
    let score = |system: &System| system.scores.first().map_or(f64::MIN, crate::Score::merit);
    let best = (0..others.len()).max_by(|&a, &b| score(others[a]).total_cmp(&score(others[b])));
    for (index, system) in others.into_iter().enumerate() {
        let gaps = gaps(baseline, system);
        let count = |test: fn(f64) -> bool| gaps.iter().filter(|&&(_, gap)| test(gap)).count();
        writeln!(
            out,
            "<details class='card'{}><summary><b>{}</b><span class='faint'>{} differ: \
             <span class='better'>{} better</span>, <span class='worse'>{} worse</span></span></summary>",
            if best == Some(index) { " open=''" } else { "" },
            Xml(&system.name),
            gaps.len(),
            count(|gap| gap > 0.0),
            count(|gap| gap < 0.0),
        )?;
        for &(sentence, _) in gaps.iter().take(examples) {
            write_sentence(out, set, sentence, [baseline, system])?;
        }
        writeln!(out, "</details>")?;
    }
    Ok(())
}

/// The sentences whose texts differ, with what `system` gains on each, the widest gap first.
fn gaps(baseline: &System, system: &System) -> Vec<(usize, f64)> {
    let pairs = baseline.outputs.iter().zip(&system.outputs).enumerate();
    let differing = pairs.filter(|(_, (old, new))| old.text != new.text);
    let mut gaps: Vec<_> = differing.map(|(at, (old, new))| (at, new.score - old.score)).collect();
    gaps.sort_by(|a, b| b.1.abs().total_cmp(&a.1.abs()));
    gaps
}

fn write_sentence(
    out: &mut String,
    set: &TestSet,
    at: usize,
    systems: [&System; 2],
) -> fmt::Result {
    write!(out, "<article><dl><dt>Line</dt><dd class='faint'>{}</dd>", at + 1)?;
    for (label, texts) in [("Source", &set.sources), ("Reference", &set.references)] {
        if let Some(text) = texts.get(at) {
            write!(out, "<dt>{label}</dt><dd dir='auto'>{}</dd>", Xml(text))?;
        }
    }
    writeln!(out, "</dl><div class='pair'>")?;
    for [system, rival] in [systems, [systems[1], systems[0]]] {
        let (output, other) = (&system.outputs[at], &rival.outputs[at]);
        let class = if output.score > other.score { "better" } else { "faint" };
        let fit = if set.length_limit.is_some_and(|limit| output.length > limit) {
            "worse"
        } else {
            "faint"
        };
        write!(
            out,
            "<div><h4><b>{}</b><span class='{fit}'>length {}</span>\
             <span class='{class}'>score {:.1}</span></h4>",
            Xml(&system.name),
            output.length,
            output.score
        )?;
        write_marked(out, output, other)?;
        write!(out, "<div>")?;
        if let Some(alignment) = &output.alignment {
            write_alignment(out, alignment)?;
        }
        writeln!(out, "</div></div>")?;
    }
    writeln!(out, "</div></article>")
}

/// Writes the text as it is, with the words that `other` lacks marked.
fn write_marked(out: &mut String, output: &Output, other: &Output) -> fmt::Result {
    let shared: HashSet<_> = other.text.split_whitespace().collect();
    write!(out, "<p dir='auto'>")?;
    for piece in output.text.split_inclusive(char::is_whitespace) {
        let (word, space) = piece.split_at(piece.trim_end().len());
        match word.is_empty() || shared.contains(word) {
            true => write!(out, "{}", Xml(piece))?,
            false => write!(out, "<mark>{}</mark>{}", Xml(word), Xml(space))?,
        }
    }
    write!(out, "</p>")
}

/// Draws source and target as columns of words, which needs no measuring of text.
fn write_alignment(out: &mut String, alignment: &Alignment) -> fmt::Result {
    let Alignment { source, target, links } = alignment;
    let (width, height) = (LEFT + RIGHT, source.len().max(target.len()) * ROW);
    let middle = |word: usize| word * ROW + ROW / 2;
    write!(out, "<svg class='links' width='{width}' viewBox='0 0 {width} {height}'><path d='")?;
    let (mut source_linked, mut target_linked) = (HashSet::new(), HashSet::new());
    for link in links {
        let (from, to) = (link.source as usize, link.target as usize);
        if from < source.len() && to < target.len() {
            source_linked.insert(from);
            target_linked.insert(to);
            let (from, to, bend) = (middle(from), middle(to), width / 2);
            write!(out, "M{LEFT} {from}C{bend} {from} {bend} {to} {RIGHT} {to}")?;
        }
    }
    write!(out, "'/>")?;
    let sides =
        [(source, source_linked, LEFT - 6, "end"), (target, target_linked, RIGHT + 6, "start")];
    for (words, linked, x, anchor) in sides {
        write!(out, "<g text-anchor='{anchor}'>")?;
        for (at, word) in words.iter().enumerate() {
            let class = if linked.contains(&at) { "" } else { " class='faint'" };
            let (y, word) = (middle(at) + 4, shortened(word, MAX_WORD));
            write!(out, "<text x='{x}' y='{y}'{class}>{}</text>", Xml(&word))?;
        }
        write!(out, "</g>")?;
    }
    write!(out, "</svg>")
}
