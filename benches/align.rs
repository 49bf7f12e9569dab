//! The aligner beside fast_align. Cases: `de-en`, `hansards`, `long`, `saved`, and, off by
//! default, `eflomal`, `textbook` and `scale`. Each time is the best of three runs.

#[path = "shared/generated_pairs.rs"]
mod generated_pairs;
mod shared;

use std::{
    fs::{self, File},
    hint::black_box,
    io::{BufWriter, Write},
    path::{Path, PathBuf},
    process::Command,
};

use mynah_align::{Aligner, Gold, Link, Scratch, read_links, write_links};
use mynah_io::{Stored, TextOptions, TextReader};
use mynah_vocab::split_words;
use shared::{Cost, corpora, measure, measure_best, ours, peer, row, table, timed, unpack, wanted};

const PRECISE: &[&str] = &["--symmetrize", "intersect", "--threshold", "0.5"];
const COLUMNS: &[&str] = &["Tool", "Time", "Memory", "Links", "Precision", "Recall", "AER"];

fn main() {
    let folder = tempfile::tempdir().expect("a scratch folder");
    let folder = folder.path();
    let with_eflomal = wanted("eflomal", false);
    if wanted("de-en", true) {
        Text::de_en(folder).compare(false);
    }
    if (wanted("hansards", true) || with_eflomal)
        && let Some(data) = corpora()
    {
        Text::hansards(&data, folder).compare(with_eflomal);
    }
    if wanted("long", true) {
        Text::de_en(folder).compare_long_lines();
        corpora().inspect(|data| Text::hansards(data, folder).compare_long_lines());
    }
    if wanted("textbook", false) {
        let text =
            corpora().map_or_else(|| Text::de_en(folder), |data| Text::hansards(&data, folder));
        table(&format!("The textbook aligner: {}", text.name), COLUMNS);
        text.run_ours("mynah-align --textbook", &["--textbook"]);
    }
    if wanted("scale", false) {
        table("Alignment of generated text", COLUMNS);
        for times in [1, 10] {
            Text::generated(folder, times * generated_pairs::FULL_SIZE)
                .run_ours(&format!("mynah-align, {times}x"), &[]);
        }
    }
    // Last, since it is the only case that holds a model in this process.
    if wanted("saved", true) {
        Text::de_en(folder).time_saved_model();
    }
}

struct Text {
    name: &'static str,
    sides: [PathBuf; 2],
    gold: Option<PathBuf>,
}

fn open(path: &Path) -> TextReader<'static> {
    TextReader::open(path, TextOptions::default()).expect("a benchmark's file")
}

fn lines(path: &Path) -> impl Iterator<Item = String> + use<> {
    let mut reader = open(path);
    std::iter::from_fn(move || Some(reader.next_line().expect("a line")?.text.to_owned()))
}

fn write_lines(path: PathBuf, mut lines: impl Iterator<Item = String>) -> PathBuf {
    let mut file = BufWriter::new(File::create(&path).expect("a scratch file"));
    lines.try_for_each(|line| writeln!(file, "{line}")).and_then(|()| file.flush()).expect("room");
    path
}

impl Text {
    fn de_en(folder: &Path) -> Self {
        let Some(data) = corpora() else { return Self::generated(folder, 200_000) };
        let side = |language| {
            unpack(&[data.join(format!("de-en/train.tok.{language}.gz"))], folder.join(language))
        };
        Self { name: "de-en/train.tok", sides: ["de", "en"].map(side), gold: None }
    }

    fn hansards(data: &Path, folder: &Path) -> Self {
        let side = |language| {
            let gold = lines(&data.join(format!("fr-en/gold.tok.{language}")));
            let more = lines(&data.join(format!("fr-en/train.tok.{language}.gz")));
            write_lines(folder.join(language), gold.chain(more.take(100_000)))
        };
        let name = "the Hansards gold set and 100,000 pairs of fr-en/train.tok";
        Self { name, sides: ["fr", "en"].map(side), gold: Some(data.join("fr-en/gold.links")) }
    }

