//! Back-off models and Kneser-Ney estimation by their definitions, with no thought for speed.

use std::collections::{BTreeMap, BTreeSet};

use mynah_lm::Options;

pub(crate) type Ngram = Vec<String>;

/// Each n-gram's log10 probability and back-off.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Listing(pub(crate) BTreeMap<Ngram, [f64; 2]>);

impl Listing {
    /// Of tidy ARPA text.
    pub(crate) fn parse(arpa: &str) -> Self {
        let entry = |line: &str| {
            let fields: Vec<_> = line.split('\t').collect();
            let number = |at: usize| fields.get(at).map_or(0.0, |field| field.parse().unwrap());
            Some((fields.get(1)?.split(' ').map(String::from).collect(), [number(0), number(2)]))
        };
        Self(arpa.lines().filter_map(entry).collect())
    }

    pub(crate) fn to_arpa(&self, order: usize) -> String {
        let (mut header, mut sections) = ("\\data\\\n".to_owned(), String::new());
        for len in 1..=order {
            let ngrams = self.0.iter().filter(|(words, _)| words.len() == len);
            header += &format!("ngram {len}={}\n", ngrams.clone().count());
            sections += &format!("\n\\{len}-grams:\n");
            for (words, [log10, backoff]) in ngrams {
                sections += &format!("{log10}\t{}\t{backoff}\n", words.join(" "));
            }
        }
        header + &sections + "\n\\end\\\n"
    }

    pub(crate) fn words(&self) -> impl Iterator<Item = &str> {
        self.0.keys().filter(|words| words.len() == 1).map(|words| words[0].as_str())
    }

    pub(crate) fn log10(&self, ngram: &[String]) -> f64 {
        match self.0.get(ngram) {
            Some(weights) => weights[0],
            None => {
                let context = self.0.get(&ngram[..ngram.len() - 1]);
                context.map_or(0.0, |weights| weights[1]) + self.log10(&ngram[1..])
            }
        }
    }

    #[track_caller]
    pub(crate) fn assert_close(&self, expected: &Self) {
        assert_eq!(Vec::from_iter(self.0.keys()), Vec::from_iter(expected.0.keys()));
        for ((words, found), expected) in self.0.iter().zip(expected.0.values()) {
            let is_close = (0..2).all(|at| (found[at] - expected[at]).abs() < 1e-4);
            assert!(is_close, "{words:?}: found {found:?}, expected {expected:?}");
        }
    }
}

/// Chen and Goodman (1998), section 3. What is left out gives its count to the shorter context.
pub(crate) fn kneser_ney(lines: &[String], options: &Options) -> Listing {
    let mut occurrences = BTreeMap::from([(vec!["<unk>".to_owned()], 0)]);
    let listed = options.vocabulary.iter().flat_map(|listed| listed.words());
    let listed: BTreeSet<_> = listed.map(|(_, word)| vec![word.to_owned()]).collect();
    occurrences.extend(listed.iter().map(|word| (word.clone(), 0)));
    let mut words_before: BTreeMap<Ngram, BTreeSet<String>> = BTreeMap::new();
    for line in lines {
        let words: Ngram = format!("<s> {line} </s>").split(' ').map(String::from).collect();
        for len in 1..=options.order {
            for (at, ngram) in words.windows(len).enumerate() {
                *occurrences.entry(ngram.to_vec()).or_insert(0u64) += 1;
                let before = words_before.entry(ngram.to_vec()).or_default();
                before.extend(words[..at].last().cloned());
            }
        }
    }
    let count = |ngram: &Ngram| match ngram[0].as_str() {
        "<s>" | "<unk>" if ngram.len() == 1 => 0,
        first if first == "<s>" || ngram.len() == options.order => occurrences[ngram] as usize,
        _ => words_before.get(ngram).map_or(0, BTreeSet::len),
    };
    let keeps_count = |ngram: &Ngram| {
        let is_reserved = |word: &String| word.starts_with('<');
        let is_allowed = |word: &String| {
            is_reserved(word) || options.vocabulary.as_ref().is_none_or(|v| v.id(word).is_some())
        };
        let threshold = options.prune.iter().take(ngram.len()).next_back().unwrap_or(&0);
        (ngram.len() == 1 && is_reserved(&ngram[0]))
            || (occurrences[ngram] > *threshold && ngram.iter().all(is_allowed))
    };
    let is_kept = |ngram: &Ngram| keeps_count(ngram) || listed.contains(ngram);

    let mut listing = Listing::default();
    for len in 1..=options.order {
        let ngrams: Vec<_> = occurrences.keys().filter(|ngram| ngram.len() == len).collect();
        let discounts = discounts(ngrams.iter().map(|ngram| count(ngram)));
        for siblings in ngrams.chunk_by(|a, b| a[..len - 1] == b[..len - 1]) {
            let total: usize = siblings.iter().map(|ngram| count(ngram)).sum();
            let kept: Vec<_> = siblings.iter().filter(|ngram| is_kept(ngram)).collect();
            let own = |ngram| {
                let count = if keeps_count(ngram) { count(ngram) } else { 0 };
                (count as f64 - discounts[count.min(3)]) / total as f64
            };
            let left_over = 1.0 - kept.iter().map(|ngram| own(ngram)).sum::<f64>();
            for &&ngram in &kept {
                let shorter = match len {
                    1 => 1.0 / (kept.len() - 1) as f64,
                    _ => 10f64.powf(listing.0[&ngram[1..]][0]),
                };
                let probability = own(ngram) + left_over * shorter;
                let log10 = if *ngram == ["<s>"] { 0.0 } else { probability.log10() };
                listing.0.insert(ngram.clone(), [log10, 0.0]);
            }
            if let Some(context) = listing.0.get_mut(&siblings[0][..len - 1]) {
                context[1] = left_over.log10();
            }
        }
    }
    listing
}

fn discounts(counts: impl Iterator<Item = usize> + Clone) -> [f64; 4] {
    let [n1, n2, n3, n4] = [1, 2, 3, 4].map(|n| counts.clone().filter(|&c| c == n).count() as f64);
    let y = n1 / (n1 + 2.0 * n2);
    let found = [0.0, 1.0 - 2.0 * y * n2 / n1, 2.0 - 3.0 * y * n3 / n2, 3.0 - 4.0 * y * n4 / n3];
    if found[1..].iter().all(|&discount| discount > 1e-9) { found } else { [0.0, 0.5, 1.0, 1.5] }
}
