//! Symmetrisation, gold links and the text formats.

use std::collections::BTreeSet;

use mynah_align::{Accuracy, Gold, Symmetrization, read_links, read_pairs, write_links};
use mynah_io::{Error, TextOptions, TextReader};
use mynah_vocab::{Corpus, Link};
use proptest::{collection::vec, prelude::*, test_runner::RngSeed};

fn reader(text: &str) -> TextReader<'_> {
    TextReader::new("text", text.as_bytes(), TextOptions::default()).unwrap()
}

/// Koehn's pseudocode on a grid, with points as (target, source).
fn by_definition(way: Symmetrization, forward: &[Link], reverse: &[Link]) -> Vec<Link> {
    use Symmetrization::*;
    type Points = BTreeSet<(i64, i64)>;
    let [forward, reverse] = [forward, reverse].map(|links| -> Points {
        links.iter().map(|link| (link.target.into(), link.source.into())).collect()
    });
    let union = &forward | &reverse;
    let mut chosen = match way {
        Union => union.clone(),
        Forward => forward.clone(),
        Reverse => reverse.clone(),
        _ => &forward & &reverse,
    };
    let unlinked = |chosen: &Points, (target, source)| {
        usize::from(chosen.iter().all(|point| point.0 != target))
            + usize::from(chosen.iter().all(|point| point.1 != source))
    };
    let mut is_growing = matches!(way, GrowDiag | GrowDiagFinal | GrowDiagFinalAnd);
    while std::mem::take(&mut is_growing) {
        for point in &union {
            for step in [(-1, 0), (0, -1), (1, 0), (0, 1), (-1, -1), (-1, 1), (1, -1), (1, 1)] {
                let next = (point.0 + step.0, point.1 + step.1);
                if chosen.contains(point) && union.contains(&next) && unlinked(&chosen, next) > 0 {
                    is_growing |= chosen.insert(next);
                }
            }
        }
    }
    for &point in forward.iter().chain(&reverse) {
        if matches!((way, unlinked(&chosen, point)), (GrowDiagFinal, 1..) | (GrowDiagFinalAnd, 2)) {
            chosen.insert(point);
        }
    }
    let links: BTreeSet<_> =
        chosen.iter().map(|point| Link::new(point.1 as u32, point.0 as u32)).collect();
    links.into_iter().collect()
}

fn some_links() -> impl Strategy<Value = Vec<Link>> {
    let position = || prop_oneof![20 => 0..6u32, 1 => Just(u32::MAX)];
    vec((position(), position()).prop_map(|(source, target)| Link::new(source, target)), 0..14)
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn joining_follows_the_definition(forward in some_links(), reverse in some_links()) {
        for way in Symmetrization::ALL {
            prop_assert_eq!(way.name().parse(), Ok(way));
            let expected = by_definition(way, &forward, &reverse);
            prop_assert_eq!(way.join(&forward, &reverse), expected);
        }
    }

    #[test]
    fn written_links_are_read_back(links in some_links()) {
        let mut line = String::new();
        write_links(&links, &mut line);
        let sorted = Vec::from_iter(BTreeSet::from_iter(links));
        prop_assert_eq!(&read_links(reader(&line)).unwrap()[0], sorted);
    }

    #[test]
    fn readers_give_rows_or_name_a_line(parts in vec(0..12usize, 0..12)) {
        let pieces = ["0-1", "2?3", "-", "p", "9999999999", " ", " ", "\n", "|", " ||| ", "é", "\r"];
        let text: String = parts.iter().map(|&part| pieces[part]).collect();
        for rows in [
            read_links(reader(&text)).map(|rows| rows.len()),
            Gold::read(reader(&text)).map(|gold| gold.len()),
            read_pairs(reader(&text)).map(|pairs| pairs.1.len()),
        ] {
            let lines = text.split_terminator('\n').count();
            match rows {
                Err(Error::Format { line, .. }) => prop_assert!(line as usize <= lines),
                rows => prop_assert_eq!(rows.unwrap(), lines),
            }
        }
    }
}

#[test]
fn accuracy_counts_sure_and_possible_links() {
    let gold = Gold::read(reader("0-0 1?1 2-2 2?2\n0p0 1-1\n")).unwrap();
    let accuracy = gold.accuracy(read_links(reader("0-0 1-1 3-3\n0-0\n5-5\n")).unwrap().iter());
    assert_eq!(accuracy, Accuracy { sure: 3, found: 4, found_sure: 1, found_possible: 3 });
    assert_eq!(accuracy.to_string(), "precision 75.00, recall 33.33, AER 42.86");
}

#[test]
fn gold_links_must_fit_the_text() {
    let text = Corpus::from_lines(["a b", "c"]);
    let check = |gold| Gold::read(reader(gold)).unwrap().check(&text, &text);
    assert!(check("1-1\n").is_ok());
    assert!(matches!(check("1-1\n0?1\n"), Err(Error::Format { line: 2, .. })));
    assert!(matches!(
        check("\n\n\n"),
        Err(Error::DifferentLengths { first_lines: 3, second_lines: 2, .. })
    ));
}

#[test]
fn pairs_split_at_the_one_word_of_three_bars() {
    let (source, target) = read_pairs(reader("a | b|||c\t|||  x ||||\n\n||| y\nz |||")).unwrap();
    let lines = |side: &Corpus| -> Vec<_> {
        (0..side.len()).map(|line| side.words(line).collect::<Vec<_>>().join(" ")).collect()
    };
    assert_eq!(lines(&source), ["a | b|||c", "", "", "z"]);
    assert_eq!(lines(&target), ["x ||||", "", "y", ""]);
    for text in ["a ||| b\na b", "a ||| b\na ||| b ||| c"] {
        assert!(matches!(read_pairs(reader(text)), Err(Error::Format { line: 2, .. })));
    }
}