    fn generated(folder: &Path, words: usize) -> Self {
        let files = ["source", "target", "true-links"].map(|name| folder.join(name));
        generated_pairs::write(&files, words, 1);
        let [source, target, links] = files;
        let gold = write_lines(folder.join("gold"), lines(&links).take(10_000));
        Self { name: "generated text", sides: [source, target], gold: Some(gold) }
    }

    fn scratch(&self, name: &str) -> PathBuf {
        self.sides[0].with_file_name(name)
    }

    fn compare(&self, with_eflomal: bool) {
        table(&format!("Alignment: {}", self.name), COLUMNS);
        let own = self.run_ours("mynah-align", &[]);
        if self.gold.is_some() {
            self.run_ours(&format!("mynah-align {}", PRECISE.join(" ")), PRECISE);
        }
        if with_eflomal {
            self.run_peer("eflomal", self.eflomal());
        }
        if let Some(theirs) = self.run_peer("fast_align", self.fast_align()) {
            println!(
                "\nmynah-align is {:.1}x as fast as fast_align.",
                theirs.seconds / own.seconds
            );
        }
    }

    fn command(&self) -> Command {
        let mut command = ours("mynah-align");
        command.arg("--source").arg(&self.sides[0]).arg("--target").arg(&self.sides[1]);
        command
    }

    /// Writes the scratch file `links`.
    fn time_ours(&self, options: &[&str]) -> Cost {
        measure_best(self.command().args(options), None, Some(&self.scratch("links"))).0
    }

    fn run_ours(&self, name: &str, options: &[&str]) -> Cost {
        let cost = self.time_ours(options);
        self.report(name, cost);
        cost
    }

    /// The same words in lines of ten sentences, whose links are then counted by sentence again.
    fn compare_long_lines(&self) {
        table(&format!("Lines of ten sentences: {}", self.name), COLUMNS);
        let own = self.run_ours("sentences", &[]);
        let usual = fs::rename(self.scratch("links"), self.scratch("usual"))
            .map(|()| self.scratch("usual"));
        let sides = self.sides.each_ref().map(|side| {
            let mut lines = lines(side);
            let ten = || lines.by_ref().take(10).reduce(|line, more| line + " " + &more);
            write_lines(side.with_extension("long"), std::iter::from_fn(ten))
        });
        let long = Self { sides, gold: None, ..*self }.time_ours(&[]);

        let links_of = |line: &str| Vec::from_iter(split_words(line).filter_map(Link::parse));
        let mut found = lines(&self.scratch("links"));
        let (mut row, mut start, mut same, mut all) = (Vec::new(), [0; 2], 0, 0);
        let pairs =
            lines(&self.sides[0]).zip(lines(&self.sides[1])).zip(lines(&usual.expect("links")));
        let by_sentence = pairs.enumerate().map(|(number, ((source, target), usual))| {
            if number % 10 == 0 {
                (row, start) = (links_of(&found.next().expect("a line for ten")), [0; 2]);
            }
            let [i, j]: [u32; 2] = start;
            start =
                [i + split_words(&source).count() as u32, j + split_words(&target).count() as u32];
            // A link into another sentence gets a target that is wrong in this one.
            let moved = |link: &Link| {
                Link::new(link.source - i, link.target.checked_sub(j).unwrap_or(link.target + 9999))
            };
            let links = Vec::from_iter(
                row.iter().filter(|link| (i..start[0]).contains(&link.source)).map(moved),
            );
            let (usual, mut line) = (links_of(&usual), String::new());
            same += 2 * links.iter().filter(|link| usual.contains(link)).count();
            all += links.len() + usual.len();
            write_links(&links, &mut line);
            line.trim_end().to_owned()
        });
        fs::rename(write_lines(self.scratch("split"), by_sentence), self.scratch("links"))
            .expect("links");
        self.report("lines of ten sentences", long);
        let (times, share) = (long.seconds / own.seconds, 100.0 * same as f64 / all as f64);
        println!(
            "\nLong lines take {times:.2} times as long, and {share:.1}% of the links are the same."
        );
    }

