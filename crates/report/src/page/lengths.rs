//! A histogram of each system's output lengths, against the limit.

use std::{
    collections::BTreeMap,
    fmt::{self, Write},
};

use super::scores::write_ruler;
use crate::{Axis, System, TestSet, escape::Xml, table::or_blank};

const WIDTH: f64 = 480.0;
const HEIGHT: f64 = 36.0;
const BINS: f64 = 60.0;

pub(super) fn write(out: &mut String, set: &TestSet) -> fmt::Result {
    let systems: Vec<_> = set.systems.iter().filter(|system| !system.outputs.is_empty()).collect();
    let Some(longest) = systems.iter().flat_map(|system| lengths(system)).reduce(f64::max) else {
        return Ok(());
    };
    // Bins are counted from the limit, so that none lies across it.
    let limit = set.length_limit.map(|limit| limit as f64);
    let (origin, end) = (limit.unwrap_or(0.0), longest.max(limit.unwrap_or(1.0)));
    let size = (end / BINS).ceil().max(1.0);
    let histograms: Vec<_> = systems.iter().map(|system| histogram(system, origin, size)).collect();
    let tallest = histograms.iter().flat_map(BTreeMap::values).copied().fold(1.0, f64::max);
    let scale = Axis::default().scale([0.0, end].into_iter(), 0.0, WIDTH);

    write!(out, "<h3>Output lengths</h3><div class='card'><table><thead><tr><th>System</th>")?;
    write!(out, "<th class='drawing'>")?;
    write_ruler(out, &scale, WIDTH)?;
    let over = or_blank(limit.map(|limit| format!("Over {limit}")));
    writeln!(out, "</th><th>Mean</th><th>Longest</th><th>{over}</th></tr></thead><tbody>")?;
    for (system, histogram) in systems.iter().zip(histograms) {
        write!(out, "<tr><th>{}</th><td class='drawing'>", Xml(&system.name))?;
        write!(out, "<svg width='{WIDTH}' height='{HEIGHT}'>")?;
        for (bin, count) in histogram {
            let [left, right] = [bin - 1, bin].map(|edge| scale.pixel(origin + edge as f64 * size));
            let height = (count / tallest * (HEIGHT - 6.0)).max(2.0);
            let class = if limit.is_some() && bin > 0 { "worse" } else { "bar" };
            write!(out, "<path class='{class}' d='M{left:.1} {HEIGHT}v-{height:.1}")?;
            write!(out, "H{:.1}V{HEIGHT}'/>", right - 1.0)?;
        }
        if let Some(limit) = limit {
            write!(out, "<path class='rule' d='M{:.1} 0V{HEIGHT}'/>", scale.pixel(limit) - 0.5)?;
        }
        let mean = lengths(system).sum::<f64>() / system.outputs.len() as f64;
        let (longest, overlong) = (lengths(system).fold(0.0, f64::max), set.overlong(system));
        let class = if overlong == Some(0) { "better" } else { "worse" };
        write!(out, "</svg></td><td>{mean:.1}</td><td>{longest}</td>")?;
        writeln!(out, "<td class='{class}'>{}</td></tr>", or_blank(overlong))?;
    }
    writeln!(out, "</tbody></table></div>")
}

fn lengths(system: &System) -> impl Iterator<Item = f64> {
    system.outputs.iter().map(|output| output.length as f64)
}

/// Bin `n` counts the lengths above `origin + (n - 1) * size`, up to `origin + n * size`.
fn histogram(system: &System, origin: f64, size: f64) -> BTreeMap<i32, f64> {
    let mut bins = BTreeMap::new();
    for length in lengths(system) {
        *bins.entry(((length - origin) / size).ceil() as i32).or_default() += 1.0;
    }
    bins
}
