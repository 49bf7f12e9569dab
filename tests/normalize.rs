//! `mynah-normalize`: training, stored models, and awkward input.

#[path = "../benches/shared/normalization.rs"]
mod normalization;
mod shared;

use std::{
    fs,
    io::{BufRead, BufReader, Write},
    path::{Path, PathBuf},
    process::Stdio,
};

use assert_cmd::Command;
use mynah_bleu::{Bleu, Scorer};
use mynah_decoder::Decoder;
use mynah_io::{ModelFile, ModelFolder, ModelKind, ModelWriter, Stored, TextOptions, TextReader};
use mynah_normalize::{LanguageModels, Model, Normalizer, NormalizerFolder, Scratch, TrainingText};
use mynah_phrase::PhraseTable;
use mynah_reorder::ReorderingTable;
use normalization::{accuracy, changed_words, error_reduction, mended_and_harmed, training};
use shared::{command, command_path, contents, error_of, output_of, outside, outside_lines};

/// Trained on every kind of file, in the language of `toy_messages`.
const VERSION_1: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/normalizer-version-1");

type Message = Vec<(String, String)>;

fn normalize() -> Command {
    command("mynah-normalize")
}

fn with_model(model: &Path, flags: &[&str], input: &str) -> String {
    output_of(normalize().arg("--model").arg(model).args(flags).write_stdin(input))
}

/// Messages of an invented language, as noisy tokens with their forms. `k` is `kai` before a verb and
/// `kun` before a noun, nouns lose their vowels, and names their capital.
fn toy_messages(count: usize) -> Vec<Message> {
    let nouns = ["bolama", "tirenu", "masoki", "pelivo", "durane", "sekuto", "gavile", "ronipe"];
    let (verbs, names) = (["hop", "wex", "zub", "fiz"], ["Ostra", "Ulmar"]);
    let mut random = fastrand::Rng::with_seed(1);
    let message = |_| {
        let [noun, verb, name] =
            [&nouns[..], &verbs, &names].map(|words| words[random.usize(..words.len())]);
        let short =
            if random.bool() { noun.replace(['a', 'e', 'i', 'o', 'u'], "") } else { noun.into() };
        let mut phrases = [[("k", "kai"), (verb, verb)], [("k", "kun"), (&short, noun)]];
        random.shuffle(&mut phrases);
        let name = (name.to_lowercase(), name.to_owned());
        let words = [("ja", "Ja")].into_iter().chain(phrases.into_iter().flatten());
        words.map(|(token, form)| (token.to_owned(), form.to_owned())).chain([name]).collect()
    };
    (0..count).map(message).collect()
}

/// The manual's program.
fn with_library(model: &Path, input: &str) -> Result<String, mynah_io::Error> {
    let translator = Decoder::open::<PhraseTable, mynah_lm::Model, ReorderingTable>;
    let folder = NormalizerFolder::open(model)?;
    let normalizer = Normalizer::open_with::<mynah_lm::Model, _>(&folder, translator)?;
    let mut scratch = Scratch::default();
    Ok(input.lines().map(|line| normalizer.normalize(line, &mut scratch).text + "\n").collect())
}

/// Writes every kind of training file, and returns the command that trains on them. The standard
/// sentences have a word that no noisy one has, which only translation can supply.
fn train(folder: &Path, count: usize, out: &str) -> Command {
    let messages = toy_messages(count);
    let lines = |line: &dyn Fn(&Message) -> String| {
        messages.iter().map(|message| line(message) + "\n").collect::<String>()
    };
    let side = |message: &Message, side: usize| {
        message.iter().map(|pair| [&*pair.0, &pair.1][side]).collect::<Vec<_>>().join(" ")
    };
    let tag = |token: &str| if token == "k" { "ADP" } else { "X" };
    for (name, text) in [
        ("raw", lines(&|message| side(message, 0))),
        ("std", lines(&|message| side(message, 1).replace("Ja ", "Ja, es ") + "!")),
        (
            "tokens",
            lines(&|message| {
                message.iter().map(|(token, form)| format!("{token}\t{form}\n")).collect()
            }),
        ),
        (
            "tags",
            lines(&|message| {
                message.iter().map(|(token, _)| format!("{token}\t{}\n", tag(token))).collect()
            }),
        ),
    ] {
        fs::write(folder.join(name), text).unwrap();
    }
    let mut train = normalize();
    train.current_dir(folder).args(["train", "--lang", "xx", "--out", out]);
    train.args("--pairs raw std --lexnorm tokens --standard std --noisy raw --pos tags".split(' '));
    train
}

