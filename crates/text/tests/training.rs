//! Preparing training text, and the stored text model.

mod shared;

use std::{fs, path::Path, sync::Mutex};

use mynah_io::{Error, ModelFile, ModelWriter, Stored, TextOptions, TextReader};
use mynah_text::{Pipeline, Preparation, Skipped, TextModel, TrainingText};
use mynah_vocab::{Corpus, Progress, Words};
use shared::*;

fn reader<'a>(name: &str, text: &'a str) -> TextReader<'a> {
    TextReader::new(name, text.as_bytes(), TextOptions::default()).unwrap()
}

fn lines(corpus: &Corpus) -> Vec<String> {
    (0..corpus.len()).map(|line| corpus.words(line).collect::<Words>().to_string()).collect()
}

#[test]
fn the_targets_placeholders_are_numbered_after_the_sources() {
    let mut text = TrainingText::raw(german_to_english());
    text.add_pairs([("RT @a: #Eins #WM @b", "RT @b: #wm #one #more @a")]);
    let corpora = text.finish(&|_| {});
    assert_eq!(lines(&corpora.source), ["rt <mention1> : <hashtag1> <hashtag2> <mention2>"]);
    assert_eq!(
        lines(&corpora.target),
        ["rt <mention2> : <hashtag2> <hashtag1> <hashtag3> <mention1>"]
    );
    let more = corpora.model.unwrap().read_target(reader("more", "Go #A “#B”!!\n\nx.org")).unwrap();
    assert_eq!(lines(&more), ["go <hashtag1> \" <hashtag2> \" !", "", "<url1>"]);
}

#[test]
fn unfit_pairs_are_skipped_and_counted() {
    let (source, target) =
        (format!("a\n\n{}\nb\nc", "w ".repeat(81)), format!("x\ny\nz\n{}\nv", "w ".repeat(10)));
    let mut text = TrainingText::tokenized();
    assert_eq!(text.add_pairs([("Erst, so", "First.")]), 0..1);
    assert_eq!(text.add_files(reader("s", &source), reader("t", &target), &|_| {}).unwrap(), 1..3);
    let notices = Mutex::new(Vec::new());
    let corpora = text.finish(&|news| {
        if let Progress::Notice(notice) = news {
            notices.lock().unwrap().push(notice.to_owned());
        }
    });
    assert_eq!(lines(&corpora.source), ["Erst, so", "a", "c"]);
    assert_eq!(corpora.skipped, Skipped { empty: 1, too_long: 1, unequal: 1 });
    let notice = "skipped 3 of 6 pairs: 1 with an empty side, 1 over 80 words, 1 with one side over 9 times the other";
    assert_eq!(*notices.lock().unwrap(), [notice]);
}

#[test]
fn files_of_different_lengths_are_refused_with_both_counts() {
    let error =
        TrainingText::tokenized().add_files(reader("s", "a\nb\nc"), reader("t", "x\n"), &|_| {});
    assert!(matches!(error, Err(Error::DifferentLengths { first_lines: 3, second_lines: 1, .. })));
}

#[test]
fn files_as_people_save_them_give_the_same_corpora() {
    let read = |bytes: &[u8]| {
        let reader = || TextReader::new("f", bytes, TextOptions::default());
        let mut text = TrainingText::raw(german_to_english());
        text.add_files(reader()?, reader()?, &|_| {})?;
        let corpora = text.finish(&|_| {});
        let more = corpora.model.unwrap().read_target(reader()?)?;
        Ok::<_, Error>([corpora.source, corpora.target, more].map(|corpus| lines(&corpus)))
    };
    let clean = "für <s> |||\n\n<url1> &amp; [x]\n";
    let kept = ["für <s> |||", "<url1> & [ x ]"];
    for form in [
        clean.into(),
        clean.trim_end().into(),
        format!("\u{feff}{}", clean.replace('\n', "\r\n")).into_bytes(),
        format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        clean.replace('ü', "u\u{308}").replace(' ', " \t\r\u{2028}\u{a0}\u{3000}").into_bytes(),
    ] {
        assert_eq!(read(&form).unwrap(), [&kept[..], &kept, &[kept[0], "", kept[1]]]);
    }
    assert!(matches!(read(b"a\nf\xfcr"), Err(Error::Encoding { line: 2, .. })));
}

