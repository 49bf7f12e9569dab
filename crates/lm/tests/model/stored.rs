//! The model file.

use fastrand::Rng;
use mynah_io::{ModelFile, ModelWriter, Stored};
use mynah_lm::{Classes, Layout, Model, Options, Predictor};
use mynah_vocab::{Corpus, LanguageModel, Query};

use crate::{oracle::kneser_ney, support::*};

/// `mynah-lm build --order 3` of [`STORED_TEXT`].
const STORED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/version-1.lm");
const STORED_TEXT: [&str; 3] = ["the cat sat on the mat", "the dog sat", "a cat ran"];

#[test]
fn the_first_format_still_opens() {
    ModelFile::open(STORED).unwrap().verify().unwrap();
    let model = Model::open(STORED).unwrap();
    let expected = kneser_ney(&STORED_TEXT.map(String::from), &Options::of_order(3));
    listing(&model).assert_close(&expected);
    listing(&Model::from_bytes(include_bytes!("../data/version-1.lm")).unwrap())
        .assert_close(&expected);
    assert_scores_as(&model, &expected, &STORED_TEXT);
    assert_scores_as(&model, &expected, &["a dog sat on the new cat"]);
}

/// Opening checks only part of a large file, so damage can get past the checksums.
#[test]
fn damaged_content_never_panics() {
    let (lines, folder) = (text(40, 30, 1), tempfile::tempdir().unwrap());
    let (corpus, options) = (Corpus::from_lines(&lines), Options::of_order(3));
    let classes = Classes::cluster(&corpus, 8, &|_| {}).unwrap();
    let of_classes = Model::train_on_classes(&corpus, &classes, &options, &|_| {}).unwrap();
    let (of_words, path) = (train(&lines, &options), folder.path().join("model"));
    let (mut random, mut opened) = (Rng::with_seed(1), 0);
    let compact = train(&lines, &Options { layout: Layout::COMPACT, ..options });
    for model in [&of_words, &of_classes, &compact] {
        model.save(&path).unwrap();
        let sound = ModelFile::open(&path).unwrap();
        let sections = "counts words.text words.bounds words.slots members.text members.bounds \
                        members.slots classes unigrams ranges.2 buckets.2 ranges.3 buckets.3";
        let parts = ["ranges", "log10s", "backoffs", "anchors", "offsets", "buckets"];
        let parts =
            parts.iter().flat_map(|part| [2, 3].map(|order| format!("compact.{part}.{order}")));
        let sections = sections.split(' ').map(String::from).chain(parts);
        let sections: Vec<_> = sections.filter(|name| sound.has(name)).collect();
        for (damaged, way) in sections.iter().flat_map(|name| (0..8).map(move |way| (name, way))) {
            let mut file = ModelWriter::create(&path, Model::KIND).unwrap();
            for name in &sections {
                let mut bytes = sound.array::<u8>(name).unwrap().to_vec();
                if name == damaged {
                    damage(&mut bytes, way, &mut random);
                }
                file.array(name, &bytes).unwrap();
            }
            file.finish().unwrap();
            if let Ok(model) = Model::open(&path) {
                use_in_every_way(&model, &of_words, &lines);
                opened += 1;
            }
        }
    }
    assert!(opened > 50, "{opened}");
}

fn damage(bytes: &mut Vec<u8>, way: usize, random: &mut Rng) {
    let len = bytes.len();
    match way {
        0 => bytes.clear(),
        1 => bytes.truncate(len / 2),
        2 => bytes.fill(0),
        3 => bytes.fill(0xff),
        4 => random.fill(bytes),
        5 => random.fill(&mut bytes[..len / 2]),
        6 => (0..4).for_each(|_| bytes[random.usize(..len)] ^= 1 << random.u8(..8)),
        _ => bytes.iter_mut().step_by(4).for_each(|byte| *byte = random.u8(..)),
    }
}

fn use_in_every_way(model: &Model, sound: &Model, lines: &[String]) {
    for line in lines {
        assert_eq!(model.score_line(line).tokens as usize, line.split(' ').count() + 1);
        let (mut state, mut queries) = (model.start_state(), Vec::new());
        for word in line.split(' ').map(|word| model.id(word)) {
            queries.push(Query { state, word, log10: 0.0 });
            state = model.score(&state, word).1;
        }
        model.score_batch(&mut queries);
    }
    model.write_arpa(std::io::sink(), &|_| {}).unwrap();
    let _ = model.revised(2, |log10| log10);
    let _ =
        model.to_layout(Layout::Compact { probability_bits: 4, backoff_bits: 4 }, 1 << 30, &|_| {});
    let predictor = Predictor::new(model);
    predictor.next_words(&model.state_after(&lines[0])).for_each(drop);
    predictor.sample(&model.state_after(&lines[0]), || 0.5);
    let _ = Model::fit_mix(&[model, sound], &Corpus::from_lines(&lines[..3]));
    let _ = Model::mix(&[model, sound], &[0.5, 0.5], &|_| {});
}
