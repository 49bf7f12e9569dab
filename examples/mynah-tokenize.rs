//! Splits raw text into tokens, or joins tokens back into text.

mod shared;

use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;
use mynah_io::Unit;
use mynah_text::{Case, Language, TokenKind, Tokenizer, detokenize};
use mynah_vocab::split_words;
use serde_json::json;

fn main() -> ExitCode {
    shared::main(run)
}

/// Splits raw text into tokens, or joins tokens back into text.
///
/// Reads standard input, and writes one line for each line read.
#[derive(Parser)]
#[command(name = "mynah-tokenize", version)]
struct Arguments {
    /// The language: `de` and `en` have rules of their own, any other gets generic ones
    #[arg(long, short, value_name = "CODE", default_value = "en")]
    lang: String,
    /// Join tokens into text
    #[arg(long, conflicts_with_all = ["lowercase", "keep_contractions", "json"])]
    detokenize: bool,
    /// Write tokens in lower case, except markup
    #[arg(long, conflicts_with = "json")]
    lowercase: bool,
    /// Keep "don't" and "it's" whole
    #[arg(long)]
    keep_contractions: bool,
    /// Write each line as a JSON list of tokens, with their kinds and byte offsets
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    common: shared::Common,
}

fn run(arguments: Arguments) -> Result<()> {
    let language = Language::from_code(&arguments.lang);
    let mut tokenizer = Tokenizer::new(language);
    if arguments.keep_contractions {
        tokenizer = tokenizer.keep_contractions();
    }
    let filler = if arguments.json { "null\n" } else { "\n" };
    arguments.common.stream(Unit::Line, filler, |line, (): &mut (), out| {
        if arguments.detokenize {
            out.push_str(&detokenize(language, split_words(line.text)));
        } else if arguments.json {
            write_json(tokenizer, line.text, out);
        } else {
            write_tokens(tokenizer, line.text, arguments.lowercase.then_some(language), out);
        }
        out.push('\n');
        Ok(())
    })
}

fn write_tokens(tokenizer: Tokenizer, text: &str, lowercase: Option<Language>, out: &mut String) {
    for (index, token) in tokenizer.tokens(text).enumerate() {
        if index > 0 {
            out.push(' ');
        }
        match lowercase.filter(|_| !matches!(token.kind, TokenKind::Markup(_))) {
            Some(language) => Case::Lower.write_in(language, &token.text(), out),
            None => out.push_str(&token.text()),
        }
    }
}

fn write_json(tokenizer: Tokenizer, text: &str, out: &mut String) {
    let tokens = tokenizer.tokens(text).map(|token| {
        let (start, end) = (token.start, token.range().end);
        json!({ "text": token.text(), "kind": token.kind.name(), "start": start, "end": end })
    });
    out.push_str(&serde_json::Value::from_iter(tokens).to_string());
}
