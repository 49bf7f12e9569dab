//! Scoring, beside sacreBLEU and the `bleuscore` crate.
//!
//! Cases: `bleu`, `ter`, `zh`, `bootstrap`, `randomization`, `library` and `calls`; `chrf` and `nist`
//! only when named.

mod shared;

use std::{
    fs,
    io::{BufWriter, Write},
    path::{Path, PathBuf},
};

use bleuscore::RefLenMethod;
use mynah_bleu::{Bleu, Chrf, Measure, Randomization, Scorer, Ter, Tokenizer, sentence_score};
use mynah_io::{TextOptions, TextReader};
use shared::{corpora, measure_best, ours, peer, row, table, timed_best, wanted};

fn main() {
    let scratch = tempfile::tempdir().expect("a scratch folder");
    let file = |name: &str| scratch.path().join(name);
    let count = if corpora().is_some() { 100_000 } else { 5_000 };
    let large = || references("normalize/standard.en.gz", count);

    for metric in ["bleu", "chrf", "nist"].into_iter().filter(|&case| wanted(case, case == "bleu"))
    {
        let (reference, output) =
            (write(file("ref"), large()), write(file("a"), damaged(large(), 1)));
        commands(&format!("{metric} of {count} lines"), metric, &reference, &[output], &[]);
    }
    if wanted("ter", true) {
        let [reference, output] = news(2000);
        let (reference, output) =
            (write(file("ref"), reference.into_iter()), write(file("a"), output.into_iter()));
        commands("TER of 2,000 lines", "ter", &reference, &[output], &[]);
    }
    if wanted("zh", true) {
        let lines = || large().take(20_000);
        let (reference, output) = (
            write(file("ref"), lines().map(as_chinese)),
            write(file("a"), damaged(lines(), 1).map(as_chinese)),
        );
        commands(
            "BLEU of up to 20,000 lines without spaces",
            "bleu",
            &reference,
            &[output],
            &["-tok", "zh"],
        );
    }
    for (case, flag, title) in [
        ("bootstrap", "--paired-bs", "Paired bootstrap: 1,000 samples of 3,003 lines, two systems"),
        ("randomization", "--paired-ar", "Approximate randomisation: 10,000 trials of the same"),
    ] {
        if wanted(case, true) {
            let lines = || references("de-en/news-test.en.gz", 3003);
            let systems =
                [("a", 1), ("b", 2)].map(|(name, seed)| write(file(name), damaged(lines(), seed)));
            commands(title, "bleu", &write(file("ref"), lines()), &systems, &[flag]);
        }
    }
    if wanted("calls", true) {
        calls();
    }
    if wanted("library", true) {
        libraries(large().collect());
    }
}

/// Times both commands on the same files.
fn commands(title: &str, metric: &str, reference: &Path, systems: &[PathBuf], flags: &[&str]) {
    table(title, &["Program", "Time", "Memory", "Result", "Time against ours"]);
    let sacrebleu = peer("sacrebleu").filter(|_| metric != "nist").map(|mut sacrebleu| {
        sacrebleu.args(["--format", "text", "--force"]);
        ("sacreBLEU", sacrebleu)
    });
    let (printed, mut our_seconds) = (reference.with_extension("out"), None);
    for (name, mut command) in [("mynah-bleu", ours("mynah-bleu"))].into_iter().chain(sacrebleu) {
        command.arg(reference).args(["-m", metric, "-w", "4"]).args(flags).arg("-i").args(systems);
        let (cost, _) = measure_best(&mut command, None, Some(&printed));
        // Both write the score after `= `, and a p-value after `(p = `.
        let text = fs::read_to_string(&printed).expect("the output");
        let (label, marker) = if systems.len() == 1 { ("", " = ") } else { ("p = ", "(p = ") };
        let result = text.split(marker).nth(1).and_then(|rest| rest.split([' ', ')', '\n']).next());
        let ratio = cost.seconds / *our_seconds.get_or_insert(cost.seconds);
        row(name, cost, &[format!("{label}{}", result.expect("a result")), format!("{ratio:.1}x")]);
    }
}

/// Times both crates from raw lines in memory to corpus BLEU, on all threads.
fn libraries(reference: Vec<String>) {
    let output: Vec<_> = damaged(reference.iter().cloned(), 1).collect();
    let by_sentence: Vec<_> = reference.iter().map(|line| vec![line.clone()]).collect();
    let mynah = timed_best(|| {
        let scorer = Scorer::new(Bleu::default(), &[&reference]).expect("references");
        scorer.corpus_score(&output).expect("as many lines").value
    });
    let bleuscore = timed_best(|| {
        100.0
            * bleuscore::compute_score(&by_sentence, &output, 4, false, RefLenMethod::Closest).bleu
    });
    let title = format!("BLEU of {} lines through the library", output.len());
    table(&title, &["Crate", "Time", "BLEU", "Time against ours"]);
    for (name, (score, seconds)) in [("mynah-bleu", mynah), ("bleuscore", bleuscore)] {
        println!("| {name} | {seconds:.3} s | {score:.4} | {:.1}x |", seconds / mynah.1);
    }
}

