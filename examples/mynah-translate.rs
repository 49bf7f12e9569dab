//! Translates standard input, line by line.

mod shared;
mod system;

use std::{num::NonZeroUsize, path::PathBuf, process::ExitCode};

use anyhow::{Result, ensure};
use clap::Parser;
use mynah_decoder::{Scratch, Translator};
use mynah_io::{System, Unit};
use mynah_text::{Count, Fit, Glossary, Input, LengthLimit};
use mynah_vocab::split_words;
use shared::{Common, Verification, tell};
use system::{NormalizerOptions, SearchOptions};

fn main() -> ExitCode {
    shared::main(run)
}

/// Translates standard input, line by line.
#[derive(Parser)]
#[command(name = "mynah-translate", version)]
#[command(override_usage = "mynah-translate [OPTIONS] --system <DIR> < TEXT")]
struct Arguments {
    /// The folder of the system
    #[arg(long, value_name = "DIR")]
    system: PathBuf,
    /// The input is split on spaces already; it is used, and the output written, as it is
    #[arg(long)]
    tokenized: bool,
    #[command(flatten)]
    search: SearchOptions,
    /// Write up to N distinct translations of each line, in Moses' n-best format
    #[arg(long, value_name = "N", conflicts_with_all = ["json", "max_chars"])]
    nbest: Option<NonZeroUsize>,
    /// No translation is longer than this
    #[arg(long, value_name = "N")]
    max_chars: Option<usize>,
    /// How length is counted
    #[arg(long, value_name = "chars|twitter", default_value = "chars", requires = "max_chars")]
    count: Count,
    /// Read tags in the input that force or protect a translation
    #[arg(long)]
    inline_markup: bool,
    /// As --inline-markup, as Moses spells it; with `inclusive` the table's translations compete
    #[arg(long, value_name = "MODE", value_parser = ["exclusive", "inclusive"])]
    xml_input: Option<String>,
    /// Translate the terms in this file, which has lines of `source<TAB>target`, as it says
    #[arg(long, value_name = "FILE")]
    glossary: Option<PathBuf>,
    #[command(flatten)]
    normalizer: NormalizerOptions,
    /// Write one JSON object for each line, with alignments, unknown words and omissions
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    verification: Verification,
    #[command(flatten)]
    common: Common,
}

fn run(arguments: Arguments) -> Result<()> {
    let system =
        arguments.verification.of(System::open_unverified(&arguments.system)?, System::verify)?;
    let (decoder, pipeline) = arguments.normalizer.open(&system, arguments.tokenized)?;
    let search = arguments.search.over(decoder.settings());
    let decoder = decoder.with_settings(search)?;
    let limit = |max| LengthLimit { max, count: arguments.count, fit: Fit::Search };
    let mut pipeline = pipeline.with_limit(arguments.max_chars.map(limit));
    if let Some(path) = &arguments.glossary {
        let glossary = Glossary::read(arguments.common.open(path)?)?;
        ensure!(!glossary.is_empty(), "{} has no term with a translation", path.display());
        pipeline = pipeline.with_glossary(glossary);
    }

    let filler = if arguments.nbest.is_some() {
        ""
    } else if arguments.json {
        "null\n"
    } else {
        "\n"
    };
    let common = arguments.common.or_line_limit(system::MAX_LINE_BYTES);
    common.stream(Unit::Line, filler, |line, scratch: &mut Scratch, out| {
        let input = match arguments.inline_markup || arguments.xml_input.is_some() {
            true => Input::parse(line.text).map_err(|error| line.error(error.to_string()))?,
            false => Input::new(line.text),
        };
        let input = if arguments.xml_input.as_deref() == Some("inclusive") {
            input.inclusive()
        } else {
            input
        };
        if let Some(n) = arguments.nbest {
            let prepared = pipeline.prepare(input, |word| decoder.knows(word));
            for entry in decoder.n_best(prepared.request(), n.get(), scratch) {
                if arguments.tokenized {
                    decoder.write_n_best_entry(out, line.number - 1, entry.words.iter(), &entry);
                } else {
                    let text = pipeline.finish(&prepared, &entry).text;
                    decoder.write_n_best_entry(out, line.number - 1, split_words(&text), &entry);
                }
            }
            return Ok(());
        }
        let output = pipeline.translate(&decoder, input, scratch);
        match arguments.json {
            true => {
                *out += &serde_json::to_string(&output)
                    .map_err(|error| line.error(error.to_string()))?
            }
            false => *out += &output.text,
        }
        if !arguments.json && !output.left_out.is_empty() {
            tell(format_args!("line {}: left out {:?} to fit", line.number, output.left_out));
        }
        out.push('\n');
        Ok(())
    })
}
