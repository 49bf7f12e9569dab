//! The model file: what an earlier release wrote, what goes in, and what damage does.

use mynah_io::{ModelWriter, Stored};
use mynah_reorder::{ReorderingTable, ReorderingTrainer};
use mynah_vocab::{Feature, PairId, PairObserver};

/// Trained on `a b`/`x y`, `a`/`x` and `a`/`z`, linked word by word: four pairs, always monotone.
const VERSION_1: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/version-1.mynah");

#[test]
fn a_table_of_version_1_opens() {
    let table = ReorderingTable::open(VERSION_1).unwrap();
    assert_eq!(table.pair_count(), 4);
    let percent =
        |pair| table.scores(PairId::new(pair)).map(|score| (100.0 * score.exp()).round() as u8);
    let (once, twice) = ([60, 20, 20, 60, 20, 20], [71, 14, 14, 71, 14, 14]);
    assert_eq!([0, 1, 2, 3].map(percent), [once, once, twice, once]);
}

#[test]
fn scores_are_kept_exactly_however_many_differ() {
    let (folder, mut random) = (tempfile::tempdir().unwrap(), fastrand::Rng::with_seed(1));
    // Runs of pairs that share a few codes, and runs where each has its own.
    let score = |pair: usize| [(); 6].map(|()| -f32::from(random.u8(..[2, 3, 50][pair / 99 % 3])));
    let scores: Vec<_> = (0..90_000).map(score).collect();
    let (saved, streamed) = (folder.path().join("saved"), folder.path().join("streamed"));
    ReorderingTable::from_scores(scores.iter().copied(), Some(7)).save(&saved).unwrap();
    let trainer = ReorderingTrainer::to_file(&streamed).unwrap();
    scores.chunks(7000).for_each(|scores| trainer.keep(scores));

    let table = trainer.finish(Some(7)).unwrap();
    assert_eq!(table.phrase_table(), Some(7));
    assert!((0..).zip(&scores).all(|(pair, scores)| table.scores(PairId::new(pair)) == *scores));
    assert_eq!(table.scores(PairId::new(90_000)), [0.0; 6]);
    assert!(std::fs::read(saved).unwrap() == std::fs::read(streamed).unwrap());
}

/// Opening checks only a small file's checksums, so the damage is written with valid ones.
#[test]
fn damaged_content_gives_finite_scores() {
    let (folder, mut random) = (tempfile::tempdir().unwrap(), fastrand::Rng::with_seed(1));
    let path = folder.path().join("damaged");
    let mut number = || [random.u32(..), random.u32(..) & 0x8003_0003, u32::MAX][random.usize(..3)];
    let mut file = ModelWriter::create(&path, ReorderingTable::KIND).unwrap();
    file.array("bytes", &[(); 3000].map(|()| number() as u8)).unwrap();
    file.array("blocks", &[(); 40].map(|()| number())).unwrap();
    file.array("codes", &[(); 200].map(|()| number())).unwrap();
    file.array("distributions", &[(); 9].map(|()| number())).unwrap();
    file.finish().unwrap();
    let table = ReorderingTable::open(&path).unwrap();
    let scores = (0..3001).flat_map(|pair| table.scores(PairId::new(pair)));
    assert!(scores.map(f32::abs).all(|score| score <= 100.0));
}
