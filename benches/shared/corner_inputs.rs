//! The same set of files at two sizes: one line, and large.
//!
//! They come from the French-English corpus and the English tweets, or else from the sample.

#[path = "../../tests/shared/mod.rs"]
mod fixtures;

use std::{
    collections::BTreeSet,
    fs::{self, File},
    io::Write,
    path::{Path, PathBuf},
};

use flate2::{Compression, write::GzEncoder};
use mynah_io::{TextOptions, TextReader};

use crate::shared::corpora;

const TRAINING_PAIRS: usize = 100_000;
/// For tuning, and as many again for translating.
const HELD_OUT_PAIRS: usize = 1_000;
const TWEETS: usize = 100_000;
/// The sentences that make one long line.
const JOINED: usize = 10;

const MOSES_INI: &str = "[feature]
UnknownWordPenalty
WordPenalty
Distortion
PhraseDictionaryMemory name=TM num-features=4 path=phrase-table table-limit=20
LexicalReordering name=LR num-features=6 type=wbe-msd-bidirectional-fe-allff path=reordering-table
KENLM name=LM path=lm.arpa order=5
[weight]
UnknownWordPenalty0= 1
WordPenalty0= -1
Distortion0= 0.3
TM= 0.2 0.2 0.2 0.2
LR= 0.3 0.3 0.3 0.3 0.3 0.3
LM= 0.5
[distortion-limit]
6";

/// Makes the folders `one` and `large`.
pub fn write(root: &Path) -> [PathBuf; 2] {
    let files = match corpora() {
        Some(data) => ["fr-en/train.tok.fr.gz", "fr-en/train.tok.en.gz", "tweets/mono.en.gz"]
            .map(|name| data.join(name)),
        None => {
            let [source, target] = fixtures::write_sample("train", usize::MAX, root);
            [source, target.clone(), target]
        }
    };
    [("one", 1), ("large", usize::MAX)].map(|(name, most)| {
        let folder = root.join(name);
        fs::create_dir(&folder).expect("a scratch folder");
        let save = |name: &str, lines: &[String]| {
            let text = lines[..lines.len().min(most)].join("\n") + "\n";
            fs::write(folder.join(name), &text).expect("a scratch file");
            text
        };
        let [source, target] = [&files[0], &files[1]]
            .map(|file| first_lines(file, 2 * HELD_OUT_PAIRS + TRAINING_PAIRS));
        for (side, lines) in [("f", &source), ("e", &target)] {
            let (held_out, training) = lines.split_at(2 * HELD_OUT_PAIRS);
            let (dev, test) = held_out.split_at(HELD_OUT_PAIRS);
            for (name, lines) in [("", training), ("dev.", dev), ("test.", test)] {
                save(&format!("{name}{side}"), lines);
                let long: Vec<_> = lines.chunks(JOINED).map(|lines| lines.join(" ")).collect();
                save(&format!("{name}long.{side}"), &long);
            }
        }
        let pairs = source.iter().zip(&target).map(|(f, e)| format!("{f} ||| {e}"));
        save("pairs", &pairs.collect::<Vec<_>>());

        let marked = |line: &String| format!("<p>{}</p>", line.replace(", ", ", <b>et</b> "));
        save(
            "test.html",
            &Vec::from_iter(source[HELD_OUT_PAIRS..][..HELD_OUT_PAIRS].iter().map(marked)),
        );
        let words: BTreeSet<_> = source.iter().flat_map(|line| line.split(' ')).collect();
        let terms = words.into_iter().filter(|word| word.len() > 8);
        save("terms", &Vec::from_iter(terms.map(|term| format!("{term}\t{term}"))));

        let tweets = first_lines(&files[2], TWEETS);
        save("foreign", &tweets[..HELD_OUT_PAIRS]);
        save_in_other_forms(&save("tweets.en", &tweets), &folder);
        fs::write(folder.join("moses.ini"), MOSES_INI).expect("a scratch file");
        folder
    })
}

fn save_in_other_forms(tweets: &str, folder: &Path) {
    let file = File::create(folder.join("tweets.en.gz")).expect("a scratch file");
    let mut packed = GzEncoder::new(file, Compression::default());
    packed.write_all(tweets.as_bytes()).and_then(|()| packed.try_finish()).expect("a scratch file");
    let units = "\u{feff}".encode_utf16().chain(tweets.encode_utf16());
    let bytes: Vec<_> = units.flat_map(u16::to_le_bytes).collect();
    fs::write(folder.join("tweets.utf16"), bytes).expect("a scratch file");
}

fn first_lines(path: &Path, most: usize) -> Vec<String> {
    let mut reader = TextReader::open(path, TextOptions::default()).expect("a corpus");
    let next = || Some(reader.next_line().expect("a line")?.text.to_owned());
    std::iter::from_fn(next).take(most).collect()
}