#[test]
fn training_learns_a_new_language_alike_on_any_number_of_threads() {
    let folder = tempfile::tempdir().unwrap();
    output_of(train(folder.path(), 300, "one").args(["--threads", "1"]));
    output_of(train(folder.path(), 300, "three").args(["--threads", "3"]));
    let model = folder.path().join("one");
    assert!(contents(&model) == contents(&folder.path().join("three")));

    let raw = fs::read_to_string(folder.path().join("raw")).unwrap();
    assert_eq!(with_library(&model, &raw).unwrap(), with_model(&model, &[], &raw));

    let line = "ja k hop k blm ostra\n";
    assert_eq!(with_model(&model, &["--verify"], line), "Ja, es kai hop kun bolama Ostra!\n");
    assert_eq!(
        with_model(&model, &["--without", "translation"], line),
        "Ja, kai hop kun bolama Ostra!\n"
    );
    let json: serde_json::Value =
        serde_json::from_str(&with_model(&model, &["--json"], line)).unwrap();
    let inserted = &json["changes"][1];
    assert_eq!((&inserted["span"]["start"], &inserted["replacement"]), (&2.into(), &", es".into()));

    // The last but one is a misspelling that training never saw.
    let tokens = "ja\nk\nwex\nk\ngvile\nulmar\n\n";
    assert_eq!(
        with_model(&model, &["--tokens"], tokens),
        "ja\tJa\nk\tkai\nwex\twex\nk\tkun\ngvile\tgavile\nulmar\tUlmar\n\n"
    );
    assert_eq!(with_model(&model, &["--tags"], "ja\nk\n"), "ja\tX\nk\tADP\n");
    let markup = "ja k hop <s> | [X] 77 https://example.org/a k @kim\n";
    assert!(with_model(&model, &[], markup).contains("<s> | [X] 77 https://example.org/a"));
    assert!(
        with_model(&model, &[], &line.trim().replace("ostra", "ostra ").repeat(2000))
            .matches("bolama")
            .count()
            == 2000
    );
}

#[test]
fn any_one_kind_of_file_trains_a_model_that_keeps_the_built_in_english() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("text"), "We like tea.\n").unwrap();
    fs::write(folder.path().join("table"), "we\twe\nlk\tlike\n").unwrap();
    for files in ["--standard text", "--noisy text", "--pairs text text", "--lexnorm table"] {
        output_of(
            normalize()
                .current_dir(&folder)
                .args(["train", "--out", "model"])
                .args(files.split(' ')),
        );
        let output =
            with_model(&folder.path().join("model"), &[], "RT @kim: i luv u in new york!!!\n");
        assert_eq!(output, "I love you in New York!\n", "{files}");
    }
}

#[test]
fn what_the_annotation_always_changed_stays_where_it_is_meant() {
    let folder = tempfile::tempdir().unwrap();
    let table = "it\tit\n4\tfor\nme\tme\ntom\ttomorrow\n\n".repeat(40);
    fs::write(folder.path().join("table"), table).unwrap();
    output_of(normalize().current_dir(&folder).args("train --out m --lexnorm table".split(' ')));
    assert_eq!(
        with_model(&folder.path().join("m"), &[], "tom bring it 4 me tom\nTom has 4 cats lol :)\n"),
        "Tomorrow bring it for me tomorrow.\nTom has 4 cats, lol.\n"
    );
}

#[test]
fn the_training_readers_take_files_as_people_save_them() {
    type Form = fn(&str) -> Vec<u8>;
    let model_bytes = |form: Form| {
        let files = ["cafe lol <s>\n\nu ok\n", "Café <s>.\n \nYou ok?\n", "cafe\tcafé\n\nu\tyou\n"];
        let files = files.map(form);
        let read = |at: usize| TextReader::new("f", &files[at][..], Default::default()).unwrap();
        let mut text = TrainingText::new("xx");
        text.read_pairs(read(0), read(1)).unwrap();
        text.read_noisy(read(0)).unwrap();
        text.read_standard(read(1)).unwrap();
        text.read_annotated(read(2)).unwrap();
        text.read_tagged(read(2)).unwrap();
        let file = tempfile::tempdir().unwrap();
        text.train(estimate, &|_| {}).unwrap().model.save(file.path().join("m")).unwrap();
        fs::read(file.path().join("m")).unwrap()
    };
    let forms: [Form; 5] = [
        |text| text.trim_end().into(),
        |text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| text.replace('é', "e\u{301}").into(),
        |text| text.replace(' ', &" \u{a0}\r\u{2028}\u{3000}".repeat(3)).into(),
    ];
    let clean = model_bytes(|text| text.into());
    for (number, form) in forms.into_iter().enumerate() {
        assert!(model_bytes(form) == clean, "form {number}");
    }
}

