//! The table of results, for reading and for programs.

use std::fmt::{self, Write};

use crate::{
    Report, Score, TestSet,
    escape::{Field, Markdown, render},
};

/// What a significance mark means.
pub(crate) const LEGEND: &str = "± is half the 95% confidence interval. Δ is the difference from \
    the first system, and * marks one with p below 0.05.";

impl Report {
    /// A Markdown table for each test set, with a row for each system.
    pub fn to_markdown(&self) -> String {
        render(|out| {
            self.test_sets.iter().try_for_each(|set| write_markdown(out, set))?;
            writeln!(out, "{}", Markdown(LEGEND))
        })
    }

    /// Tab-separated values with a header, and a row for each test set, system and metric. A name
    /// that a spreadsheet would take for a formula gets a `'` in front.
    pub fn to_tsv(&self) -> String {
        render(|out| {
            writeln!(
                out,
                "test_set\tsystem\tmetric\tscore\tlow\thigh\tp_value\toverlong\tsignature"
            )?;
            self.test_sets.iter().try_for_each(|set| write_tsv(out, set))
        })
    }
}

/// A score, its margin, its gain over the baseline and its p-value, as tables show them.
pub(crate) fn cells(set: &TestSet, score: &Score) -> [String; 4] {
    let star = if score.is_significant() { "*" } else { "" };
    [
        Some(format!("{:.2}", score.value)),
        score.margin().map(|margin| format!("± {margin:.2}")),
        set.gain(score).map(|gain| format!("{gain:+.2}{star}")),
        score.p_value.map(|p_value| format!("{:.3}", p_value.max(0.001))),
    ]
    .map(Option::unwrap_or_default)
}

fn write_markdown(out: &mut String, set: &TestSet) -> fmt::Result {
    let metrics = set.metrics();
    write!(out, "### {}\n\n| System |", Markdown(&set.name))?;
    metrics.iter().try_for_each(|first| write!(out, " {} | Δ | p |", Markdown(&first.metric)))?;
    if let Some(limit) = set.length_limit {
        write!(out, " Over {limit} |")?;
    }
    let columns = 3 * metrics.len() + usize::from(set.length_limit.is_some());
    writeln!(out, "\n|---|{}", "--:|".repeat(columns))?;
    for system in &set.systems {
        write!(out, "| {} |", Markdown(&system.name))?;
        for first in &metrics {
            let score = system.score(&first.metric);
            let [value, margin, gain, p] = score.map(|score| cells(set, score)).unwrap_or_default();
            let bold = if score.is_some_and(|score| set.is_best(score)) { "**" } else { "" };
            let value = format!("{bold}{value}{bold} {margin}");
            write!(out, " {} | {} | {p} |", value.trim_end(), Markdown(&gain))?;
        }
        if set.length_limit.is_some() {
            write!(out, " {} |", or_blank(set.overlong(system)))?;
        }
        writeln!(out)?;
    }
    writeln!(out)
}

fn write_tsv(out: &mut String, set: &TestSet) -> fmt::Result {
    for system in &set.systems {
        for score in &system.scores {
            let names = [&set.name, &system.name, &score.metric];
            names.iter().try_for_each(|name| write!(out, "{}\t", Field(name)))?;
            let (low, high) = score.interval.unzip();
            for number in [Some(score.value), low, high, score.p_value] {
                write!(out, "{}\t", or_blank(number.map(|number| format!("{number:.4}"))))?;
            }
            writeln!(out, "{}\t{}", or_blank(set.overlong(system)), Field(&score.signature))?;
        }
    }
    Ok(())
}

pub(crate) fn or_blank(value: Option<impl ToString>) -> String {
    value.map_or(String::new(), |value| value.to_string())
}
