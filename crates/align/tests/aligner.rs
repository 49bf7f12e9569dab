//! Training and aligning, on a made-up language pair whose true links are known.

use std::{fs, sync::Mutex};

use mynah_align::{Aligner, Decoding, Error, Linking, Scratch, Symmetrization, TrainOptions};
use mynah_io::{ModelFile, ModelWriter, Stored};
use mynah_vocab::{Corpus, Link, Markup, Placeholder, Progress, Rows};

#[derive(Default)]
struct Text {
    source: Vec<Vec<String>>,
    target: Vec<Vec<String>>,
    links: Vec<Vec<Link>>,
}

impl Text {
    fn new(pairs: usize) -> Self {
        let (mut text, mut random) = (Self::default(), fastrand::Rng::with_seed(1));
        (0..pairs).for_each(|_| text.push(random.usize(2..20), &mut random));
        text
    }

    /// Every seventh word changes places with the next, and the target has particles of its own.
    fn push(&mut self, length: usize, random: &mut fastrand::Rng) {
        let words: Vec<_> = (0..length).map(|_| random.u32(..150)).collect();
        let mut order: Vec<_> = (0..length).collect();
        (1..length)
            .step_by(2)
            .filter(|at| words[at - 1] % 7 == 0)
            .for_each(|at| order.swap(at - 1, at));
        let (mut target, mut links) = (Vec::new(), Vec::new());
        for at in order {
            links.push(Link::new(at as u32, target.len() as u32));
            target.push(format!("{:03}t", words[at]));
            target.extend((random.u8(..8) == 0).then(|| "ga".to_owned()));
        }
        links.sort();
        self.source.push(words.iter().map(|word| format!("s{word:03}")).collect());
        self.target.push(target);
        self.links.push(links);
    }

    fn corpora(&self) -> (Corpus, Corpus) {
        (Corpus::from_sentences(&self.source), Corpus::from_sentences(&self.target))
    }

    fn train(&self, options: &TrainOptions) -> Aligner {
        let (source, target) = self.corpora();
        Aligner::train(&source, &target, options, &|_| {}).unwrap()
    }

    fn align(&self, aligner: &Aligner) -> Rows<Link> {
        let (source, target) = self.corpora();
        aligner.align_corpus(&source, &target, &|_| {}).unwrap()
    }
}

fn f_measure<'a>(rows: impl IntoIterator<Item = (&'a [Link], &'a Vec<Link>)>) -> f64 {
    let (mut right, mut all) = (0, 0);
    for (found, truth) in rows {
        assert!(found.is_sorted_by(|a, b| a < b));
        right += 2 * found.iter().filter(|link| truth.binary_search(link).is_ok()).count();
        all += found.len() + truth.len();
    }
    right as f64 / all as f64
}

fn links(text: &str) -> Vec<Link> {
    text.split_whitespace().map(|link| Link::parse(link).unwrap()).collect()
}

#[test]
fn each_setting_finds_the_true_links() {
    let text = Text::new(600);
    let default = TrainOptions::default();
    for (options, least) in [
        (default, 0.98),
        (TrainOptions::textbook(), 0.93),
        (TrainOptions { prefix_length: 0, word_jumps: false, ..default }, 0.97),
        (TrainOptions { priors: false, agreement: false, ..default }, 0.93),
        (TrainOptions { model1_iterations: Some(1), hmm_iterations: Some(0), ..default }, 0.5),
    ] {
        let score = f_measure(text.align(&text.train(&options)).iter().zip(&text.links));
        assert!(score > least, "{score} with {options:?}");
    }
}

#[test]
fn a_saved_model_gives_the_training_links_again() {
    let (text, folder) = (Text::new(300), tempfile::tempdir().unwrap());
    for options in [TrainOptions::default(), TrainOptions::textbook()] {
        let (trained, path) = (text.train(&options), folder.path().join("model"));
        trained.save(&path).unwrap();
        let (opened, mut scratch) = (Aligner::open(&path).unwrap(), Scratch::default());
        for (pair, links) in text.align(&trained).iter().enumerate() {
            assert_eq!(opened.align(&text.source[pair], &text.target[pair], &mut scratch), links);
        }
    }
}

#[test]
fn threads_change_no_byte() {
    let (text, folder) = (Text::new(2000), tempfile::tempdir().unwrap());
    let [one, several] = [1, 5].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let aligner = pool.install(|| text.train(&TrainOptions::default()));
        aligner.save(folder.path().join("model")).unwrap();
        (fs::read(folder.path().join("model")).unwrap(), pool.install(|| text.align(&aligner)))
    });
    assert!(one == several);
}

