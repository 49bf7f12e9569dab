//! The table of scores, with the first metric's intervals drawn to one scale.

use std::fmt::{self, Write};

use crate::{
    Axis, Score, TestSet,
    axis::Scale,
    escape::Xml,
    table::{LEGEND, cells},
};

const WIDTH: f64 = 260.0;

pub(super) fn write(out: &mut String, set: &TestSet) -> fmt::Result {
    let metrics = set.metrics();
    let Some(drawn) = metrics.first().map(|first| &first.metric) else { return Ok(()) };
    let scores = set.systems.iter().filter_map(|system| system.score(drawn));
    let scale = Axis::default().scale(scores.flat_map(extent), 12.0, WIDTH - 12.0);

    write!(out, "<h3>Scores</h3><div class='card'><table><thead><tr><th>System</th>")?;
    write!(out, "<th class='drawing'>")?;
    write_ruler(out, &scale, WIDTH)?;
    write!(out, "</th>")?;
    for first in &metrics {
        write!(out, "<th class='group'>{}</th><th></th><th>Δ</th><th>p</th>", Xml(&first.metric))?;
    }
    writeln!(out, "</tr></thead><tbody>")?;
    for system in &set.systems {
        write!(out, "<tr><th>{}</th><td class='drawing'>", Xml(&system.name))?;
        if let Some(score) = system.score(drawn) {
            write_interval(out, set, score, &scale)?;
        }
        write!(out, "</td>")?;
        for first in &metrics {
            let score = system.score(&first.metric);
            let [value, margin, gain, p] = score.map(|score| cells(set, score)).unwrap_or_default();
            let best = if score.is_some_and(|score| set.is_best(score)) { " best" } else { "" };
            let verdict = score.map_or("", |score| verdict(set, score));
            write!(
                out,
                "<td class='group{best}'>{value}</td><td class='margin'>{margin}</td>\
                 <td class='{verdict}'>{gain}</td><td class='faint'>{p}</td>"
            )?;
        }
        writeln!(out, "</tr>")?;
    }
    write!(out, "</tbody></table></div><p class='note'>{LEGEND}")?;
    for first in metrics.iter().filter(|first| !first.signature.is_empty()) {
        write!(out, "<br/>{}: <code>{}</code>", Xml(&first.metric), Xml(&first.signature))?;
    }
    writeln!(out, "</p>")
}

/// The labels of a scale, for the head of a column of drawings.
pub(super) fn write_ruler(out: &mut String, scale: &Scale, width: f64) -> fmt::Result {
    write!(out, "<svg class='ruler' width='{width}' height='16'>")?;
    for (at, label) in scale.ticks(width as usize / 55) {
        write!(out, "<text x='{at:.1}' y='12'>{label}</text>")?;
    }
    write!(out, "</svg>")
}

fn write_interval(out: &mut String, set: &TestSet, score: &Score, scale: &Scale) -> fmt::Result {
    let [low, value, high] = extent(score).map(|value| scale.pixel(value));
    let baseline = scale.pixel(score.value - set.gain(score).unwrap_or(0.0));
    if !(low + value + high + baseline).is_finite() {
        return Ok(());
    }
    write!(
        out,
        "<svg class='{}' width='{WIDTH}' height='32'><path class='rule' d='M{baseline:.1} 0v32'/>\
         <path class='interval' d='M{low:.1} 16H{high:.1}'/><circle cx='{value:.1}' cy='16' r='4'/>\
         </svg>",
        verdict(set, score)
    )
}

fn extent(score: &Score) -> [f64; 3] {
    let (low, high) = score.interval.unwrap_or((score.value, score.value));
    [low, score.value, high]
}

/// The class that colours a difference from the baseline.
fn verdict(set: &TestSet, score: &Score) -> &'static str {
    match set.gain(score).filter(|_| score.is_significant()) {
        Some(gain) if (gain > 0.0) != score.lower_is_better => "better",
        Some(_) => "worse",
        None => "faint",
    }
}
