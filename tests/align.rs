//! `mynah-align`, and the aligner on real data.

mod shared;

use std::fs;

use assert_cmd::Command;
use mynah_align::{Aligner, Gold, Symmetrization, TrainOptions, read_links};
use mynah_io::{TextOptions, TextReader};
use mynah_vocab::Corpus;
use shared::{command, error_of, output_of, outside};
use tempfile::TempDir;

const SOURCE: &str = "das haus\ndas buch\n\nein buch\nein grünes haus\n";
const TARGET: &str = "the house\nthe book\nalone\na book\na green house\n";
const LINKS: &str = "0-0 1-1\n0-0 1-1\n\n0-0 1-1\n0-0 1-1 2-2\n";
const FILES: &str = "--source source --target target";

struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        folder.write("source", SOURCE).write("target", TARGET);
        folder
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> &Self {
        fs::write(self.0.path().join(name), bytes).unwrap();
        self
    }

    fn align(&self, arguments: &str) -> Command {
        let mut align = command("mynah-align");
        align.current_dir(self.0.path()).args(arguments.split(' '));
        align
    }

    #[track_caller]
    fn refuses(&self, arguments: &str, parts: &[&str]) {
        let message = error_of(&mut self.align(arguments));
        assert!(parts.iter().all(|part| message.contains(part)), "{message}");
    }
}

#[test]
fn two_files_one_file_and_a_saved_model_agree() {
    let folder = Folder::new();
    let pairs: String =
        SOURCE.lines().zip(TARGET.lines()).map(|(a, b)| format!("{a} ||| {b}\n")).collect();
    folder.write("pairs", &pairs);
    for setting in ["--save model", "--save model --textbook"] {
        assert_eq!(output_of(&mut folder.align(&format!("{FILES} {setting}"))), LINKS);
        assert_eq!(output_of(&mut folder.align(&format!("{FILES} --model model"))), LINKS);
        assert_eq!(output_of(&mut folder.align("-i pairs --model model")), LINKS);
    }
    assert_eq!(output_of(folder.align("-i -").write_stdin(pairs)), LINKS);
}

#[test]
fn tabs_separate_the_sides_as_bars_do() {
    let folder = Folder::new();
    let pairs: String =
        SOURCE.lines().zip(TARGET.lines()).map(|(a, b)| format!("{a}\t{b}\n")).collect();
    assert_eq!(output_of(folder.align("-i - --save model").write_stdin(&*pairs)), LINKS);
    assert_eq!(output_of(folder.align("-i - --model model").write_stdin(&*pairs)), LINKS);
}

#[test]
fn scores_probabilities_and_tables_come_beside_the_links() {
    let folder = Folder::new();
    let read = |name| fs::read_to_string(folder.0.path().join(name)).unwrap();
    assert_eq!(
        output_of(&mut folder.align(&format!("{FILES} --save model --scores scores"))),
        LINKS
    );
    let scores: Vec<f32> = read("scores").lines().map(|line| line.parse().unwrap()).collect();
    assert!(
        scores.iter().map(|&score| score > -1.0).eq([true, true, false, true, true]),
        "{scores:?}"
    );

    let mut stream = folder.align("--model model -i - --probabilities");
    let line = output_of(stream.write_stdin("ein haus\ta house"));
    assert!(line.starts_with("0-0:0.9") && line.contains(" 1-1:0.9"), "{line}");

    folder.write("more", "das boot\tthe boat\nein boot\ta boat\n");
    output_of(&mut folder.align("--model model --train-further -i more --save model"));
    // The second run replaces the files of the first.
    for _ in 0..2 {
        let tables = "--model model --lexical-table table --dictionary words";
        assert_eq!(output_of(&mut folder.align(tables)), "");
    }
    assert!(read("table").contains("boat boot ") && read("table").contains("house haus "));
    assert!(read("words").contains("boot\tboat\t") && !read("words").contains("grünes"));
    folder.refuses(&format!("{FILES} --scores table"), &["already holds"]);
}