#[test]
fn unseen_words_align_by_prefix_and_by_spelling() {
    let (aligner, mut scratch) =
        (Text::new(600).train(&TrainOptions::default()), Scratch::default());
    assert_eq!(
        aligner.align(["S001en", "s002"], ["002t", "001ts"], &mut scratch),
        links("0-1 1-0")
    );
    assert_eq!(aligner.align(["Zoë", "Ågren"], ["agren", "zoe"], &mut scratch), links("0-1 1-0"));
    let huge = "é".repeat(500_000);
    assert_eq!(aligner.align([&huge], [&huge], &mut scratch), links("0-0"));
}

#[test]
fn placeholders_link_to_their_like_and_to_nothing_else() {
    let [url, tag] = [Markup::Url, Markup::Hashtag].map(|kind| Placeholder::new(kind, 0).as_word());
    let (text, mut scratch) = (Text::new(300), Scratch::default());
    for options in [TrainOptions::default(), TrainOptions::textbook()] {
        let (source, target) = ([url, "s001", "s002", url, tag], ["001t", "002t", url, url, "new"]);
        assert_eq!(
            text.train(&options).align(source, target, &mut scratch),
            links("0-2 1-0 2-1 3-3")
        );
    }
}

#[test]
fn empty_pairs_are_reported_and_long_ones_aligned() {
    let mut text = Text::new(600);
    text.source[3].clear();
    text.target[5].clear();
    text.push(10_000, &mut fastrand::Rng::with_seed(2));
    let ((source, target), notices) = (text.corpora(), Mutex::new(String::new()));
    let listen = |news: Progress<'_>| {
        if let Progress::Notice(notice) = news {
            *notices.lock().unwrap() += notice;
        }
    };
    let aligner = Aligner::train(&source, &target, &TrainOptions::default(), &listen).unwrap();
    let notices = notices.into_inner().unwrap();
    assert!(notices.contains("2 of 601 pairs: a side is empty"), "{notices}");
    let found = text.align(&aligner);
    assert!(found.len() == 601 && found[3].is_empty() && found[5].is_empty());
    assert!(f_measure([(&found[600], &text.links[600])]) > 0.97);

    let mut scratch = Scratch::default();
    assert!(
        aligner
            .align(["s001"], &text.target[600], &mut scratch)
            .iter()
            .all(|link| link.source == 0)
    );
}

#[test]
fn lines_of_many_sentences_train_and_align_as_well_as_sentences() {
    let sentences = Text::new(1500);
    for (stop, max_length) in [(Some("."), 256), (None, 256), (None, 40)] {
        let mut lines = Text::default();
        for first in (0..1500).step_by(30) {
            let (mut source, mut target, mut links) = (Vec::new(), Vec::new(), Vec::new());
            for at in first..first + 30 {
                let (i, j) = (source.len() as u32, target.len() as u32);
                // One line leaves four sentences untranslated.
                if !(10..14).contains(&at) {
                    links.extend(
                        sentences.links[at].iter().map(|l| Link::new(l.source + i, l.target + j)),
                    );
                    target
                        .extend(sentences.target[at].iter().cloned().chain(stop.map(String::from)));
                }
                source.extend(sentences.source[at].iter().cloned().chain(stop.map(String::from)));
                links.extend(
                    stop.map(|_| Link::new(source.len() as u32 - 1, target.len() as u32 - 1)),
                );
            }
            links.sort();
            lines.source.push(source);
            lines.target.push(target);
            lines.links.push(links);
        }
        let found = lines.align(&lines.train(&TrainOptions { max_length, ..Default::default() }));
        let [all, gapped] =
            [50, 1].map(|count| f_measure(found.iter().zip(&lines.links).take(count)));
        assert!(
            all > 0.96 && (gapped > 0.85 || max_length == 40),
            "{all}, {gapped}: {stop:?}, {max_length}"
        );
    }
}

#[test]
fn a_corpus_with_nothing_to_learn_still_aligns() {
    for lines in [&[][..], &["", ""], &["a"]] {
        let corpus = Corpus::from_lines(lines);
        for options in [TrainOptions::default(), TrainOptions::textbook()] {
            let aligner = Aligner::train(&corpus, &corpus, &options, &|_| {}).unwrap();
            assert_eq!(aligner.align_corpus(&corpus, &corpus, &|_| {}).unwrap().len(), lines.len());
            assert_eq!(aligner.align(["x"], ["x"], &mut Scratch::default()), links("0-0"));
        }
    }
}