fn estimate(corpus: &mynah_vocab::Corpus) -> anyhow::Result<mynah_lm::Model> {
    Ok(mynah_lm::Model::train(corpus, &mynah_lm::Options::of_order(3), &|_| {})?)
}

#[test]
fn a_model_of_version_1_opens() {
    let model = Path::new(VERSION_1);
    // Only the translator supplies `es`.
    let (line, known) = ("ja k hop k msk ostra\n", "Ja, es kai hop kun masoki Ostra!\n");
    assert_eq!(with_model(model, &["--verify", "--lang", "xx"], line), known);
    assert_eq!(with_library(model, line).unwrap(), known);
    assert_eq!(with_model(model, &["--tokens"], "ja\nk\nwex\n"), "ja\tJa\nk\tkai\nwex\twex\n");
    assert_eq!(with_model(model, &["--tags"], "ja\nk\n"), "ja\tX\nk\tADP\n");
    assert!(
        error_of(normalize().args(["--model", VERSION_1, "--lang", "fr"]))
            .contains("not of the language")
    );
}

fn model_file(folder: &Path) -> PathBuf {
    folder.join(
        &NormalizerFolder::open(folder)
            .unwrap()
            .settings::<mynah_normalize::NormalizerManifest>()
            .unwrap()
            .model,
    )
}

/// Opening checks a small file's checksums, so the damage is written with valid ones.
#[test]
fn damaged_content_never_panics() {
    let folder = NormalizerFolder::open(VERSION_1).unwrap();
    let good = ModelFile::open(model_file(VERSION_1.as_ref())).unwrap();
    let table =
        &good.bytes()[u64::from_le_bytes(good.bytes()[40..48].try_into().unwrap()) as usize..];
    let names: Vec<_> = table
        .chunks(64)
        .map(|entry| str::from_utf8(&entry[..40]).unwrap().trim_end_matches('\0'))
        .collect();
    let (scratch, mut random, mut opened) =
        (tempfile::tempdir().unwrap(), fastrand::Rng::with_seed(1), 0);
    let path = scratch.path().join("damaged");
    for round in 0..4 * names.len() {
        let mut damaged =
            ModelWriter::create(&path, ModelKind { version: 1, ..Model::KIND }).unwrap();
        for (index, name) in names.iter().enumerate() {
            let mut bytes = good.array::<u8>(name).unwrap().to_vec();
            if index == round % names.len() && round < names.len() {
                bytes.truncate(bytes.len() / 16 * 8);
            } else if index == round % names.len() {
                bytes.iter_mut().for_each(|byte| {
                    *byte = [*byte, *byte, *byte, 0, 0x7f, 0xff][random.usize(..6)]
                });
            }
            damaged.array(name, &bytes).unwrap();
        }
        damaged.finish().unwrap();
        let Ok(model) = Model::open(&path) else { continue };
        let manifest: mynah_normalize::NormalizerManifest = folder.settings().unwrap();
        let [standard, noisy, cased] =
            [&manifest.standard_lm, &manifest.noisy_lm, &manifest.cased_lm]
                .map(|file| folder.load::<mynah_lm::Model>(file).unwrap());
        let (normalizer, scratch) = (
            Normalizer::new(model, LanguageModels { standard, noisy, cased }),
            &mut Scratch::default(),
        );
        let line = "ja k @kim k #hopmasoki hop msk maso ki tirenuuu ostra";
        normalizer.normalize(line, scratch);
        assert_eq!(normalizer.normalize_tokens(line.split(' '), scratch).len(), 11);
        opened += 1;
    }
    assert!(opened > names.len());
}

