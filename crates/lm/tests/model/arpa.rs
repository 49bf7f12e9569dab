//! ARPA text as other toolkits write it, and as nobody should.

use fastrand::Rng;
use mynah_lm::{MAX_ORDER, Model, Options, Trainer};

use crate::{oracle::Listing, support::*};

const TIDY: &str = "\\data\\\nngram 1=5\nngram 2=3\nngram 3=1\n\n\\1-grams:\n\
    -2\t<unk>\n0\t<s>\t-0.5\n-1\t</s>\n-0.75\ta\t-0.25\n-0.5\tb\t-0.125\n\n\\2-grams:\n\
    -0.25\t<s> a\t-0.0625\n-0.375\ta b\n-0.5\tb </s>\n\n\\3-grams:\n-0.125\t<s> a b\n\n\\end\\\n";
const LINES: [&str; 5] = ["a b", "b a", "a a b b", "new a new", ""];

#[test]
fn every_dialect_scores_as_its_writer_meant() {
    for arpa in [
        TIDY.to_owned(),
        TIDY.replace('\t', " "),
        TIDY.replace('\t', " \t ").replace('\n', " \r\n"),
        TIDY.replace("\n\n", "\n").trim_end().to_owned(),
        TIDY.replace("<unk>", "<UNK>"),
        TIDY.replace("-0.25", "-2.5e-01").replace("-0.5", "-5E-1"),
        TIDY.replace("0\t<s>\t", "-99\t<s>\t"),
        TIDY.replace("0\t<s>\t", "-inf\t<s>\t"),
        TIDY.replace("ngram 1=", "ngram  1=      "),
        format!("\u{feff}# made by hand\n\\1-grams: follow \\data\\\nngram 1=9\n\n{TIDY}the end"),
    ] {
        assert_scores_as(&from_arpa(&arpa).unwrap(), &Listing::parse(TIDY), &LINES);
    }
}

#[test]
fn without_an_unknown_word_there_is_a_notice() {
    let arpa = TIDY.replace("-2\t<unk>\n", "").replace("1=5", "1=4");
    let (model, notices) = with_notices(|progress| Model::read_arpa(reader(&arpa), progress));
    assert!(notices.contains("no <unk>"), "{notices}");
    assert_scores_as(&model.unwrap(), &Listing::parse(&TIDY.replace("-2\t<", "-100\t<")), &LINES);
}

#[test]
fn a_word_spelled_like_a_placeholder_or_an_escape_is_matched() {
    for word in ["<url1>", "\\x7c", "x\\x3c"] {
        let model = from_arpa(&TIDY.replace('b', word)).unwrap();
        assert_eq!(
            model.score_line(&format!("a {word}")),
            from_arpa(TIDY).unwrap().score_line("a b")
        );
    }
}

#[test]
fn a_revised_model_scores_as_the_edited_file() {
    let arpa = TIDY.replace("b </s>", "b <unk>");
    let mut edited =
        Listing::parse(&arpa.replace("-2\t<", "-5\t<").replace("-0.5\tb <", "-3.5\tb <"));
    for order in [3, 2, 1] {
        edited.0.retain(|ngram, _| ngram.len() <= order);
        let model = from_arpa(&arpa).unwrap().revised(order, |log10| log10 - 3.0).unwrap();
        assert_eq!(model.counts().len(), order);
        assert_scores_as(&model, &edited, &["a b new", "b a", "new a b"]);
    }
}

#[test]
fn only_spaces_and_tabs_separate_its_words() {
    let model = from_arpa(&TIDY.replace('b', "b\u{a0}c")).unwrap();
    assert!(to_arpa(&model).contains("\t<s> a b\u{a0}c\n"));
}

/// Entropy pruning removes contexts and suffixes, and leaves back-offs that no n-gram follows.
#[test]
fn any_set_of_ngrams_scores_by_backing_off() {
    for seed in 0..64 {
        let (mut random, order) = (Rng::with_seed(seed), seed as usize % MAX_ORDER + 1);
        let lines = text(12, 10, seed);
        let mut pruned = listing(&train(&lines, &Options::of_order(order)));
        let (kept, weighted) = (random.f32(), random.f32());
        pruned.0.retain(|ngram, _| ngram.len() == 1 || random.f32() < kept);
        for (ngram, [log10, backoff]) in &mut pruned.0 {
            // So that no back-offs lift a probability above 1.
            *log10 -= 2.0;
            let is_weighted = ngram.len() < order && random.f32() < weighted;
            *backoff = if is_weighted { 0.25 - random.f64() } else { 0.0 };
        }
        let model = from_arpa(&pruned.to_arpa(order)).unwrap();
        for model in [from_arpa(&to_arpa(&model)).unwrap(), model] {
            assert_scores_as(&model, &pruned, &lines);
            assert_scores_as(&model, &pruned, &text(30, 11, !seed));
        }
    }
}