#[test]
fn a_lower_threshold_gives_more_links() {
    let text = Text::new(60);
    let aligner = text.train(&TrainOptions::default());
    let counts = [0.0, 0.3, 0.9, 1.0].map(|threshold| {
        let linking = Linking {
            decoding: Decoding::Posterior { threshold },
            symmetrization: Symmetrization::Union,
        };
        text.align(&aligner.clone().with_linking(linking).unwrap()).items().len()
    });
    assert!(counts.is_sorted_by(|a, b| a > b), "{counts:?}");
}

#[test]
fn wrong_arguments_are_refused() {
    let (one, two) = (Corpus::from_lines(["a"]), Corpus::from_lines(["a", "b"]));
    let default = TrainOptions::default();
    let error = Aligner::train(&one, &two, &default, &|_| {}).unwrap_err();
    assert_eq!(error, Error::DifferentLengths { sources: 1, targets: 2 });
    let decoding = Decoding::Posterior { threshold: f32::NAN };
    for options in [
        TrainOptions { max_length: 1_000_000, ..default },
        TrainOptions { model1_iterations: Some(0), ..default },
        TrainOptions { linking: Linking { decoding, ..default.linking }, ..default },
    ] {
        assert!(matches!(Aligner::train(&one, &one, &options, &|_| {}), Err(Error::Option { .. })));
    }
}

/// Trained with the defaults on the four pairs of the README.
const STORED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/version-1.aligner");

#[test]
fn the_first_format_still_opens() {
    ModelFile::open(STORED).unwrap().verify().unwrap();
    let (aligner, mut scratch) = (Aligner::open(STORED).unwrap(), Scratch::default());
    assert_eq!(aligner.align(["das", "buch"], ["the", "book"], &mut scratch), links("0-0 1-1"));
    assert_eq!(aligner.align(["haus"], ["a", "book", "house"], &mut scratch), links("0-2"));

    let embedded = Aligner::from_bytes(include_bytes!("data/version-1.aligner")).unwrap();
    let [source, target] = [["das boot"], ["the boat"]].map(Corpus::from_lines);
    let further = embedded.train_further(&source, &target, &|_| {}).unwrap();
    assert_eq!(["haus", "boot"].map(|word| further.translations(word)[0].0), ["house", "boat"]);
}

/// Opening checks only part of a large file, so damage can get past the checksums.
#[test]
fn damaged_content_never_panics() {
    let mut sections =
        ["settings", "threshold", "jumps.source", "jumps.target"].map(String::from).to_vec();
    for lexicon in ["prefixes", "words"] {
        sections
            .extend(["rows", "buckets", "same-spelling"].map(|part| format!("{lexicon}.{part}")));
        for side in ["source", "target"] {
            sections.extend(
                ["text", "bounds", "slots", "stats"].map(|part| format!("{lexicon}.{side}.{part}")),
            );
        }
    }
    let (sound, folder) = (ModelFile::open(STORED).unwrap(), tempfile::tempdir().unwrap());
    let (mut random, mut scratch, mut opened) =
        (fastrand::Rng::with_seed(3), Scratch::default(), 0);
    for round in 0..sections.len() * 6 {
        let path = folder.path().join(round.to_string());
        let mut file = ModelWriter::create(&path, Aligner::KIND).unwrap();
        for (index, name) in sections.iter().enumerate() {
            let mut bytes = sound.array::<u8>(name).unwrap().to_vec();
            match (index == round / 6).then_some(round % 6) {
                Some(0) => bytes.clear(),
                Some(1) => bytes.truncate(bytes.len() / 2),
                Some(2) => bytes.fill(0),
                Some(3) => bytes.fill(0xff),
                Some(4) => random.fill(&mut bytes),
                Some(_) => {
                    bytes.iter_mut().rev().skip(8).step_by(3).for_each(|byte| *byte = random.u8(..))
                }
                None => {}
            }
            file.array(name, &bytes).unwrap();
        }
        file.finish().unwrap();
        let Ok(aligner) = Aligner::open(&path) else { continue };
        opened += 1;
        let viterbi = aligner.clone().with_linking(TrainOptions::textbook().linking).unwrap();
        for aligner in [aligner, viterbi] {
            let links = aligner.align(["das", "neue", "haus"], ["the", "house"], &mut scratch);
            assert!(links.iter().all(|link| link.source < 3 && link.target < 2));
            assert!(!aligner.score(["das"], ["the"], &mut scratch).score.is_nan());
            assert!(aligner.dictionary().len() < 100);
        }
    }
    assert!(opened > sections.len());
}
