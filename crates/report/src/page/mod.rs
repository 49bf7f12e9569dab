//! The HTML page. It has no scripts, and loads nothing.

mod differences;
mod lengths;
mod scores;

use std::fmt::{self, Write};

use crate::{
    Axis, Plot, Report, Series, TestSet,
    escape::{Xml, render},
};

const STYLE: &str = include_str!("style.css");

impl Report {
    /// One self-contained page: for each test set the scores, the output lengths and the sentences
    /// where systems differ most, and then the tuning curves.
    pub fn to_html(&self) -> String {
        render(|out| self.write_page(out))
    }

    fn write_page(&self, out: &mut String) -> fmt::Result {
        let (title, description) = (Xml(&self.title), Xml(&self.description));
        writeln!(
            out,
            "<!DOCTYPE html>\n<html lang='en'><head><meta charset='utf-8'/>\n\
             <meta name='viewport' content='width=device-width, initial-scale=1'/>\n\
             <meta http-equiv='Content-Security-Policy' \
             content=\"default-src 'none'; style-src 'unsafe-inline'\"/>\n\
             <title>{title}</title>\n<style>\n{STYLE}</style></head>\n\
             <body><header><h1>{title}</h1><p>{description}</p><nav>"
        )?;
        for (index, set) in self.test_sets.iter().enumerate() {
            writeln!(out, "<a href='#set-{index}'>{}</a>", Xml(&set.name))?;
        }
        if !self.tuning.is_empty() {
            writeln!(out, "<a href='#tuning'>Tuning</a>")?;
        }
        writeln!(out, "</nav></header><main>")?;
        for (index, set) in self.test_sets.iter().enumerate() {
            writeln!(out, "<section id='set-{index}'><h2>{}</h2>", Xml(&set.name))?;
            self.write_test_set(out, set)?;
            writeln!(out, "</section>")?;
        }
        if !self.tuning.is_empty() {
            self.write_tuning(out)?;
        }
        writeln!(out, "</main></body></html>")
    }

    fn write_test_set(&self, out: &mut String, set: &TestSet) -> fmt::Result {
        scores::write(out, set)?;
        lengths::write(out, set)?;
        differences::write(out, set, self.examples)
    }

    fn write_tuning(&self, out: &mut String) -> fmt::Result {
        let mut plots = Vec::<Plot>::new();
        for curve in &self.tuning {
            let known = plots.iter().position(|plot| plot.title == curve.tuning_set);
            let index = known.unwrap_or_else(|| {
                let (x, y) = (Axis::linear("iteration"), Axis::linear("score on the tuning set"));
                plots.push(Plot { title: curve.tuning_set.clone(), x, y, series: Vec::new() });
                plots.len() - 1
            });
            let points = (1..).map(f64::from).zip(curve.scores.iter().copied());
            plots[index].series.push(Series::new(&curve.system, points));
        }
        writeln!(out, "<section id='tuning'><h2>Tuning</h2>")?;
        for plot in plots {
            writeln!(out, "<div class='card'>{}</div>", plot.to_svg())?;
        }
        writeln!(out, "</section>")
    }
}