#[test]
fn rare_compounds_are_split_and_first_words_truecased() {
    let prepared = |preparation| {
        let mut text = TrainingText::raw(preparation);
        text.add_pairs([("Das Spiel, der Fußball", "In Rome the game"); 40]);
        text.add_pairs([("Ein Fußballspiel, 1,5", "\"The football-game\". Rome")]);
        let corpora = text.finish(&|_| {});
        [corpora.source, corpora.cased.unwrap()].map(|corpus| lines(&corpus).remove(40))
    };
    let full = german_to_english();
    assert_eq!(prepared(full), ["ein fußball spiel , 1.5", "\" the football @-@ game \" . Rome"]);
    let textbook = Preparation::textbook(full.source, full.target);
    assert_eq!(prepared(textbook), ["ein fußballspiel , 1,5", "\" the football-game \" . Rome"]);
}

#[test]
fn the_result_is_the_same_on_any_number_of_threads() {
    let mut random = fastrand::Rng::with_seed(2);
    let mut line = || format!("W{} w{}", random.u16(..), random.u8(..));
    let pairs: Vec<_> = (0..40_000).map(|_| (line(), line())).collect();
    let folder = tempfile::tempdir().unwrap();
    let [one, three] = [1, 3].map(|threads| {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
            let mut text = TrainingText::raw(german_to_english());
            text.add_pairs(pairs.iter().cloned());
            let (corpora, path) = (text.finish(&|_| {}), folder.path().join("text"));
            corpora.model.unwrap().save(&path).unwrap();
            (
                fs::read(path).unwrap(),
                corpora.source.sentences().clone(),
                corpora.target.sentences().clone(),
            )
        })
    });
    assert!(one == three);
}

const SAMPLE: &str = "Das Fußballspiel ist suuuper, schoen das Handy Mannschfat Trainers";

fn stored_path() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/text-v1.mynah"))
}

#[test]
fn a_model_of_the_first_format_opens() {
    let model = TextModel::open(stored_path()).unwrap();
    assert_eq!(model.preparation(), german_to_english());
    let output = translate(&Pipeline::new(model, None), SAMPLE);
    assert_eq!(output.text, "The football game is greeeat, beautiful the phone team coach");
}

/// Checksums catch accidents in a small file, so these files get valid ones.
#[test]
fn damaged_content_never_panics() {
    let parts = |name| ["text", "bounds", "slots"].map(|part| format!("{name}.{part}"));
    let mut sections = ["words", "mixed.lower", "mixed.cased"].map(parts).concat();
    sections.extend(["preparation", "entries"].map(String::from));
    let (whole, folder) = (ModelFile::open(stored_path()).unwrap(), tempfile::tempdir().unwrap());
    let casing = corpora(german_to_english()).cased.as_ref().map(Bigrams::new);
    let (mut random, mut opened) = (fastrand::Rng::with_seed(3), 0);
    for _ in 0..200 {
        let (path, victim) = (folder.path().join("text"), random.choice(&sections).unwrap());
        let mut file =
            ModelWriter::create(&path, mynah_io::ModelKind { version: 1, ..TextModel::KIND })
                .unwrap();
        for name in &sections {
            let mut bytes = whole.array::<u8>(name).unwrap().to_vec();
            for _ in 0..if name == victim { 1 << random.u8(..9) } else { 0 } {
                let at = random.usize(..bytes.len());
                bytes[at] = random.choice([0, 1, 60, 97, 255]).unwrap();
            }
            file.array(name, &bytes).unwrap();
        }
        file.finish().unwrap();
        if let Ok(model) = TextModel::open(&path) {
            translate(&Pipeline::new(model, casing.clone()), SAMPLE);
            opened += 1;
        }
    }
    assert!(opened > 100);
}

#[test]
fn old_german_spelling_is_learnt_as_the_usual_one() {
    let mut text = TrainingText::raw(Preparation::new(
        mynah_text::Language::English,
        mynah_text::Language::German,
    ));
    text.add_pairs(["daß Maße groß", "dass Masse", "dass Masse"].map(|line| ("a b", line)));
    assert!(text.finish(&|_| {}).target.words(0).eq(["dass", "maße", "groß"]));
}
