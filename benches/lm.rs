//! Language models beside KenLM. Cases: `build`, `query`, `compact`, `features`, `binaries` and
//! `predict`; on request, `scale` and `huge`, which needs about 60 GB of disk.

#[path = "shared/generated_text.rs"]
mod generated_text;
mod shared;

use std::{
    fs::{self, File},
    hint::black_box,
    io::{BufWriter, Write},
    path::{Path, PathBuf},
};

use mynah_io::{ModelFile, Stored, TextOptions, TextReader};
use mynah_lm::{Model, Predictor, State};
use mynah_vocab::{LanguageModel, Query, WordId, hash::mix, split_words};
use shared::{
    Cost, best_of_three, corpora, measure, ours, peer, row, table, timed, unpack, wanted,
};

/// The tokens of the text when there is no real one.
const SMALL_SIZE: usize = 1_000_000;
/// The tokens on the English side of the German-English corpus.
const FULL_SIZE: usize = 3_700_000;
const HUGE_SIZE: usize = 500_000_000;
/// The most lines that are queried: their n-grams are far more than a cache holds.
const QUERY_LINES: usize = 200_000;
const BATCH: usize = 256;
/// Both sides are timed this often, in turns, and the fastest time of each counts.
const ROUNDS: usize = 3;
/// KenLM's smallest layouts with 8 bits, as arguments of `build_binary`.
const TRIES: [&str; 2] = ["-q 8 -b 8 trie", "-q 8 -b 8 -a 255 trie"];
const COLUMNS: [&str; 6] = ["Run", "Time", "Memory", "File", "N-grams", "Perplexity"];

fn main() {
    let folder = tempfile::tempdir().expect("a scratch folder");
    let bench = Bench(folder.path());
    let cases = ["build", "query", "compact", "features", "binaries", "predict"];
    if cases.iter().any(|case| wanted(case, true)) {
        bench.write_texts();
        bench.run("build text --out model", None);
    }
    if wanted("build", true) {
        bench.beside_kenlm();
    }
    if wanted("compact", true) {
        bench.compact();
    }
    if wanted("features", true) {
        bench.features();
    }
    if wanted("binaries", true) && peer("build_binary").is_some() {
        bench.binaries();
    }
    if wanted("scale", false) {
        table("Generated text, at 1 and 10 times the German-English corpus", &COLUMNS);
        bench.generated(FULL_SIZE, &["16G", "64M"]);
        bench.generated(10 * FULL_SIZE, &["16G", "512M"]);
    }
    if wanted("huge", false) {
        table("Generated text of 500 million tokens", &COLUMNS);
        bench.generated(HUGE_SIZE, &["8G"]);
    }
    // Last, since they hold a model in this process.
    if wanted("predict", true) {
        bench.predictions();
    }
    if wanted("query", true) {
        bench.query_commands();
        bench.queries("model", &["probing"]);
    }
    if wanted("compact", true) {
        bench.queries("compact", &TRIES);
    }
}

/// The scratch folder, in which every command runs.
struct Bench<'a>(&'a Path);