#[test]
fn random_tables_are_read_or_refused_by_line_and_train_without_a_panic() {
    let parts = [
        "u", "you", "é", "e\u{301}", "^", "$", "#", ".", "RT", "@a", " ", "\u{a0}", "\t", "\t",
        "\n", "\n", "\r", "<s>", "İ",
    ];
    let (mut random, mut text, english) =
        (fastrand::Rng::with_seed(1), TrainingText::new("xx"), Normalizer::english());
    let mut piece = |len: usize| {
        (0..random.usize(..len)).map(|_| parts[random.usize(..parts.len())]).collect::<String>()
    };
    for _ in 0..600 {
        let table = format!("{}\t{}\n{}\t{}", piece(4), piece(4), piece(3), piece(3));
        let reader = || TextReader::new("table", table.as_bytes(), TextOptions::default()).unwrap();
        let own = english
            .clone()
            .read_short_forms(reader())
            .map(|own| drop(own.normalize(&table, &mut Scratch::default())));
        for error in [text.read_annotated(reader()), own].into_iter().filter_map(Result::err) {
            assert!(error.to_string().starts_with("table, line "), "{error}");
        }
        let common = piece(12);
        text.add_pair(&(piece(3) + &common), &(common + &piece(3)));
    }
    let trained = text.train(estimate, &|_| {}).unwrap();
    let (normalizer, scratch) =
        (Normalizer::new(trained.model, trained.language_models), &mut Scratch::default());
    for line in (0..600).map(|_| piece(12)) {
        let changes = normalizer.normalize(&line, scratch).changes;
        assert!(
            changes.is_sorted_by(|first, second| first.span.end <= second.span.start),
            "{line:?}"
        );
    }
}

#[test]
fn a_bad_line_is_reported_and_the_others_stay_in_place() {
    let input =
        [&b"thx\nso caf\xe9\n"[..], "a".repeat(2000).as_bytes(), b"\nhola que tal\n"].concat();
    let result = normalize().args(["--max-line-bytes", "1K"]).write_stdin(input).assert().failure();
    assert_eq!(result.get_output().stdout, b"Thanks.\n\n\nhola que tal\n");
    let messages = String::from_utf8_lossy(&result.get_output().stderr).into_owned();
    for part in
        ["line 2: not UTF-8", "--encoding", "line 3: longer", "another language, first line 4"]
    {
        assert!(messages.contains(part), "{messages}");
    }
    assert_eq!(
        output_of(
            normalize().args(["--encoding", "latin1"]).write_stdin(&b"so caf\xe9 it is\n"[..])
        ),
        "So café it is.\n"
    );
}

#[test]
fn each_line_comes_out_before_the_next_goes_in_and_a_closed_output_is_no_error() {
    let mut command = std::process::Command::new(command_path("mynah-normalize"));
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let (mut input, mut line) = (child.stdin.take().unwrap(), String::new());
    input.write_all(b"thx m8\n").unwrap();
    BufReader::new(child.stdout.take().unwrap()).read_line(&mut line).unwrap();
    assert_eq!(line, "Thanks mate.\n");
    input.write_all(b"more\n").unwrap();
    drop(input);
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty());
}

#[test]
fn options_keep_markup_add_short_forms_and_give_reasons() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("own"), "\nbbl\tbe back later\r\n").unwrap();
    let flags =
        ["--keep-markup", "--without", "casing,punctuation", "--short-forms", "own", "--json"];
    assert_eq!(
        output_of(normalize().current_dir(&folder).args(flags).write_stdin("@é bbl :)")),
        concat!(
            r#"{"text":"@é be back later :)","foreign":false,"changes":[{"span":{"start":4,"end":7},"#,
            r#""original":"bbl","replacement":"be back later","reason":"short-form"}]}"#,
            "\n"
        )
    );
    assert!(
        error_of(normalize().args(["--without", "spleling"]))
            .contains("language-filter, emoticons")
    );
}

#[test]
fn faults_are_named_and_leave_the_previous_model() {
    let folder = tempfile::tempdir().unwrap();
    let file = |name: &str| folder.path().join(name);
    output_of(&mut train(folder.path(), 8, "model"));
    let before = contents(&file("model"));
    let many_tags: String = (0..300).map(|tag| format!("a\t{tag}\n")).collect();
    for (name, text) in
        [("short", "a\n\n"), ("wide", "a\tb\n1\tc\td\n"), ("many", &many_tags), ("empty", "")]
    {
        fs::write(file(name), text).unwrap();
    }
    for (arguments, cause) in [
        ("model --pairs raw short", "raw has 8 lines but short has 2"),
        ("model --lexnorm raw", "raw, line 1: no tab"),
        ("model --pos wide", "wide, line 2: more than two columns"),
        ("model --pos many", "300 distinct tags"),
        ("model --standard empty", "no text to train on"),
        ("model --lang fr --noisy raw", "no standard text of language `fr`"),
        ("model --noisy missing", "missing"),
        (". --noisy raw", "already holds something"),
    ] {
        let message = error_of(
            normalize().current_dir(&folder).args(["train", "--out"]).args(arguments.split(' ')),
        );
        assert!(message.contains(cause), "{message}");
        assert!(contents(&file("model")) == before);
    }
    let skipping = normalize()
        .current_dir(&folder)
        .args("train --out other --pairs short short".split(' '))
        .assert()
        .success();
    assert!(
        String::from_utf8_lossy(&skipping.get_output().stderr)
            .contains("skipped 1 of the pairs for an empty side")
    );

    let path = model_file(&file("model"));
    let bytes = fs::read(&path).unwrap();
    for (damaged, cause) in
        [(&bytes[..bytes.len() / 2], "truncated"), (b"text", "not a mynah model")]
    {
        fs::remove_file(&path).unwrap();
        fs::write(&path, damaged).unwrap();
        let message = error_of(normalize().arg("--model").arg(file("model")));
        assert!(message.contains(cause) && message.contains("model-"), "{message}");
    }
}

