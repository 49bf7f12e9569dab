//! Tests of the private arithmetic against slow and obvious versions of it.

use std::collections::HashMap;

use fearless_simd::{Level, dispatch};
use mynah_io::Stored;
use mynah_vocab::Corpus;

use crate::hmm::{Hmm, NULL_ODDS};
use crate::jumps::{JumpCounts, Jumps};
use crate::lattice::Lattice;
use crate::matrix::Matrix;
use crate::table::{PairTable, TablePart};
use crate::train::train;
use crate::{SOURCE, TARGET, TrainOptions};

fn random_hmm(words: usize, steps: usize, random: &mut fastrand::Rng) -> Hmm {
    let mut hmm = Hmm::default();
    hmm.null = (0..steps).map(|_| random.f32() * 3.0).collect();
    hmm.emissions.fill(steps, words + 1, 0.0);
    for step in 0..steps {
        hmm.emissions.values_mut(step)[..words].fill_with(|| random.f32().powi(4) * 9.0);
    }
    let (jumps, ids) = (Jumps::initial(), vec![0; words]);
    dispatch!(Level::new(), simd => jumps.transitions(simd, &ids, &mut hmm.transitions));
    hmm
}

/// Every path with its posterior, and the sum of their weights. A step of `words` is the empty word.
fn all_paths(hmm: &Hmm, words: usize) -> (Vec<(Vec<usize>, f64)>, f64) {
    let steps = hmm.null.len() as u32;
    let jump = |from: usize, to: usize| f64::from(hmm.transitions.values(from)[to]);
    let path = |number: usize| {
        let path: Vec<_> =
            (0..steps).map(|step| number / (words + 1).pow(step) % (words + 1)).collect();
        let (mut state, mut weight) = (words, 1.0);
        for (step, &to) in path.iter().enumerate() {
            if to == words {
                weight *= f64::from(hmm.null[step] * NULL_ODDS);
            } else {
                weight *= jump(state, to) * f64::from(hmm.emissions.values(step)[to]);
                state = to;
            }
        }
        (path, weight * jump(state, words))
    };
    let paths: Vec<_> = (0..(words + 1).pow(steps)).map(path).collect();
    let total: f64 = paths.iter().map(|path| path.1).sum();
    (paths.into_iter().map(|(path, weight)| (path, weight / total)).collect(), total)
}

#[test]
fn inference_matches_a_list_of_all_paths() {
    let mut random = fastrand::Rng::with_seed(1);
    for (words, steps) in [(1, 1), (1, 5), (3, 6), (5, 5), (15, 3), (16, 3), (33, 3), (81, 2)] {
        let mut hmm = random_hmm(words, steps, &mut random);
        let (paths, total) = all_paths(&hmm, words);
        for state in 0..=words {
            assert!((hmm.transitions.values(state).iter().sum::<f32>() - 1.0).abs() < 1e-5);
        }

        dispatch!(Level::new(), simd => hmm.forward_backward(simd));
        let likelihood = total / f64::from(1.0 + NULL_ODDS).powi(steps as i32);
        assert!((f64::from(hmm.log_likelihood()) - likelihood.ln()).abs() < 1e-4);
        for (step, word) in (0..steps).flat_map(|step| (0..words).map(move |word| (step, word))) {
            let expected: f64 =
                paths.iter().filter(|path| path.0[step] == word).map(|path| path.1).sum();
            assert!((f64::from(hmm.posteriors.values(step)[word]) - expected).abs() < 1e-5);
        }

        // Each link is reached by one jump, and one more leads to the boundary.
        let (mut counts, ids) = (JumpCounts::new(), vec![0; words]);
        dispatch!(Level::new(), simd => hmm.count_jumps(simd, &ids, &mut counts));
        counts.settle();
        let links = |path: &[usize]| path.iter().filter(|&&to| to < words).count() as f64;
        let expected: f64 = paths.iter().map(|(path, weight)| (links(path) + 1.0) * weight).sum();
        let found = crate::counts::from_fixed(counts.totals.iter().flatten().sum());
        assert!((f64::from(found) - expected).abs() < 1e-3);

        let mut best = vec![words; steps];
        dispatch!(Level::new(), simd => hmm.viterbi(simd, |step, state| best[step] = state));
        assert_eq!(best, paths.iter().max_by(|a, b| a.1.total_cmp(&b.1)).unwrap().0);
    }
}

#[test]
fn the_table_finds_its_pairs_and_no_others() {
    let mut random = fastrand::Rng::with_seed(2);
    let (sources, targets): (Vec<u32>, Vec<u32>) = ((0..9).collect(), (0..3000).collect());
    let (mut part, mut expected) = (TablePart::default(), HashMap::new());
    for source in 1..8 {
        let present = targets.iter().filter(|_| random.u32(..3u32.pow(source - 1)) == 0);
        let row: Vec<_> =
            present.map(|&target| (target, [(target % 200 + 1) as f32, 2.0])).collect();
        expected.extend(row.iter().map(|&(target, counts)| ((source, target), counts)));
        // In two halves, of which the second adds to the first or overflows it.
        let mut half = TablePart::default();
        half.push(
            &PairTable::default(),
            source,
            row.iter().step_by(2).map(|&(id, [a, _])| (id, [a, 1.0])),
        );
        let rest = row
            .iter()
            .enumerate()
            .map(|(at, &entry)| if at % 2 == 0 { (entry.0, [0.0, 1.0]) } else { entry });
        part.push(&PairTable::default().with_rows(8, vec![half]), source, rest);
    }
    let table = PairTable::default().with_rows(8, vec![part]);
    let (mut places, mut packed) = (Matrix::default(), Matrix::default());
    packed.reshape(sources.len(), targets.len());
    dispatch!(Level::new(), simd => table.look_up(simd, &sources, &targets, &mut places, &mut packed));
    for &source in &sources {
        for (&target, cell) in targets.iter().zip(packed.values(source as usize)) {
            let found = [cell.to_bits() << 16, cell.to_bits() >> 16 << 16].map(f32::from_bits);
            assert_eq!(found, expected.get(&(source, target)).copied().unwrap_or_default());
            assert_eq!(found, table.counts([source, target]));
        }
    }
}

