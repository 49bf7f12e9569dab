//! Training and tuning the textbook system with Moses' programs, if they are on the path.
//!
//! Its tables take minutes, so they stay in the target folder for the other benchmarks.

#![allow(dead_code, reason = "each benchmark uses a part of this module")]

use std::{
    fs::{self, File},
    io::{BufRead, BufReader, BufWriter, Write},
    path::{Path, PathBuf},
};

use crate::shared::{Cost, best_of_three, corpora, measure, peer};

/// `{TABLES}` and `{LM}` stand for paths. The weights are those that mynah starts from.
const CONFIGURATION: &str = "\
[input-factors]\n0\n[mapping]\n0 T 0\n[distortion-limit]\n6
[search-algorithm]\n1\n[cube-pruning-pop-limit]\n400
[feature]
UnknownWordPenalty
WordPenalty
PhrasePenalty
ProbingPT name=TranslationModel0 num-features=4 path={TABLES} input-factor=0 output-factor=0 table-limit=20
LexicalReordering name=LexicalReordering0 num-features=6 type=wbe-msd-bidirectional-fe-allff input-factor=0 output-factor=0 property-index=0
Distortion
KENLM name=LM0 factor=0 path={LM} order=5

[weight]
UnknownWordPenalty0= 1
WordPenalty0= -1
PhrasePenalty0= 0.2
TranslationModel0= 0.2 0.2 0.2 0.2
LexicalReordering0= 0.3 0.3 0.3 0.3 0.3 0.3
Distortion0= 0.3
LM0= 0.5
";

/// The folder of the binary tables for the real corpus, or for the stand-in.
pub fn tables() -> PathBuf {
    let name = if corpora().is_some() { "moses-tables" } else { "moses-tables-small" };
    Path::new(env!("CARGO_TARGET_TMPDIR")).join(name)
}

pub fn can_train() -> bool {
    peer("train-model.perl").and(peer("CreateProbingPT")).is_some()
}

/// Training steps 4 to 7 and the binariser, from source, target and links to [`tables`]. Returns
/// their cost and the number of phrase pairs.
pub fn train_tables(corpus: &[PathBuf; 3]) -> Option<(Cost, usize)> {
    let (mut training, mut binarising) = (peer("train-model.perl")?, peer("CreateProbingPT")?);
    let scratch = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).expect("a scratch folder");
    let (folder, model) = (scratch.path(), scratch.path().join("model"));
    fs::create_dir(&model).expect("a scratch folder");
    for (file, name) in corpus.iter().zip(["corpus.f", "corpus.e", "model/aligned.links"]) {
        fs::copy(file, folder.join(name)).expect("a scratch file");
    }
    let options = "-f f -e e -alignment links -max-phrase-length 7 -first-step 4 -last-step 7 \
                   -reordering msd-bidirectional-fe -parallel -sort-buffer-size 1G -cores";
    training.env("LC_ALL", "C").args(options.split_whitespace()).arg(threads());
    training.arg("-root-dir").arg(folder).arg("-corpus").arg(folder.join("corpus"));
    let cost = measure(&mut training, None, None).0;

    let (joined, probing) = (folder.join("joined"), folder.join("probing"));
    let pairs = join_tables(&model, &joined);
    binarising.args("--num-scores 4 --num-lex-scores 6 --log-prob --input-pt".split(' '));
    binarising.arg(joined).arg("--output-dir").arg(&probing);
    let cost = cost.then(measure(&mut binarising, None, None).0);
    let _ = fs::remove_dir_all(tables());
    fs::rename(probing, tables()).expect("a folder in the target folder");
    Some((cost, pairs))
}

/// The binariser wants both tables in one file. Joining them is left out of Moses' time.
fn join_tables(model: &Path, out: &Path) -> usize {
    let [phrases, reordering] = ["phrase-table.gz", "reordering-table.wbe-msd-bidirectional-fe.gz"]
        .map(|name| File::open(model.join(name)).expect("Moses' table"))
        .map(|file| BufReader::new(flate2::read::MultiGzDecoder::new(file)).lines())
        .map(|lines| lines.map(|line| line.expect("Moses' table")));
    let (mut joined, mut pairs) = (BufWriter::new(File::create(out).expect("a scratch file")), 0);
    for (pair, orientations) in phrases.zip(reordering) {
        let scores = orientations.rsplit("|||").next().unwrap_or_default().trim();
        writeln!(joined, "{pair} {{{{LexRO {scores}}}}}").expect("a scratch file");
        pairs += 1;
    }
    joined.flush().expect("a scratch file");
    pairs
}

/// Writes a language model and a `moses.ini` into `folder`, and trains the tables if need be.
pub fn configure(corpus: &[PathBuf; 3], folder: &Path) -> Option<PathBuf> {
    let (mut lmplz, mut build_binary, _) = (peer("lmplz")?, peer("build_binary")?, peer("moses2")?);
    if !tables().exists() {
        train_tables(corpus)?;
    }
    let [arpa, lm, ini] = ["moses.arpa", "moses.lm", "moses.ini"].map(|name| folder.join(name));
    measure(lmplz.args(["-o", "5", "-S", "1G"]), Some(&corpus[1]), Some(&arpa));
    measure(build_binary.arg(arpa).arg(&lm), None, None);
    let text = CONFIGURATION.replace("{TABLES}", &tables().to_string_lossy());
    fs::write(&ini, text.replace("{LM}", &lm.to_string_lossy())).expect("a scratch file");
    Some(ini)
}

/// MERT with 100-best lists and 20 restarts, for five iterations. Returns its cost and the tuned
/// `moses.ini`.
pub fn tune(ini: &Path, dev: &[PathBuf; 2], folder: &Path) -> Option<(Cost, PathBuf)> {
    let (mut script, decoder, mert) = (peer("mert-moses.pl")?, peer("moses2")?, peer("mert")?);
    let (work, programs) = (folder.join("mert"), Path::new(mert.get_program()).parent()?);
    script.args(dev).arg(decoder.get_program()).arg(ini);
    script.arg("--working-dir").arg(&work).arg("--mertdir").arg(programs);
    script.args(["--no-filter-phrase-table", "--predictable-seeds", "--maximum-iterations", "5"]);
    script.args(["--threads", &threads(), "--decoder-flags", &format!("-threads {}", threads())]);
    Some(best_of_three(|| {
        let _ = fs::remove_dir_all(&work);
        (measure(&mut script, None, None).0, work.join("moses.ini"))
    }))
}

/// As many as mynah uses.
pub fn threads() -> String {
    rayon::current_num_threads().to_string()
}