#[test]
fn an_export_is_sorted_and_loses_nothing_on_any_threads_and_memory() {
    for (order, lines) in [(1, 100), (MAX_ORDER, 100), (3, 15_000)] {
        let (lines, options) = (text(lines, 5000, 1), Options::of_order(order));
        let model = train(&lines, &options);
        let arpa = on_threads(1, || to_arpa(&model));
        for section in arpa.split("-grams:").skip(1) {
            assert!(section.lines().filter_map(|line| line.split('\t').nth(1)).is_sorted());
        }
        let (mut spilled, mut tight) =
            (Vec::new(), Trainer::new(&Options { memory: 1, ..options }).unwrap());
        tight.add_text(reader(&lines.join("\n")), &|_| {}).unwrap();
        on_threads(3, || tight.write_arpa("inline", &mut spilled, &|_| {}).unwrap());
        assert!(spilled == arpa.as_bytes());

        let [one, three] = [1, 3].map(|threads| on_threads(threads, || from_arpa(&arpa).unwrap()));
        assert!(bytes_of(&one) == bytes_of(&three) && to_arpa(&one) == arpa);
        assert!(lines.iter().all(|line| one.score_line(line) == model.score_line(line)));
    }
}

#[test]
fn faults_are_named_with_their_line() {
    for (from, to, expected) in [
        ("\\data\\", "data", "neither an ARPA file nor"),
        ("ngram 2=3", "ngram 3=3", "line 3: found `ngram 3=3`"),
        ("ngram 2=3", "ngram 2=4", "line 13: this section has 3 2-grams, but the header says 4"),
        ("ngram 2=3", "ngram 2=1", "line 13: this section has 3 2-grams"),
        ("ngram 2=3", "ngram 2=1000000000", "line 13: this section has 3 2-grams"),
        ("ngram 2=3", "ngram 2=99999999999", "line 3: a model has at most"),
        ("-0.5\tb\t", "-0.5\ta\t", "line 11: this n-gram is listed twice"),
        ("b </s>", "a b", "this n-gram is listed twice"),
        ("b </s>", "c </s>", "line 16: `c` is not among the 1-grams"),
        ("b </s>", "b", "line 16: the line ends where another word"),
        ("b </s>", "b </s> a", "line 16: found `a` where a back-off weight"),
        ("b </s>", "b </s> 0 0", "line 16: found `0` where the end of the line"),
        ("-0.375", "-0,375", "line 15: found `-0,375` where a log10 probability"),
        ("-0.375", "0.001", "line 15: this log10 probability is above 0"),
        ("-1\t</s>", "-1\tc", "line 6: the 1-grams lack `</s>`"),
        ("0\t<s>\t", "0\tc\t", "line 6: the 1-grams lack `<s>`"),
        ("<s> a b", "<s> a b\t-1", "line 19: this n-gram has a back-off"),
        ("\\data", "iARPA\n\n\\data", "compile-lm"),
        ("\\data", "qARPA 3 256 256 256\n\\data", "compile-lm"),
        ("\\data", "blmt 3\n\0", "compile-lm"),
        ("-0.375", "nan", "line 15: found `nan`"),
        ("\\3-grams:", "\\4-grams:", "line 18: found `\\4-grams:`"),
        ("\\end\\", "", "truncated"),
    ] {
        let message = from_arpa(&TIDY.replace(from, to)).unwrap_err().to_string();
        assert!(message.starts_with("inline, line") && message.contains(expected), "{message}");
    }
    let too_high = Listing::parse(TIDY).to_arpa(MAX_ORDER + 1);
    assert!(from_arpa(&too_high).unwrap_err().to_string().contains("at most 8 orders"));
}

#[test]
fn mangled_text_is_refused_or_loads_without_a_panic() {
    let parts =
        ["\n", "\t", " ", "\\", "-", "9", "e38", "inf", "a", "<s>", "é", "\\x3c", "=", "\r"];
    let (mut random, mut loaded) = (Rng::with_seed(1), 0);
    for _ in 0..2000 {
        let mut pieces: Vec<_> = TIDY.split_inclusive(['\t', ' ', '\n', '=']).collect();
        for _ in 0..random.usize(1..4) {
            let [at, other] = [(); 2].map(|()| random.usize(..pieces.len()));
            match random.u8(..4) {
                0 => drop(pieces.remove(at)),
                1 => pieces.swap(at, other),
                2 => pieces[at] = pieces[other],
                _ => pieces.insert(at, parts[other % parts.len()]),
            }
        }
        let Ok(model) = from_arpa(&pieces.concat()) else { continue };
        let again = from_arpa(&to_arpa(&model)).unwrap();
        LINES.iter().for_each(|line| assert_eq!(again.score_line(line), model.score_line(line)));
        loaded += 1;
    }
    assert!(loaded > 50, "{loaded}");
}
