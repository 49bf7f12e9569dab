//! Trains, tunes and scores the variants of one TOML file, and writes a table and a report.

mod plan;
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
use mynah_bleu::{Bleu, Bootstrap, Scorer};
use mynah_io::{Steps, TextWriter};
use mynah_report::{Alignment, Output, Report, Score, System, TestSet, TuningCurve};
use plan::Plan;
use shared::{Common, Memory};
use steps::Runner;
use system::tune::{self, TuningSet};

/// Trains, tunes and scores the variants of one TOML file, and writes a table and a report.
///
/// Run it again to resume: a step is redone only if its input has changed.
#[derive(Parser)]
#[command(name = "mynah-experiment", version)]
struct Arguments {
    /// The corpora, variants and test sets
    #[arg(value_name = "FILE.toml")]
    plan: PathBuf,
    /// The folder for results.md, results.tsv, report.html and the steps' work
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Where the plan's relative paths start [default: its own folder]
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
    /// Exchange the source and the target language
    #[arg(long)]
    reverse: bool,
    #[command(flatten)]
    memory: Memory,
    #[command(flatten)]
    common: Common,
}

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    arguments.common.run(|| run(&arguments))
}

fn run(Arguments { plan: path, out, data, reverse, memory, common }: &Arguments) -> Result<()> {
    let plan = &Plan::read(*common, path, data.as_deref(), *reverse)
        .with_context(|| path.display().to_string())?;
    let read = |corpus: &String| {
        plan.pair(corpus)
            .and_then(|[source, target]| TuningSet::read(*common, source, &[target.into()]))
    };
    let tests = plan.tests.iter().map(read).collect::<Result<Vec<_>>>()?;
    let runner = Runner { plan, steps: Steps::open(out)?, common: *common, memory: memory.bytes() };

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
    for (name, test) in plan.tests.iter().zip(tests) {
        let translate =
            |(variant, system): (_, &PathBuf)| runner.translate(variant, system, &test.source);
        let outputs =
            plan.variants.iter().zip(&systems).map(translate).collect::<Result<Vec<_>>>()?;
        report.test_sets.push(score(plan, name, test, &outputs)?);
    }

    write(&out.join("results.md"), &report.to_markdown())?;
    write(&out.join("results.tsv"), &report.to_tsv())?;
    write(&out.join("report.html"), &report.to_html())?;
    Ok(io::stdout().write_all(report.to_markdown().as_bytes())?)
}

fn score(
    plan: &Plan,
    name: &str,
    mut test: TuningSet,
    outputs: &[Vec<mynah_text::Output>],
) -> Result<TestSet> {
    let texts: Vec<Vec<_>> =
        outputs.iter().map(|system| system.iter().map(|output| &output.text).collect()).collect();
    let (uncased, cased) =
        (tune::bleu(&test.references, false)?, Scorer::new(Bleu::default(), &test.references)?);
    let scores = [
        ("BLEU", uncased.compare(&texts, Bootstrap::default())?),
        ("cased BLEU", cased.compare(&texts, Bootstrap::default())?),
    ];

    let mut systems = Vec::new();
    for (index, variant) in plan.variants.iter().enumerate() {
        let scores = scores.iter().map(|(metric, scores)| Score {
            metric: metric.to_string(),
            value: scores[index].value,
            interval: scores[index].interval.map(|interval| (interval.low, interval.high)),
            p_value: scores[index].p_value,
            signature: scores[index].signature.clone(),
        });
        let sentences =
            outputs[index].iter().zip(&test.source).zip(uncased.sentence_scores(&texts[index])?);
        let outputs = sentences.map(|((output, source), score)| {
            let offsets =
                output.alignments.iter().map(|link| (link.source.start, link.target.start));
            let alignment = Some(Alignment::from_offsets(source, &output.text, offsets));
            Output {
                text: output.text.clone(),
                length: plan.count.of(&output.text),
                score: score.value,
                alignment,
            }
        });
        systems.push(System {
            name: variant.name.clone(),
            scores: scores.collect(),
            outputs: outputs.collect(),
        });
    }
    let references = test.references.swap_remove(0);
    Ok(TestSet {
        name: name.to_owned(),
        sources: test.source,
        references,
        length_limit: plan.max_chars,
        systems,
    })
}

/// The folder is known to be an experiment's, so its results may be replaced.
fn write(path: &Path, text: &str) -> Result<()> {
    let mut file = TextWriter::create(path, "an experiment's result", |_| true)?;
    file.write_all(text.as_bytes())?;
    Ok(file.commit()?)
}
