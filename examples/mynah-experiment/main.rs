//! Trains, tunes and scores the variants of one TOML file, and writes a table and a report.

mod plan;
mod score;
#[path = "../shared/mod.rs"]
mod shared;
mod steps;
#[path = "../system/mod.rs"]
mod system;

use std::{
    io::{self, Write},
    path::{Path, PathBuf},
    process::ExitCode,
};

use anyhow::{Context, Result};
use clap::Parser;
use mynah_io::{Error, OutputFolder, Steps, TextWriter};
use mynah_report::{Report, TuningCurve};
use plan::Plan;
use shared::{Common, Memory};
use steps::Runner;

fn main() -> ExitCode {
    shared::main(run)
}

/// Trains, tunes and scores the variants of one TOML file, and writes a table and a report.
///
/// Run it again to resume: a step is redone only if its input has changed.
#[derive(Parser)]
#[command(name = "mynah-experiment", version)]
struct Arguments {
    /// The corpora, variants and test sets
    #[arg(value_name = "FILE.toml")]
    plan: PathBuf,
    /// The folder for results.md, results.tsv, report.html, the translations and the steps' work
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Where the plan's relative paths start [default: its own folder]
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
    /// Exchange the source and the target language
    #[arg(long)]
    reverse: bool,
    /// Train on the text as it is, even if it does not look parallel
    #[arg(long)]
    unchecked: bool,
    #[command(flatten)]
    memory: Memory,
    #[command(flatten)]
    common: Common,
}

fn run(
    Arguments { plan: path, out, data, reverse, unchecked, memory, common }: Arguments,
) -> Result<()> {
    let plan = &Plan::read(common, &path, data.as_deref(), reverse)
        .with_context(|| path.display().to_string())?;
    let tests = plan
        .tests
        .iter()
        .map(|corpus| plan.read_set(common, corpus))
        .collect::<Result<Vec<_>>>()?;
    let runner =
        Runner { plan, steps: Steps::open(&out)?, common, memory: memory.bytes(), unchecked };

    let title = format!("{} ({} to {})", plan.title, plan.source_lang, plan.target_lang);
    let mut report = Report { title, description: plan.description.clone(), ..Report::default() };
    let mut systems = Vec::new();
    for variant in &plan.variants {
        let (system, scores) = runner.system(variant)?;
        if let Some(tuning_set) = variant.tune.clone().filter(|_| !systems.contains(&system)) {
            report.tuning.push(TuningCurve { system: variant.name.clone(), tuning_set, scores });
        }
        systems.push(system);
    }
    let mut translations = Vec::new();
    for (name, test) in plan.tests.iter().zip(tests) {
        let translate =
            |(variant, system): (_, &PathBuf)| runner.translate(variant, system, &test.source);
        let outputs =
            plan.variants.iter().zip(&systems).map(translate).collect::<Result<Vec<_>>>()?;
        for (variant, outputs) in plan.variants.iter().zip(&outputs) {
            let file = format!("{}.{}", file_name(&variant.name), file_name(&plan.target_lang));
            let text: String = outputs.iter().flat_map(|output| [&output.text, "\n"]).collect();
            translations.push((out.join("translations").join(file_name(name)), file, text));
        }
        report.test_sets.push(score::score(plan, name, test, &outputs)?);
    }

    for (folder, file, text) in translations {
        let _folder = OutputFolder::create(&folder)?;
        write(&folder.join(file), &text)?.commit()?;
    }
    TextWriter::commit_together([
        write(&out.join("results.md"), &report.to_markdown())?,
        write(&out.join("results.tsv"), &report.to_tsv())?,
        write(&out.join("report.html"), &report.to_html())?,
    ])?;
    Ok(io::stdout().write_all(report.to_markdown().as_bytes())?)
}

/// A name with what a path cannot hold written as `%XX`, so that no two names give the same.
fn file_name(name: &str) -> String {
    let is_special = |c: char| {
        c.is_control() || r#"%/\:*?"<>|"#.contains(c) || name.trim_matches('.').is_empty()
    };
    name.chars()
        .map(|c| if is_special(c) { format!("%{:02X}", u32::from(c)) } else { c.into() })
        .collect()
}

/// The folder is known to be an experiment's, so its results may be replaced.
fn write(path: &Path, text: &str) -> Result<TextWriter> {
    let mut file = TextWriter::create(path, "an experiment's result", |_| true)?;
    file.write_all(text.as_bytes()).map_err(Error::at(path))?;
    Ok(file)
}