/// Times the library's other calls, from raw lines in memory.
fn calls() {
    table("Calls on 2,000 lines", &["Call", "Time", "Result"]);
    let show = |name: &str, (result, seconds): (f64, f64)| {
        println!("| {name} | {:.1} ms | {result:.4} |", seconds * 1e3)
    };
    let [reference, output] = news(2000);
    let corpus_score = |measure: Measure, reference: &[String], output: &[String]| {
        Scorer::new(measure, &[reference])
            .and_then(|scorer| scorer.corpus_score(output))
            .expect("as many lines")
            .value
    };
    show("TER", timed_best(|| corpus_score(Ter::default().into(), &reference, &output)));
    let [unspaced, its_output] =
        [&reference, &output].map(|lines| Vec::from_iter(lines.iter().cloned().map(as_chinese)));
    let zh = Bleu { tokenizer: Tokenizer::Zh, ..Bleu::default() };
    show("BLEU with `zh`", timed_best(|| corpus_score(zh.into(), &unspaced, &its_output)));
    let rival = Vec::from_iter(damaged(reference.iter().cloned(), 2));
    let test = || {
        let scorer = Scorer::new(Bleu::default(), &[&reference]).expect("references");
        scorer
            .randomization_test(&[&output, &rival], Randomization::default())
            .expect("as many lines")[1]
            .p_value
            .expect("a rival")
    };
    show("approximate randomisation", timed_best(test));
    for (name, measure) in [
        ("BLEU", Measure::from(Bleu::default())),
        ("chrF", Chrf::default().into()),
        ("TER", Ter::default().into()),
    ] {
        let score = |(output, reference): (&String, _)| {
            sentence_score(measure, output, &[reference]).expect("a reference").value
        };
        show(
            &format!("{name}, one call for each pair"),
            timed_best(|| output.iter().zip(&reference).map(score).sum::<f64>() / 2000.0),
        );
    }
}

/// References, and a system's output of them.
fn news(count: usize) -> [Vec<String>; 2] {
    let lines = || references("de-en/news-test.en.gz", count);
    [lines().collect(), damaged(lines(), 1).collect()]
}

/// A line with two Chinese characters for each word, and no spaces.
fn as_chinese(line: String) -> String {
    let number =
        |word: &str| word.bytes().fold(0_u32, |sum, byte| (sum * 31 + u32::from(byte)) % 9_000_000);
    let codes = line.split(' ').map(number).flat_map(|number| [number / 3000, number % 3000]);
    codes.filter_map(|code| char::from_u32(0x4e00 + code)).collect()
}

/// The first lines of a corpus, or generated ones without the corpora.
fn references(corpus: &str, count: usize) -> impl Iterator<Item = String> + use<> {
    let open = |root: PathBuf| TextReader::open(root.join(corpus), TextOptions::default());
    let mut reader = corpora().map(|root| open(root).expect("the corpus"));
    let mut random = fastrand::Rng::with_seed(0);
    (0..count).map(move |_| match &mut reader {
        Some(reader) => reader.next_line().expect("text").expect("enough lines").text.to_owned(),
        None => {
            let length = random.usize(5..40);
            let words = (0..length).map(|_| format!("w{:.0}", 5000_f64.powf(random.f64())));
            words.collect::<Vec<_>>().join(" ") + "."
        }
    })
}

/// A system's output: the reference with a fifth of its words taken from elsewhere in the line.
fn damaged(lines: impl Iterator<Item = String>, seed: u64) -> impl Iterator<Item = String> {
    let mut random = fastrand::Rng::with_seed(seed);
    lines.map(move |line| {
        let words: Vec<_> = line.split(' ').collect();
        let pick = |at| words[if random.u8(..5) == 0 { random.usize(..words.len()) } else { at }];
        (0..words.len()).map(pick).collect::<Vec<_>>().join(" ")
    })
}

/// Writes lines without holding them, since a child's peak memory counts from ours.
fn write(path: PathBuf, mut lines: impl Iterator<Item = String>) -> PathBuf {
    let mut file = BufWriter::new(fs::File::create(&path).expect("a scratch file"));
    lines.try_for_each(|line| writeln!(file, "{line}")).and_then(|()| file.flush()).expect("room");
    path
}