#[test]
fn the_measures_agree_with_counts_by_hand() {
    let (gold, found) =
        ("u\tyou\nr\tare\n\nim\ti'm\nn\tand\na\ta\n", "u\tyou\nr\tare\n\nim\ti'm\nn\tn\na\tan\n");
    assert_eq!((error_reduction(gold, found), accuracy(gold, found)), (50.0, 60.0));
    let [raw, standard, found] =
        ["u gonna c my ex lol", "You going to see my ex, lol.", "You going to c my expensive"];
    assert_eq!(mended_and_harmed(raw, standard, "You going to see my ex"), [3, 1]);
    assert_eq!(mended_and_harmed(raw, standard, found), [2, 2]);
    assert_eq!(changed_words("a b c\nd e\n", "a c\nd f g\n"), 60.0);
}

fn outside_text(path: &str) -> String {
    outside_lines(&format!("data/{path}")).join("\n") + "\n"
}

fn trained(language: &str) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    output_of(normalize().args(training(language, &outside("data"), folder.path())));
    folder
}

#[test]
#[ignore = "needs MYNAH_DATA"]
fn english_reaches_its_scores() {
    let model = trained("en");
    let [tokens, tags, news] =
        ["normalize/lexnorm-en.dev.tsv", "normalize/pos/test.tsv", "de-en/news-test.en.gz"]
            .map(outside_text);
    let messages = with_model(model.path(), &[], &outside_text("normalize/sms.test.raw"));
    let scorer =
        Scorer::new(Bleu::default(), &[outside_lines("data/normalize/sms.test.std")]).unwrap();
    let built_in =
        |flags: &[&str], input: &str| output_of(normalize().args(flags).write_stdin(input));
    for (score, least) in [
        (error_reduction(&tokens, &built_in(&["--tokens"], &tokens)), 56.0),
        (error_reduction(&tokens, &with_model(model.path(), &["--tokens"], &tokens)), 74.5),
        (accuracy(&tags, &with_model(model.path(), &["--tags"], &tags)), 88.0),
        (scorer.corpus_score(&messages.lines().collect::<Vec<_>>()).unwrap().value, 62.0),
        (100.0 - changed_words(&news, &built_in(&[], &news)), 99.5),
        (100.0 - changed_words(&news, &with_model(model.path(), &[], &news)), 99.5),
    ] {
        assert!(score >= least, "{score} is under {least}");
    }
}

#[test]
#[ignore = "needs MYNAH_DATA"]
fn real_posts_are_mended_and_hardly_harmed() {
    let [raw, standard] = ["social/dev.raw.en", "social/dev.en"].map(outside_text);
    let scorer = Scorer::new(Bleu::default(), &[outside_lines("data/social/dev.en")]).unwrap();
    let built_in = output_of(normalize().write_stdin(&*raw));
    for (text, least) in [(built_in, 69.0), (with_model(trained("en").path(), &[], &raw), 70.7)] {
        let [mended, harmed] = mended_and_harmed(&raw, &standard, &text);
        assert!(mended >= 400 && 100 * harmed <= 2 * mended, "{mended} mended, {harmed} harmed");
        assert!(scorer.corpus_score(&text.lines().collect::<Vec<_>>()).unwrap().value >= least);
    }
}

#[test]
#[ignore = "needs MYNAH_DATA"]
fn german_reaches_its_score() {
    let tokens = outside_text("normalize/lexnorm-de.dev.tsv");
    let score = error_reduction(&tokens, &with_model(trained("de").path(), &["--tokens"], &tokens));
    assert!(score >= 57.0, "{score}");
}
