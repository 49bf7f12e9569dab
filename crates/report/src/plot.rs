//! Line plots as SVG.

use std::fmt::{self, Write};

use crate::{
    Axis,
    axis::Scale,
    escape::{Xml, render, shortened},
};

const COLOURS: [&str; 8] =
    ["#2a6fdb", "#e0662b", "#1f9e74", "#a855c7", "#c9a00c", "#d6456f", "#22a7c4", "#7d8590"];
/// After the colours run out, the lines are broken.
const DASHES: [&str; 4] = ["none", "7 4", "2 4", "10 4 2 4"];

const LEFT: f64 = 76.0;
const RIGHT: f64 = 640.0;
const TOP: f64 = 46.0;
const BOTTOM: f64 = 346.0;
const LEGEND_ROW: f64 = 20.0;
const MAX_NAME: usize = 56;
/// A generous mean width of a character.
const CHARACTER: f64 = 7.2;

/// A line plot.
///
/// ```
/// use mynah_report::{Axis, Plot, Point, Series};
///
/// let runs = [(1.0, -20.4, 100), (3.0, -20.2, 400), (12.0, -20.1, 2000)];
/// let plot = Plot {
///     title: "Model score against time".into(),
///     x: Axis::logarithmic("seconds"),
///     y: Axis::linear("mean model score"),
///     series: vec![Series::new("pop limits", runs.map(Point::from))],
/// };
/// assert!(plot.to_svg().starts_with("<svg"));
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Plot {
    /// The heading.
    pub title: String,
    /// The horizontal axis.
    pub x: Axis,
    /// The vertical axis.
    pub y: Axis,
    /// The lines.
    pub series: Vec<Series>,
}

/// One line of a [`Plot`].
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Series {
    /// Its name in the legend.
    pub name: String,
    /// Its points, in the order in which they are joined. Those that are not finite are left out.
    pub points: Vec<Point>,
}

impl Series {
    /// A line through `(x, y)` or `(x, y, label)` tuples.
    pub fn new(name: impl Into<String>, points: impl IntoIterator<Item: Into<Point>>) -> Self {
        Self { name: name.into(), points: points.into_iter().map(Into::into).collect() }
    }
}

/// A point of a [`Series`].
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Point {
    /// Its place on the horizontal axis.
    pub x: f64,
    /// Its place on the vertical axis.
    pub y: f64,
    /// A few characters to write beside it, or none.
    pub label: String,
}

impl From<(f64, f64)> for Point {
    fn from((x, y): (f64, f64)) -> Self {
        Self { x, y, label: String::new() }
    }
}

impl<L: ToString> From<(f64, f64, L)> for Point {
    fn from((x, y, label): (f64, f64, L)) -> Self {
        Self { x, y, label: label.to_string() }
    }
}

impl Plot {
    /// The plot as an SVG document, which can also stand within HTML.
    pub fn to_svg(&self) -> String {
        render(|out| self.write(out))
    }

    fn write(&self, out: &mut String) -> fmt::Result {
        let points = || self.series.iter().flat_map(|series| self.visible(series));
        let x = self.x.scale(points().map(|point| point.x), LEFT, RIGHT);
        let y = self.y.scale(points().map(|point| point.y), BOTTOM, TOP);
        let longest = self.series.iter().map(|series| series.name.chars().count()).max();
        let width = (RIGHT + 66.0 + longest.unwrap_or(0).min(MAX_NAME) as f64 * CHARACTER).ceil();
        let height = (BOTTOM + 54.0).max(TOP + 16.0 + self.series.len() as f64 * LEGEND_ROW);
        let title = Xml(&self.title);
        writeln!(
            out,
            "<svg xmlns='http://www.w3.org/2000/svg' class='plot' role='img' aria-label='{title}' \
             width='{width}' height='{height}' viewBox='0 0 {width} {height}' fill='#3b434d' \
             font-family='system-ui, sans-serif' font-size='12'>\n\
             <rect class='paper' width='100%' height='100%' fill='#fff'/>\n\
             <text x='{LEFT}' y='26' font-size='15' font-weight='600'>{title}</text>"
        )?;
        self.write_axes(out, &x, &y)?;
        for index in 0..self.series.len() {
            self.write_series(out, index, &x, &y)?;
        }
        writeln!(out, "</svg>")
    }

    fn visible<'a>(&self, series: &'a Series) -> impl Iterator<Item = &'a Point> {
        series.points.iter().filter(|point| self.x.can_show(point.x) && self.y.can_show(point.y))
    }

    fn write_axes(&self, out: &mut String, x: &Scale, y: &Scale) -> fmt::Result {
        let (mut grid, below, beside) = (String::new(), BOTTOM + 18.0, LEFT - 8.0);
        for (at, label) in x.ticks(8) {
            write!(grid, "M{at:.1} {TOP}V{BOTTOM}")?;
            writeln!(out, "<text x='{at:.1}' y='{below}' text-anchor='middle'>{label}</text>")?;
        }
        for (at, label) in y.ticks(6) {
            write!(grid, "M{LEFT} {at:.1}H{RIGHT}")?;
            writeln!(
                out,
                "<text x='{beside}' y='{at:.1}' dy='4' text-anchor='end'>{label}</text>"
            )?;
        }
        let (centre, middle) = ((LEFT + RIGHT) / 2.0, (TOP + BOTTOM) / 2.0);
        let (x_label, y_label) = (Xml(self.x.label()), Xml(self.y.label()));
        writeln!(
            out,
            "<path class='grid' d='{grid}' stroke='#e6e9ed'/>\n\
             <path d='M{LEFT} {TOP}V{BOTTOM}H{RIGHT}' fill='none' stroke='#9aa3ad'/>\n\
             <text x='{centre}' y='{below}' dy='22' text-anchor='middle'>{x_label}</text>\n\
             <text transform='translate(16 {middle}) rotate(-90)' text-anchor='middle'>\
             {y_label}</text>"
        )
    }

    fn write_series(&self, out: &mut String, index: usize, x: &Scale, y: &Scale) -> fmt::Result {
        let series = &self.series[index];
        let colour = COLOURS[index % COLOURS.len()];
        let dashes = DASHES[index / COLOURS.len() % DASHES.len()];
        let (key, row) = (RIGHT + 18.0, TOP + 8.0 + index as f64 * LEGEND_ROW);
        let name = shortened(&series.name, MAX_NAME);
        writeln!(out, "<g class='series'><title>{}</title>", Xml(&series.name))?;
        writeln!(out, "<text x='{key}' y='{row}' dx='32' dy='4'>{}</text>", Xml(&name))?;
        let mut line = format!("M{key} {row}h25");
        for (index, point) in self.visible(series).enumerate() {
            let place = format!("{:.1} {:.1}", x.pixel(point.x), y.pixel(point.y));
            write!(line, "{}{place}", if index == 0 { 'M' } else { 'L' })?;
            write!(out, "<g transform='translate({place})' fill='{colour}'><circle r='3.2'/>")?;
            if !point.label.is_empty() {
                let label = Xml(&point.label);
                write!(out, "<text x='-3' y='-8' font-size='11' text-anchor='end'>{label}</text>")?;
            }
            writeln!(out, "</g>")?;
        }
        writeln!(
            out,
            "<path d='{line}' fill='none' stroke='{colour}' stroke-width='2' \
             stroke-linejoin='round' stroke-dasharray='{dashes}'/></g>"
        )
    }
}