impl Bench<'_> {
    /// Writes `text` to train on, `test` for perplexity, `other` text, and lines to query.
    fn write_texts(&self) {
        if let Some(data) = corpora() {
            let parts = ["de-en", "fr-en"].map(|pair| data.join(pair).join("train.tok.en.gz"));
            unpack(&parts, self.path("text"));
            unpack(&[data.join("de-en/news-test.tok.en.gz")], self.path("test"));
            let tweets = lines(&data.join("tweets/mono.en.gz"));
            self.write_lines("other", tweets.map(|line| line.to_lowercase()));
        } else {
            generated_text::write(&self.path("text"), SMALL_SIZE, 1);
            generated_text::write(&self.path("test"), SMALL_SIZE / 20, 2);
            generated_text::write(&self.path("other"), SMALL_SIZE, 3);
        }
        self.write_lines("seen", lines(&self.path("text")).step_by(3).take(QUERY_LINES));
        self.write_lines("unseen", lines(&self.path("other")).take(QUERY_LINES));
    }

    fn beside_kenlm(&self) {
        table("From text to a binary 5-gram model", &COLUMNS);
        let round = |_| {
            let own = self.run("build text --out model", None).0;
            let estimating = self.kenlm("lmplz -o 5 -S 4G -T .", Some("text"), "model.arpa")?;
            let loading = self.kenlm("build_binary probing model.arpa probing", None, "log")?;
            Some([own, estimating, loading, self.run("convert model.arpa read", None).0])
        };
        let Some(rounds) = (0..ROUNDS).map(round).collect::<Option<Vec<_>>>() else {
            return self.step("`mynah-lm build`", "build text --out model");
        };
        let [own, estimating, loading, converting] = [0, 1, 2, 3].map(|step| {
            let costs = rounds.iter().map(|round| round[step]);
            costs.min_by(|a, b| a.seconds.total_cmp(&b.seconds)).expect("a round")
        });
        self.own_row("`mynah-lm build`", own, "model");
        self.kenlm_row("`lmplz`, then `build_binary`", estimating.then(loading), "probing");
        self.own_row("`mynah-lm convert` of that ARPA", converting, "read");
        self.kenlm_row("`build_binary` alone", loading, "probing");
        println!(
            "\nmynah-lm builds {:.1} times as fast, and reads ARPA {:.1} times as fast, into {:.3} \
             of the bytes.",
            estimating.then(loading).seconds / own.seconds,
            loading.seconds / converting.seconds,
            self.bytes("model") / self.bytes("probing")
        );
    }

    fn compact(&self) {
        table("The compact layout", &COLUMNS);
        self.step("`mynah-lm build --compact`", "build text --compact --out compact");
        self.step(
            "`mynah-lm convert --compact` of the exact model",
            "convert --compact model read",
        );
        assert_eq!(self.checksum("read"), self.checksum("compact"), "either route gives one file");
        self.step("`mynah-lm convert -q 6`", "convert -q 6 model read");
        self.step("`mynah-lm convert -q 4`", "convert -q 4 model read");
        for kind in TRIES {
            let Some(cost) = self.build_binary(kind) else { return };
            self.kenlm_row(&format!("`build_binary {kind}` of ARPA"), cost, &file_of(kind));
        }
    }

    /// Makes KenLM's binary of the model, under the name that [`file_of`] gives.
    fn build_binary(&self, kind: &str) -> Option<Cost> {
        peer("build_binary")?;
        if !self.path("model.arpa").exists() {
            self.run("convert model model.arpa", None);
        }
        let line = format!("build_binary -S 2G -T . {kind} model.arpa {}", file_of(kind));
        self.kenlm(&line, None, "log")
    }

    fn kenlm_row(&self, name: &str, cost: Cost, file: &str) {
        let has_query =
            self.kenlm(&format!("query -v summary {file}"), Some("test"), "log").is_some();
        let perplexity = if has_query { self.logged("including OOVs:") } else { f64::NAN };
        let header = lines(&self.path("model.arpa")).take(6);
        let ngrams: u64 =
            header.filter_map(|line| line.split_once('=')?.1.parse::<u64>().ok()).sum();
        row(name, cost, &[self.size(file), ngrams.to_string(), format!("{perplexity:.3}")]);
    }

    fn features(&self) {
        table("Other ways to a model", &COLUMNS);
        self.step("`build --memory 128M`", "build text --memory 128M --out spilled");
        assert_eq!(self.checksum("spilled"), self.checksum("model"), "spilling changes no byte");
        self.step("`build --order 3`", "build text --order 3 --out varied");
        self.step("`build --order 8`", "build text --order 8 --out varied");
        self.step("`build --prune 0,0,1`", "build text --prune 0,0,1 --out varied");
        self.step("`build --classes 200 --order 7`", "build text --classes 200 -o 7 --out varied");
        self.step("`build` of other text", "build other --out second");
        self.step("`mix` of the two", "mix model second --held-out test --out varied");
        let cost = self.run("convert model export.arpa", None).0;
        row("`convert` to ARPA", cost, &[self.size("export.arpa"), String::new(), String::new()]);
        self.step("`convert` back", "convert export.arpa read");
        let answers = ["query read", "query model"].map(|query| self.run(query, Some("test")).1);
        assert_eq!(answers[0], answers[1], "an export loses nothing");
    }

    fn binaries(&self) {
        table("KenLM's binary files", &["Run", "Time", "Memory", "File", "Perplexity"]);
        for kind in ["probing", "trie", "-q 8 -a 255 trie"] {
            self.build_binary(kind);
            let binary = file_of(kind);
            for (detail, theirs, ours) in [("", "", ""), (", each word", "-v word ", " --words")] {
                if kind != "probing" && !detail.is_empty() {
                    continue;
                }
                let query = format!("query {theirs}-v sentence -v summary {binary}");
                let cost = self.best_of_kenlm(&query, "seen");
                let expected = self.logged("including OOVs:");
                let cells = [self.size(&binary), format!("{expected:.3}")];
                row(&format!("KenLM's `query` of `{kind}`{detail}"), cost, &cells);
                let (cost, log) =
                    best_of_three(|| self.run(&format!("query {binary}{ours}"), Some("seen")));
                let found = log.split(' ').nth(1).expect("a perplexity");
                assert_eq!(found, cells[1], "it scores as in KenLM");
                row("`mynah-lm query` of it", cost, &cells);
            }
            let cost = self.run(&format!("convert {binary} read"), None).0;
            row("`mynah-lm convert` of it", cost, &[self.size("read"), String::new()]);
            let cost = self.run("query read", Some("seen")).0;
            row("`mynah-lm query` of that", cost, &[String::new(), String::new()]);
        }
    }

    fn predictions(&self) {
        table("Next words, after the lines of the test text", &["Run", "Time", "Memory"]);
        row("`mynah-lm predict`", self.run("predict model", Some("test")).0, &[]);
        row(
            "`mynah-lm sample --count 100000`",
            self.run("sample model --count 100000", None).0,
            &[],
        );
        row("`mynah-lm words`", self.run("words model", None).0, &[]);

        let model = Model::open(self.path("model")).expect("the model");
        let (predictor, indexing) = timed(|| Predictor::new(&model));
        // Every context of the test text, with the word that follows it.
        let mut contexts = Vec::new();
        for line in lines(&self.path("test")) {
            let mut state = model.start_state();
            for word in split_words(&line) {
                contexts.push((state, word.to_owned()));
                state = model.score(&state, model.id(word)).1;
            }
        }
        println!("\nThe index takes {indexing:.2} s.");
        table("After each context of the test text, on one thread", &["Call", "Microseconds"]);
        let report = |name: &str, every: usize, call: &mut dyn FnMut(&State, &str) -> usize| {
            let some = contexts.iter().step_by(every);
            let (_, seconds) = timed(|| {
                black_box(some.clone().map(|(state, word)| call(state, word)).sum::<usize>())
            });
            println!("| {name} | {:.2} |", seconds * 1e6 / some.len() as f64);
        };
        for count in [1, 10, 100] {
            let next_words =
                &mut |state: &State, _: &str| predictor.next_words(state).take(count).count();
            report(&format!("the {count} likeliest of `next_words`"), 1, next_words);
        }
        let mut random = fastrand::Rng::with_seed(1);
        report("`sample`", 1, &mut |state, _| predictor.sample(state, || random.f64()).index());
        report("the first of `words_with_prefix`", 1, &mut |_, word| {
            model.words_with_prefix(word).take(1).count()
        });
        let ids: Vec<_> = model.words().map(|(id, _)| id).collect();
        report("`score` of every word, as with KenLM", 500, &mut |state, _| {
            ids.iter().filter(|&&id| model.score(state, id).0 > -1.0).count()
        });
    }

    fn generated(&self, tokens: usize, budgets: &[&str]) {
        generated_text::write(&self.path("large"), tokens, 1);
        generated_text::write(&self.path("test"), SMALL_SIZE / 20, 2);
        let build = |budget| {
            shared::settle();
            let name = format!("{} million tokens, `--memory {budget}`", tokens as f64 / 1e6);
            self.step(&name, &format!("build large --memory {budget} --out varied"));
            self.checksum("varied")
        };
        let checksums: Vec<_> = budgets.iter().map(build).collect();
        assert!(checksums.iter().all(|&sum| sum == checksums[0]), "spilling changes no byte");
    }

    fn query_commands(&self) {
        table("`query` of the binary model, on every core", &["Run", "Time", "Memory"]);
        let own = best_of_three(|| self.run("query model", Some("text"))).0;
        row("`mynah-lm query` of the training text", own, &[]);
        if self.path("probing").exists() || self.build_binary("probing").is_some() {
            row("KenLM's `query`", self.best_of_kenlm("query -v sentence probing", "text"), &[]);
        }
    }

    /// Times `file` beside these kinds of KenLM's binaries.
    fn queries(&self, file: &str, kinds: &[&str]) {
        let (model, opening) = timed(|| Model::open(self.path(file)).expect("the model"));
        let kinds: Vec<_> =
            kinds.iter().filter(|kind| self.path(&file_of(kind)).exists()).collect();
        let theirs: Vec<_> = kinds.iter().map(|kind| format!("KenLM `{kind}`")).collect();
        let ours = ["Word by word", "A sentence", "Sentences", "Batches"];
        table(
            &format!(
                "Millions of queries a second on word ids, on one thread, in {}",
                self.size(file)
            ),
            &["Text"]
                .into_iter()
                .chain(theirs.iter().map(String::as_str))
                .chain(ours)
                .collect::<Vec<_>>(),
        );
        let mut waits = Vec::new();
        for name in ["seen", "unseen"] {
            let mut words = Vec::new();
            for line in lines(&self.path(name)) {
                words.extend(split_words(&line).map(|word| model.id(word)).chain([WordId::END]));
            }
            let (mut rates, mut peers) = ([0f64; 4], vec![0f64; kinds.len()]);
            let expected = word_by_word(&model, &words);
            for _ in 0..ROUNDS {
                for (rate, binary) in peers.iter_mut().zip(kinds.iter().map(|kind| file_of(kind))) {
                    let ids = format!("{name}.{binary}");
                    if !self.path(&ids).exists() {
                        self.kenlm(&format!("kenlm_benchmark -v -m {binary}"), Some(name), &ids);
                    }
                    let line = format!("kenlm_benchmark -q -t 1 -m {binary}");
                    if self.kenlm(&line, Some(&ids), "log").is_some() {
                        *rate = rate.max(self.logged("Queries per second"));
                    }
                }
                let ways = [word_by_word, sentence_by_sentence, all_sentences, batches];
                for (rate, way) in rates.iter_mut().zip(ways) {
                    let (log10, seconds) = timed(|| way(&model, &words));
                    assert!((log10 / expected - 1.0).abs() < 1e-9, "every way gives the same sum");
                    *rate = rate.max(words.len() as f64 / seconds);
                }
            }
            let cell = |rate: f64| match peers.iter().copied().fold(0.0, f64::max) {
                0.0 => format!("{:.1}", rate / 1e6),
                fastest => format!("{:.1} ({:.2}x)", rate / 1e6, rate / fastest),
            };
            let cells =
                peers.iter().map(|rate| format!("{:.1}", rate / 1e6)).chain(rates.map(cell));
            println!("| {name} in training | {} |", cells.collect::<Vec<_>>().join(" | "));
            waits.push(format!("{:.0} ns if {name}", 1e9 / rates[0]));
        }
        println!(
            "\nOne read at random in the file waits {:.0} ns, and a word takes {}. The model opens \
             in {:.1} ms.",
            latency(&self.path(file)) * 1e9,
            waits.join(", "),
            opening * 1e3
        );
    }

    /// Runs our command, whose last argument is the model that it writes, and prints a row.
    fn step(&self, name: &str, arguments: &str) {
        let out = arguments.rsplit(' ').next().expect("a model");
        self.own_row(name, self.run(arguments, None).0, out);
    }

    fn own_row(&self, name: &str, cost: Cost, file: &str) {
        let ngrams: u64 =
            Model::open_unverified(self.path(file)).expect("the model").counts().iter().sum();
        let (_, log) = self.run(&format!("query {file}"), Some("test"));
        let perplexity = log.split(' ').nth(1).expect("a perplexity").to_owned();
        row(name, cost, &[self.size(file), ngrams.to_string(), perplexity]);
    }

    fn run(&self, arguments: &str, input: Option<&str>) -> (Cost, String) {
        let (mut command, input) = (ours("mynah-lm"), input.map(|name| self.path(name)));
        measure(command.current_dir(self.0).args(arguments.split(' ')), input.as_deref(), None)
    }

    /// Runs one of KenLM's programs, if it is on the path.
    fn kenlm(&self, line: &str, input: Option<&str>, output: &str) -> Option<Cost> {
        let (program, arguments) = line.split_once(' ')?;
        peer("build_binary")?;
        let (mut command, input) = (peer(program)?, input.map(|name| self.path(name)));
        command.current_dir(self.0).args(arguments.split(' '));
        Some(measure(&mut command, input.as_deref(), Some(&self.path(output))).0)
    }

    fn best_of_kenlm(&self, line: &str, input: &str) -> Cost {
        best_of_three(|| (self.kenlm(line, Some(input), "log").expect("KenLM"), ())).0
    }

    /// The number that ends the line of `log` that has `label`.
    fn logged(&self, label: &str) -> f64 {
        let line = lines(&self.path("log")).find(|line| line.contains(label)).expect(label);
        split_words(&line).last().and_then(|number| number.parse().ok()).expect(label)
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.join(name)
    }

    fn bytes(&self, name: &str) -> f64 {
        fs::metadata(self.path(name)).expect(name).len() as f64
    }

    fn size(&self, name: &str) -> String {
        format!("{:.0} MB", self.bytes(name) / 1e6)
    }

    fn checksum(&self, name: &str) -> u64 {
        ModelFile::open(self.path(name)).expect(name).checksum()
    }

    fn write_lines(&self, name: &str, mut lines: impl Iterator<Item = String>) {
        let mut file = BufWriter::new(File::create(self.path(name)).expect("a scratch file"));
        let written = lines.try_for_each(|line| writeln!(file, "{line}"));
        written.and_then(|()| file.flush()).expect("room for the text");
    }
}