    /// Writes the scratch files `forward` and `reverse`, if the peer is there.
    fn fast_align(&self) -> Option<Cost> {
        let (mut forward, mut reverse) = (peer("fast_align")?, peer("fast_align")?);
        let pairs = lines(&self.sides[0]).zip(lines(&self.sides[1]));
        let pairs = write_lines(self.scratch("pairs"), pairs.map(|(a, b)| format!("{a} ||| {b}")));
        let run = |command: &mut Command, name| {
            measure_best(
                command.args(["-d", "-o", "-v", "-i"]).arg(&pairs),
                None,
                Some(&self.scratch(name)),
            )
            .0
        };
        Some(run(&mut forward, "forward").then(run(reverse.arg("-r"), "reverse")))
    }

    /// As [`fast_align`](Self::fast_align).
    fn eflomal(&self) -> Option<Cost> {
        let mut command = peer("eflomal-align")?;
        command.arg("-s").arg(&self.sides[0]).arg("-t").arg(&self.sides[1]).arg("--overwrite");
        command.arg("-f").arg(self.scratch("forward")).arg("-r").arg(self.scratch("reverse"));
        Some(measure_best(&mut command, None, None).0)
    }

    /// Joins a peer's two directions, and reports the whole.
    fn run_peer(&self, name: &str, directions: Option<Cost>) -> Option<Cost> {
        let (directions, mut atools) = (directions?, peer("atools")?);
        atools.arg("-i").arg(self.scratch("forward")).arg("-j").arg(self.scratch("reverse"));
        atools.args(["-c", "grow-diag-final-and"]);
        let cost = directions.then(measure(&mut atools, None, Some(&self.scratch("links"))).0);
        self.report(&format!("{name} and atools"), cost);
        Some(cost)
    }

    fn report(&self, name: &str, cost: Cost) {
        let found = self.scratch("links");
        let count: usize = lines(&found).map(|line| split_words(&line).count()).sum();
        let scores = self.gold.as_ref().map_or_else(Default::default, |gold| {
            let gold = Gold::read(open(gold)).expect("gold links");
            let first = write_lines(self.scratch("first"), lines(&found).take(gold.len()));
            let accuracy = gold.accuracy(read_links(open(&first)).expect("links").iter());
            [accuracy.precision(), accuracy.recall(), accuracy.error_rate()]
                .map(|share| format!("{:.1}", share * 100.0))
        });
        row(name, cost, &[&[count.to_string()], &scores[..]].concat());
    }

    fn time_saved_model(&self) {
        let path = self.scratch("model");
        measure(self.command().arg("--save").arg(&path), None, None);
        let (aligner, opening) = timed(|| Aligner::open(&path).expect("the saved model"));
        let unseen = corpora().map(|data| {
            ["de", "en"].map(|side| data.join(format!("de-en/news-test.tok.{side}.gz")))
        });
        let [sources, targets] = unseen.as_ref().unwrap_or(&self.sides);
        let mut scratch = Scratch::default();
        let time = |(source, target): (String, String)| {
            timed(|| {
                black_box(
                    aligner.align(split_words(&source), split_words(&target), &mut scratch).len(),
                )
            })
            .1
        };
        let mut times: Vec<_> = lines(sources).zip(lines(targets)).map(time).collect();
        times.sort_by(f64::total_cmp);
        let [median, slow] = [50, 99].map(|percent| times[times.len() * percent / 100] * 1e6);
        let megabytes = fs::metadata(&path).expect("the saved model").len() as f64 / 1e6;
        table(
            &format!("A saved aligner of {}, one pair at a time", self.name),
            &["File", "Opening", "Median", "99th percentile"],
        );
        println!("| {megabytes:.0} MB | {:.1} ms | {median:.1} µs | {slow:.1} µs |", opening * 1e3);
    }
}
