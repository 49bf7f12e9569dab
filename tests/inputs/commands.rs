//! Every command, with every argument that names a file.
//!
//! In a line, a word with an extension of [`kind`](crate::files::kind) is a text that it reads,
//! one of [`MODELS`] is a model, and one that starts with `out` is what it writes.

/// One way to run a command.
pub struct Use {
    pub line: &'static str,
    /// The texts that it reads because another names them.
    pub also_reads: &'static str,
    /// The texts that must have as many lines as another.
    pub parallel: &'static str,
    pub output: Output,
    /// It trains, and so skips empty lines.
    pub trains: bool,
    /// Command lines that show what became of the words in what it wrote.
    pub then: &'static [&'static str],
}

/// What standard output has.
#[derive(Clone, Copy, PartialEq)]
pub enum Output {
    Other,
    /// A line for each pair.
    Lines,
    /// A line for each line of standard input, as that arrives.
    Stream,
    /// The same with `--nbest 1`, where a line has its number and no filler is needed.
    NumberedStream,
}

/// Each model, and what makes it.
pub const MODELS: [(&str, &str); 4] = [
    ("system", "mynah-train --source a.de --target a.en --out system"),
    ("aligner", "mynah-align --source a.f --target a.e --save aligner"),
    ("lm", "mynah-lm build --out lm a.e"),
    ("normalizer", "mynah-normalize train --lang de --lexnorm a.tsv --pos a.tags --out normalizer"),
];

const fn run(line: &'static str) -> Use {
    Use { line, also_reads: "", parallel: "", output: Output::Other, trains: false, then: &[] }
}

const fn stream(line: &'static str) -> Use {
    Use { output: Output::Stream, ..run(line) }
}

const fn train(line: &'static str, parallel: &'static str, then: &'static [&'static str]) -> Use {
    Use { parallel, trains: true, then, ..run(line) }
}

const TRANSLATE: &[&str] = &["mynah-translate --system out < a.de"];
const TRANSLATE_TOKENS: &str = "mynah-translate --system out --tokenized --unknown drop < a.f";
const QUERY: &[&str] = &["mynah-lm query out < a.e"];

pub const USES: &[Use] = &[
    run("mynah-demo --out out"),
    train(
        "mynah-train --source a.de --target a.en --in-domain b.de b.en --lm-text more.en \
         --tune-source dev.de --tune-target dev.en rival.en --out out",
        "a.de a.en b.de b.en dev.de dev.en rival.en",
        TRANSLATE,
    ),
    train(
        "mynah-train --input a.tmx --in-domain b.tabs --tune-input dev.tabs --out out",
        "",
        TRANSLATE,
    ),
    train(
        "mynah-train --tokenized --source a.f --target a.e --lm-text more.e --out out",
        "a.f a.e",
        &[TRANSLATE_TOKENS],
    ),
    train(
        "mynah-train --tokenized --source a.f --target a.e --links a.links --out out",
        "a.f a.e a.links",
        &[TRANSLATE_TOKENS],
    ),
    train(
        "mynah-tune --system system --source dev.de --reference dev.en rival.en --iterations 2 \
         --add-lm a.en --mix-lm b.en --normalizer normalizer --out out",
        "dev.de dev.en rival.en",
        TRANSLATE,
    ),
    train(
        "mynah-tune --system system --tokenized --source dev.f --reference dev.e --iterations 2 \
         --replace-lm rival.e --out out",
        "dev.f dev.e",
        &["mynah-translate --system out --tokenized < a.f"],
    ),
    Use {
        then: &["mynah-translate --system out --tokenized < a.f"],
        ..run("mynah-tune --system system --tokenized --input a.pairs --pop-limit 9 --out out")
    },
    Use { parallel: "a.nbest dev.en", ..run("mynah-tune --nbest a.nbest --reference dev.en") },
    stream("mynah-translate --system system < a.de"),
    stream("mynah-translate --system system --tokenized < a.f"),
    run("mynah-translate --system system --glossary b.tabs --normalizer normalizer < a.de"),
    Use {
        output: Output::NumberedStream,
        ..run("mynah-translate --system system --nbest 1 < a.de")
    },
    Use {
        also_reads: "a.table a.orientations a.arpa",
        then: &[TRANSLATE_TOKENS],
        ..run("mynah-import moses.ini --out out")
    },
    Use {
        output: Output::Lines,
        ..train(
            "mynah-align --source a.f --target a.e --gold gold.links --save out",
            "a.f a.e gold.links",
            &[],
        )
    },
    Use { output: Output::Lines, ..train("mynah-align --input a.pairs --scores out", "", &[]) },
    train("mynah-align --input a.pairs --lexical-table out", "", &[]),
    train("mynah-align --model aligner --train-further --input a.pairs --dictionary out", "", &[]),
    stream("mynah-align --model aligner --input - < a.pairs"),
    Use {
        output: Output::Lines,
        parallel: "a.links b.links gold.links",
        ..run("mynah-align --links a.links b.links --gold gold.links")
    },
    train("mynah-phrases --input a.pairs --links a.links --out out", "a.links", &[]),
    train(
        "mynah-phrases --source a.f --target a.e --links a.links --moses --out out",
        "a.f a.e a.links",
        &[
            "mynah-import exported.ini --out imported",
            "mynah-translate --system imported --tokenized --unknown drop < a.f",
        ],
    ),
    train("mynah-lm build --vocabulary words.e --out out a.e - < b.e", "", QUERY),
    train("mynah-lm build --classes 2 --out out a.e", "", QUERY),
    train("mynah-lm build --out out.arpa a.e", "", &["mynah-lm query out.arpa < a.e"]),
    stream("mynah-lm query lm < a.e"),
    stream("mynah-lm query lm --perplexity < a.e"),
    stream("mynah-lm predict lm < a.e"),
    run("mynah-lm sample lm"),
    run("mynah-lm words lm --prefix h"),
    stream("mynah-lm query a.arpa < a.e"),
    Use { then: QUERY, ..run("mynah-lm convert a.arpa out") },
    run("mynah-lm convert lm out.arpa.gz"),
    Use { then: QUERY, ..run("mynah-lm mix lm a.arpa --held-out dev.e --out out") },
    run("mynah-lm verify lm"),
    // Without --nfc it keeps accents as they are, as sacreBLEU does.
    Use {
        parallel: "a.en b.en rival.en",
        ..run("mynah-bleu --nfc --tokenize none a.en b.en --input rival.en")
    },
    Use {
        output: Output::Lines,
        parallel: "a.e",
        ..run("mynah-bleu --tokenize none --sentence-level --score-only a.e < rival.e")
    },
    stream("mynah-tokenize < a.de"),
    stream("mynah-tokenize --detokenize < a.f"),
    stream("mynah-normalize < a.en"),
    stream("mynah-normalize --model normalizer --short-forms a.tsv < a.de"),
    stream("mynah-normalize --model normalizer --tokens < a.tokens"),
    train(
        "mynah-normalize train --lang xx --pairs a.de a.en --lexnorm a.tsv --standard b.en \
         --noisy b.de --pos a.tags --out out",
        "a.de a.en",
        &["mynah-normalize --model out < a.de"],
    ),
    train(
        "mynah-normalize train --lang xx --input a.pairs --out out",
        "",
        &["mynah-normalize --model out < a.de"],
    ),
    Use {
        also_reads: "a.de a.en b.de b.en more.en dev.de dev.en test.de test.en",
        ..train(
            "mynah-experiment plan.toml --data . --out out",
            "a.de a.en b.de b.en dev.de dev.en test.de test.en",
            &[],
        )
    },
];
