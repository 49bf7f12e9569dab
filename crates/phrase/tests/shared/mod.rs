//! Small corpora, and tables as plain maps.

#![allow(dead_code, reason = "each test file uses a part of this module")]

use std::collections::BTreeMap;

use mynah_io::{Error, TextOptions, TextReader};
use mynah_phrase::{PhraseOptions, PhraseTable, PhraseTrainer};
use mynah_vocab::{Corpus, Link, PhraseSource, Rows, Translations, Vocabulary, WordId};

pub(crate) struct Aligned {
    pub(crate) source: Corpus,
    pub(crate) target: Corpus,
    pub(crate) links: Rows<Link>,
}

impl Aligned {
    /// From source, target and links.
    pub(crate) fn new(lines: &[[&str; 3]]) -> Self {
        let links =
            |line: &[&str; 3]| -> Vec<_> { line[2].split(' ').filter_map(Link::parse).collect() };
        Self {
            source: Corpus::from_lines(lines.iter().map(|line| line[0])),
            target: Corpus::from_lines(lines.iter().map(|line| line[1])),
            links: lines.iter().map(links).collect(),
        }
    }

    /// Sentences over `words` words, with links near the diagonal, in no order and some twice.
    pub(crate) fn random(seed: u64, sentences: usize, words: usize) -> Self {
        let mut random = fastrand::Rng::with_seed(seed);
        let (mut sides, mut links) = ([Vec::new(), Vec::new()], Rows::new());
        for _ in 0..sentences {
            let lens = [random.u32(1..12), random.u32(1..12)];
            for (side, len) in sides.iter_mut().zip(lens) {
                side.push(
                    (0..len).map(|_| format!("w{}", random.usize(..words))).collect::<Vec<_>>(),
                );
            }
            links.push((0..random.u32(..14)).map(|_| {
                let source = random.u32(..lens[0]);
                Link::new(source, (source * lens[1] / lens[0] + random.u32(..2)).min(lens[1] - 1))
            }));
        }
        let [source, target] = sides.map(Corpus::from_sentences);
        Self { source, target, links }
    }

    pub(crate) fn trainer(&self, options: PhraseOptions) -> PhraseTrainer<'_> {
        PhraseTrainer::new(&self.source, &self.target, &self.links, options).unwrap()
    }

    pub(crate) fn table(&self, options: PhraseOptions) -> PhraseTable {
        self.trainer(options).train(&mut ()).unwrap()
    }

    pub(crate) fn moses_text(&self, options: PhraseOptions) -> String {
        let mut text = Vec::new();
        self.trainer(options).write_moses(&mut text, std::io::sink(), &mut ()).unwrap();
        String::from_utf8(text).unwrap()
    }
}

pub(crate) fn reader(text: &str) -> TextReader<'_> {
    TextReader::new("table.txt", text.as_bytes(), TextOptions::default()).unwrap()
}

pub(crate) fn import(text: &str) -> Result<PhraseTable, Error> {
    PhraseTable::from_moses(reader(text))
}

/// Each source and target phrase, with its scores and its sorted links.
pub(crate) type Pairs = BTreeMap<(String, String), (Vec<f32>, Vec<Link>)>;

/// Also checks that ids are dense, and that every listed phrase can be found.
pub(crate) fn pairs_of(table: &PhraseTable) -> Pairs {
    let spell = |vocabulary: &Vocabulary, words: &[WordId]| {
        words.iter().map(|&word| vocabulary.word(word)).collect::<Vec<_>>().join(" ")
    };
    assert_finds_just_its_phrases(table);
    let (mut pairs, mut found, mut next_id) = (Pairs::new(), Translations::default(), 0);
    table.for_each(|source, translations| {
        table.read(table.find(source).unwrap(), &mut found);
        assert_eq!(found.pairs, translations.pairs);
        assert!(source.len() <= table.max_source_len());
        for (index, scores) in translations.scores.chunks(table.score_count()).enumerate() {
            assert_eq!(translations.pairs[index].index(), next_id);
            next_id += 1;
            let mut links = translations.links[index].to_vec();
            links.sort();
            let target = spell(table.target_vocabulary(), &translations.words[index]);
            pairs.insert(
                (spell(table.source_vocabulary(), source), target),
                (scores.to_vec(), links),
            );
        }
    });
    assert_eq!(next_id, table.pair_count());
    pairs
}

pub(crate) fn names(pairs: &Pairs) -> Vec<String> {
    pairs.keys().map(|(source, target)| format!("{source} = {target}")).collect()
}

#[track_caller]
pub(crate) fn assert_same(found: &Pairs, expected: &Pairs) {
    assert_eq!(names(found), names(expected));
    for ((pair, found), expected) in found.iter().zip(expected.values()) {
        let is_close = found.0.iter().zip(&expected.0).all(|(a, b)| (a - b).abs() < 2e-5);
        let is_same = is_close && found.0.len() == expected.0.len() && found.1 == expected.1;
        assert!(is_same, "{pair:?}: found {found:?}, expected {expected:?}");
    }
}

/// Asks at once for every phrase of a table, and for each backwards, which it may not have.
fn assert_finds_just_its_phrases(table: &PhraseTable) {
    let mut own = std::collections::BTreeSet::new();
    table.for_each(|source, _| assert!(own.insert(source.to_vec())));
    let reversed: Vec<Vec<_>> =
        own.iter().map(|words| words.iter().rev().copied().collect()).collect();
    let asked: Vec<_> = own.iter().chain(&reversed).map(Vec::as_slice).collect();
    let expected = |source: &&[WordId]| own.contains(*source).then(|| table.find(source).unwrap());
    assert_eq!(table.find_all(&asked), asked.iter().map(expected).collect::<Vec<_>>());
}
