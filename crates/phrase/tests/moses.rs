//! Moses' text tables, in and out.

mod shared;

use mynah_vocab::{Link, PhraseSource};
use shared::{Aligned, assert_same, import, names, pairs_of, reader};

#[test]
fn awkward_words_survive_an_export() {
    let words = "<s> </s> <unk> [X] | ||| &amp; <url1> \\x7c a|b";
    let links: Vec<_> = (0..10).map(|at| format!("{at}-{at}")).collect();
    let corpus = Aligned::new(&[[words, words, &links.join(" ")]]);
    let text = corpus.moses_text(Default::default());
    assert!(text.lines().all(|line| line.matches("|||").count() == 6), "{text}");
    assert_same(&pairs_of(&import(&text).unwrap()), &pairs_of(&corpus.table(Default::default())));
}

#[test]
fn an_export_has_links_and_counts() {
    let corpus = Aligned::new(&[["a", "x y", "0-1"], ["a", "y", "0-0"], ["b", "y", "0-0"]]);
    assert_eq!(
        corpus.moses_text(Default::default()),
        "a ||| x y ||| 1 0.666667 0.333333 1 ||| 0-1 ||| 1 3 1 ||| |||\n\
         a ||| y ||| 0.666667 0.666667 0.666667 1 ||| 0-0 ||| 3 3 2 ||| |||\n\
         b ||| y ||| 0.333333 0.333333 1 1 ||| 0-0 ||| 3 1 1 ||| |||\n"
    );
}

#[test]
fn tables_need_no_order_links_or_counts() {
    let long = vec!["w"; 200].join(" ");
    let text = format!(
        "a ||| x ||| 0.5 0\r\n\
         b\u{a0}c ||| y  z ||| 1e-3\t2.5 ||| 0-1 ||| 1 1 1 ||| ||| {{{{Key value}}}}\n\n\
         a|||  |||1 1 |||  ||| 2 2\n\
         \\x20<url1> ||| x ||| 1 1\n\
         {long} ||| {long} ||| 1 1 ||| 199-0 3-198"
    );
    let pair = |source: &str, target: &str, scores: [f32; 2], links: &[Link]| {
        (
            (source.into(), target.into()),
            (scores.map(|p| p.ln().max(-100.0)).to_vec(), links.to_vec()),
        )
    };
    let expected = [
        pair("a", "x", [0.5, 0.0], &[]),
        pair("b\u{a0}c", "y z", [1e-3, 2.5], &[Link::new(0, 1)]),
        pair("a", "", [1.0, 1.0], &[]),
        pair(&long, &long, [1.0, 1.0], &[Link::new(3, 198), Link::new(199, 0)]),
    ];
    let table = import(&text).unwrap();
    assert_same(&pairs_of(&table), &expected.into());
    assert_eq!(table.max_source_len(), 200);
}

#[test]
fn faults_name_their_line() {
    let long = format!("{} ||| x ||| 1 1", vec!["w"; 256].join(" "));
    for (line, cause) in [
        ("a ||| x", "source ||| target ||| scores"),
        (" ||| x ||| 1 1", "source ||| target ||| scores"),
        ("a ||| x ||| 1", "found 1 scores, but line 1 has 2"),
        ("a ||| x ||| ||| 0-0", "found 0 scores"),
        ("a ||| x ||| 1 -2.3", "not their logarithms"),
        ("a ||| x ||| 1 nan", "`nan`"),
        ("a ||| x ||| 1 0,5", "`0,5`"),
        ("a ||| x ||| 1 1 ||| 0-1", "`0-1`"),
        ("a ||| x ||| 1 1 ||| 3 3 1", "the fourth field holds links"),
        (&long, "255 words"),
    ] {
        let message = import(&format!("b ||| y ||| 1 1\n{line}\n")).unwrap_err().to_string();
        assert!(message.starts_with("table.txt, line 2: ") && message.contains(cause), "{message}");
    }
    assert!(import("\n").unwrap_err().to_string().contains("no phrase pairs"));
}

#[test]
fn a_second_table_is_matched_by_pair() {
    let table = import("a ||| x ||| 1\na ||| y ||| 1\nb ||| x ||| 1\na ||| x ||| 0.5").unwrap();
    let text =
        "b ||| x ||| 0 0\nc ||| x ||| 0 0\nb ||| y ||| 0 0\na ||| x ||| 1 0\nb ||| x ||| 0 1";
    let scores = table.read_moses_scores::<2>(reader(text)).unwrap();
    assert_eq!(scores.len(), 4);
    table.for_each(|source, translations| {
        for (pair, target) in translations.pairs.iter().zip(translations.words.iter()) {
            let source = table.source_vocabulary().word(source[0]);
            let expected = match (source, table.target_vocabulary().word(target[0])) {
                ("a", "x") => [0.0, -100.0],
                ("b", "x") => [-100.0, 0.0],
                _ => [0.0, 0.0],
            };
            assert_eq!(scores[pair.index()], expected);
        }
    });
    let message = table.read_moses_scores::<6>(reader(text)).unwrap_err().to_string();
    assert!(message.starts_with("table.txt, line 1: found 2 scores where 6"), "{message}");
}

#[test]
fn mangled_tables_load_or_are_refused() {
    let good = "a b ||| x y ||| 0.5 1e-3 ||| 0-0 1-1 ||| 1 1 1\nb ||| ü ||| 1 1 ||| 0-0\n";
    let pieces =
        ["|||", "|", " ", "\n", "-", "9", "e", "\\x", "\\x20", "<url1>", "ü", "4294967296"];
    let (mut random, mut loaded) = (fastrand::Rng::with_seed(1), 0);
    let table = import(good).unwrap();
    for _ in 0..1000 {
        let mut text: Vec<_> = good.chars().map(String::from).collect();
        for _ in 0..random.usize(1..4) {
            let at = random.usize(..text.len());
            text[at] = if random.bool() { random.choice(pieces).unwrap() } else { "" }.into();
        }
        let text = text.concat();
        match import(&text) {
            Ok(table) => loaded += names(&pairs_of(&table)).len().min(1),
            Err(error) => assert!(error.to_string().starts_with("table.txt, line "), "{error}"),
        }
        assert!(table.read_moses_scores::<2>(reader(&text)).map_or(true, |all| all.len() == 2));
    }
    assert!((100..900).contains(&loaded), "{loaded}");
}