/// Word-for-word translations with some noise, up to `longest` words long.
fn noisy_corpora(pairs: usize, words: u32, longest: usize) -> [Corpus; 2] {
    let mut random = fastrand::Rng::with_seed(3);
    let sentence = |_| (0..random.usize(1..=longest)).map(|_| random.u32(..words)).collect();
    let sentences: Vec<Vec<_>> = (0..pairs).map(sentence).collect();
    ["s", "t"].map(|side| {
        let mut spell = |&word: &u32| {
            format!("{side}{}", if random.u8(..9) == 0 { random.u32(..words) } else { word })
        };
        Corpus::from_sentences(
            sentences.iter().map(|words| words.iter().map(&mut spell).collect::<Vec<_>>()),
        )
    })
}

#[test]
fn textbook_model1_is_plain_em() {
    let [source, target] = noisy_corpora(400, 12, 6);
    let pairs =
        || (0..source.len()).map(|pair| (source.words(pair).chain([""]), target.words(pair)));
    let mut table: HashMap<(&str, &str), f32> = HashMap::new();
    for _ in 0..3 {
        let (mut counts, mut totals) = (HashMap::new(), HashMap::new());
        for (givens, predicted) in pairs() {
            for word in predicted {
                let weight = |given| table.get(&(given, word)).copied().unwrap_or(1.0);
                let sum: f32 = givens.clone().map(weight).sum();
                for given in givens.clone() {
                    *counts.entry((given, word)).or_insert(0.0) += weight(given) / sum;
                    *totals.entry(given).or_insert(0.0) += weight(given) / sum;
                }
            }
        }
        table = counts.into_iter().map(|(pair, count)| (pair, count / totals[pair.0])).collect();
    }

    let options = TrainOptions {
        model1_iterations: Some(3),
        hmm_iterations: Some(0),
        ..TrainOptions::textbook()
    };
    let aligner = train([&source, &target], &options, Level::new(), &|_| {});
    let mut lattice = Lattice::default();
    lattice.sentences.push(Default::default());
    for (&(given, word), &expected) in table.iter().filter(|(pair, _)| !pair.0.is_empty()) {
        let units = [(SOURCE, given), (TARGET, word)]
            .map(|(side, word)| aligner.units[0][side].unit(word, &mut String::new()));
        for (sentence, unit) in lattice.sentences[0].iter_mut().zip(units) {
            sentence.set([unit].into_iter());
        }
        lattice.set_emissions(&aligner.model);
        let rarity = aligner.model.lexicons[0].stats(TARGET)(units[TARGET].id).rarity;
        let found = lattice.directions[SOURCE].emissions.values(0)[0] / rarity;
        // Not closer, since counts are rounded and the empty word is smoothed.
        assert!((found / expected - 1.0).abs() < 0.04, "{given} {word}: {found}, not {expected}");
    }
}

#[test]
fn every_instruction_set_gives_the_same_model_and_links() {
    let [source, target] = noisy_corpora(200, 300, 70);
    let mut levels = vec![Level::baseline(), Level::new()];
    #[cfg(target_arch = "x86_64")]
    levels.extend(Level::new().as_avx2().map(Level::Avx2));
    let folder = tempfile::tempdir().unwrap();
    for options in [TrainOptions::default(), TrainOptions::textbook()] {
        let results = levels.iter().map(|&level| {
            let aligner = train([&source, &target], &options, level, &|_| {});
            let path = folder.path().join("model");
            aligner.save(&path).unwrap();
            (std::fs::read(path).unwrap(), aligner.align_corpus(&source, &target, &|_| {}))
        });
        let results: Vec<_> = results.collect();
        assert!(results.iter().all(|result| *result == results[0]));
    }
}

#[test]
fn batches_learn_what_iterations_over_the_whole_text_do_on_any_threads() {
    let [source, target] = noisy_corpora(3000, 400, 14);
    let links = |options: TrainOptions, threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let aligner = pool.install(|| train([&source, &target], &options, Level::new(), &|_| {}));
        assert_eq!(aligner.model.words().tokens(SOURCE), source.sentences().items().len() as f32);
        aligner.score_corpus(&source, &target, &|_| {}).unwrap()
    };
    let batched = links(TrainOptions::default(), 1);
    assert_eq!(batched, links(TrainOptions::default(), 3));
    let whole = links(TrainOptions { hmm_iterations: Some(4), ..TrainOptions::default() }, 2);
    let same = batched.iter().zip(&whole).filter(|(a, b)| a.links == b.links).count();
    assert!(same > 2800 && batched != whole, "{same}");
}