fn file_of(kind: &str) -> String {
    kind.replace([' ', '-'], "")
}

/// The seconds that a read in a model's file takes when its address depends on the last one.
fn latency(path: &Path) -> f64 {
    const READS: u64 = 1_000_000;
    let file = ModelFile::open(path).expect("the model");
    file.prefer_huge_pages();
    let bytes = file.bytes();
    let read = |last: u8, turn: u64| {
        bytes[((u128::from(mix(mix(turn) + u64::from(last))) * bytes.len() as u128) >> 64) as usize]
    };
    let round = |round| timed(|| black_box((round * READS..(round + 1) * READS).fold(0, read))).1;
    (0..ROUNDS as u64).map(round).fold(f64::INFINITY, f64::min) / READS as f64
}

fn lines(path: &Path) -> impl Iterator<Item = String> + use<> {
    let mut reader = TextReader::open(path, TextOptions::default()).expect("a benchmark's file");
    std::iter::from_fn(move || Some(reader.next_line().expect("a line")?.text.to_owned()))
}

/// The loop of `kenlm_benchmark`: each query waits for the state that the last one gives.
fn word_by_word(model: &Model, words: &[WordId]) -> f64 {
    let start = model.start_state();
    let (mut state, mut sum) = (start, 0.0);
    for &word in words {
        let (log10, next) = model.score(&state, word);
        sum += f64::from(log10);
        state = if word == WordId::END { start } else { next };
    }
    sum
}