#[cfg(target_os = "linux")]
#[test]
fn text_in_which_no_word_recurs_stays_within_the_memory_bound() {
    use wait4::Wait4;
    let (folder, mut random) = (Folder::new(), fastrand::Rng::with_seed(1));
    for side in ["source", "target"] {
        let letter = |at| match at % 450 {
            449 => '\n',
            at if at % 9 == 8 => ' ',
            _ => random.lowercase(),
        };
        folder.write(side, (0..2000 * 450).map(letter).collect::<String>());
    }
    let mut align = std::process::Command::new(shared::command_path("mynah-align"));
    align.current_dir(folder.0.path()).args(FILES.split(' ')).args(["--threads", "2"]);
    let usage =
        align.stdout(std::process::Stdio::null()).spawn().and_then(|child| child.wait4()).unwrap();
    assert!(usage.status.success() && usage.rusage.maxrss < 160_000_000, "{}", usage.rusage.maxrss);
}

#[test]
fn gold_links_give_scores_and_other_links_are_joined() {
    let folder = Folder::new();
    folder
        .write("gold", "0-0 1?1\n0-0 0-1\n")
        .write("forward", "0-0 0-1\n\n")
        .write("reverse", "0-0\n1-1\n");
    let run = folder.align(&format!("{FILES} --gold gold")).assert().success().stdout(LINKS);
    let messages = String::from_utf8_lossy(&run.get_output().stderr);
    assert!(messages.contains("skipped 1 of 5 pairs"), "{messages}");
    assert!(messages.contains("precision 75.00, recall 66.67, AER 28.57"), "{messages}");
    assert_eq!(output_of(&mut folder.align("--links forward reverse")), "0-0 0-1\n1-1\n");
    assert_eq!(
        output_of(&mut folder.align("--links forward reverse --symmetrize intersect")),
        "0-0\n\n"
    );
}

#[test]
fn a_bad_line_in_a_stream_leaves_the_others_in_place() {
    let folder = Folder::new();
    output_of(&mut folder.align(&format!("{FILES} --save model")));
    let mut stream = folder.align("--model model -i -");
    stream.write_stdin("haus ||| house\nno bars\nbuch ||| book\n");
    stream.assert().failure().stdout("0-0\n\n0-0\n");
    assert!(error_of(&mut stream).contains("line 2"));
}

#[test]
fn faults_are_named() {
    let folder = Folder::new();
    folder.write("gold", "0-0\n2-0\n");
    folder.refuses("-i source", &["source, line 1", "|||"]);
    folder.refuses(&format!("{FILES} --gold gold"), &["gold, line 2", "2-0"]);
    folder.refuses(&format!("{FILES} --symmetrize both"), &["grow-diag-final-and"]);
    folder.refuses(&format!("{FILES} --threshold 2"), &["from 0 to 1"]);
    folder.refuses(&format!("{FILES} --model a --save b"), &["--train-further"]);
}

/// Opens a file of the outside data, whether or not it is gzipped there.
fn open(name: &str) -> TextReader<'static> {
    let path = Some(outside(name)).filter(|path| path.exists());
    TextReader::open(path.unwrap_or(outside(&format!("{name}.gz"))), TextOptions::default())
        .unwrap()
}

#[test]
#[ignore = "needs MYNAH_DATA"]
fn symmetrisation_matches_symal_link_for_link() {
    let links = |name: &str| read_links(open(&format!("reference/{name}.links"))).unwrap();
    let (forward, reverse) = (links("forward"), links("reverse"));
    for way in Symmetrization::ALL {
        let expected = links(way.name());
        assert_eq!(expected.len(), 5000);
        for (pair, expected) in expected.iter().enumerate() {
            assert_eq!(way.join(&forward[pair], &reverse[pair]), expected, "{way}, pair {pair}");
        }
    }
}

#[test]
#[ignore = "needs MYNAH_DATA"]
fn a_little_text_aligns_the_hansards_well() {
    let [source, target] = ["fr", "en"].map(|language| {
        let mut lines = open(&format!("data/fr-en/gold.tok.{language}")).read_lines().unwrap();
        let mut more = open(&format!("data/fr-en/train.tok.{language}"));
        lines.extend((0..3000).map(|_| more.next_line().unwrap().unwrap().text.to_owned()));
        Corpus::from_lines(lines)
    });
    let aligner = Aligner::train(&source, &target, &TrainOptions::default(), &|_| {}).unwrap();
    let links = aligner.align_corpus(&source, &target, &|_| {}).unwrap();
    let accuracy = Gold::read(open("data/fr-en/gold.links")).unwrap().accuracy(links.iter());
    assert!(accuracy.error_rate() < 0.075, "{accuracy}");
}
