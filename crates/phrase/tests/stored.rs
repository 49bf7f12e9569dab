//! The model file: what an earlier release wrote, and what damage does.

mod shared;

use mynah_io::{ModelFile, ModelWriter, Stored};
use mynah_phrase::{InDomain, PhraseOptions, PhraseTable};
use mynah_vocab::{PhraseSource, Translations};
use shared::{Aligned, assert_same, import, pairs_of};

/// Trained, with an indicator for pairs seen once, on `a b`/`x y`, `a`/`x` and `a`/`z`, linked word by word.
const VERSION_1: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/version-1.mynah");

#[test]
fn a_table_of_version_1_opens() {
    let expected = "a ||| x ||| 1 1 0.666667 0.666667 1 ||| 0-0\n\
                    a ||| z ||| 1 1 0.333333 0.333333 2.71828 ||| 0-0\n\
                    a b ||| x y ||| 1 1 1 0.666667 2.71828 ||| 0-0 1-1\n\
                    b ||| y ||| 1 1 1 1 2.71828 ||| 0-0";
    let table = PhraseTable::open(VERSION_1).unwrap();
    assert_same(&pairs_of(&table), &pairs_of(&import(expected).unwrap()));
}

/// Opening checks only a small file's checksums, so the damage is written with valid ones.
#[test]
fn damaged_content_gives_only_answers_that_are_in_range() {
    [false, true].into_iter().for_each(damage);
}

fn damage(quantize: bool) {
    let (folder, mut random) = (tempfile::tempdir().unwrap(), fastrand::Rng::with_seed(1));
    let (good_path, path) = (folder.path().join("good"), folder.path().join("damaged"));
    let in_domain = Some(InDomain { weight: 1, ..InDomain::new(0..3) });
    let options = PhraseOptions { in_domain, quantize, ..Default::default() };
    let corpus = Aligned::random(1, 6, 3);
    let good = corpus.trainer(options).train_to(&good_path, &mut ()).unwrap();
    let (file, mut translations) = (ModelFile::open(&good_path).unwrap(), Translations::default());
    for round in 0..90 {
        let mut damaged = ModelWriter::create(&path, PhraseTable::KIND).unwrap();
        for (index, name) in ["entries", "shards", "shape"].into_iter().enumerate() {
            let mut bytes = file.array::<u8>(name).unwrap().to_vec();
            for _ in 0..if round % 3 == index { 1 + bytes.len() / 30 } else { 0 } {
                let at = random.usize(..bytes.len());
                bytes[at] = [0, 1, 0x80, 0xff, random.u8(..)][random.usize(..5)];
            }
            damaged.array(name, &bytes).unwrap();
        }
        damaged.record("quantized", &quantize).unwrap();
        damaged.vocabulary("source", good.source_vocabulary()).unwrap();
        damaged.vocabulary("target", good.target_vocabulary()).unwrap();
        damaged.finish().unwrap();

        let Ok(table) = PhraseTable::open(&path) else { continue };
        table.for_each(|source, translations| assert_in_range(&table, source.len(), translations));
        good.for_each(|source, _| {
            assert_eq!(table.find_all(&[source]), [table.find(source)]);
            if let Some(entry) = table.find(source) {
                table.read(entry, &mut translations);
                assert_in_range(&table, source.len(), &translations);
            }
        });
        table.read_moses_scores::<1>(shared::reader("w0 ||| w0 ||| 1")).unwrap();
    }
}

fn assert_in_range(table: &PhraseTable, source_len: usize, translations: &Translations) {
    let Translations { pairs, words, scores, links } = translations;
    assert_eq!([words.len(), links.len()], [pairs.len(); 2]);
    assert_eq!(scores.len(), pairs.len() * table.score_count());
    assert!(scores.iter().all(|score| score.is_finite()));
    assert!(pairs.iter().all(|pair| pair.index() < table.pair_count()));
    assert!(words.items().iter().all(|word| word.index() < table.target_vocabulary().len()));
    for (words, links) in words.iter().zip(links.iter()) {
        assert!(links.iter().all(|link| (link.source as usize) < source_len));
        assert!(links.iter().all(|link| (link.target as usize) < words.len()));
    }
}