fn sentences(words: &[WordId]) -> impl Iterator<Item = impl Iterator<Item = WordId>> {
    let sentences = words.split_inclusive(|&word| word == WordId::END);
    sentences.map(|words| words[..words.len() - 1].iter().copied())
}

fn sentence_by_sentence(model: &Model, words: &[WordId]) -> f64 {
    sentences(words).map(|words| model.score_sentence(words).log10).sum()
}

fn all_sentences(model: &Model, words: &[WordId]) -> f64 {
    model.score_sentences(sentences(words)).iter().map(|score| score.log10).sum()
}

/// As a search does it: each batch takes many unrelated states one word further.
fn batches(model: &Model, words: &[WordId]) -> f64 {
    let first = Query { state: model.start_state(), word: WordId::END, log10: 0.0 };
    let mut sentences = words.split_inclusive(|&word| word == WordId::END);
    let (mut queries, mut rests, mut sum) = (vec![first; BATCH], vec![&words[..0]; BATCH], 0.0);
    while !queries.is_empty() {
        for lane in (0..queries.len()).rev() {
            if rests[lane].is_empty() {
                let Some(next) = sentences.next() else {
                    queries.swap_remove(lane);
                    rests.swap_remove(lane);
                    continue;
                };
                (queries[lane], rests[lane]) = (first, next);
            }
            (queries[lane].word, rests[lane]) = (rests[lane][0], &rests[lane][1..]);
        }
        model.score_batch(&mut queries);
        sum += queries.iter().map(|query| f64::from(query.log10)).sum::<f64>();
    }
    sum
}
