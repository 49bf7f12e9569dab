//! Whole systems: training, tuning and translating, beside Moses' MERT and Moses2.
//!
//! Cases: `textbook`, `moses` and `default`; on request, `seeds`.

#[path = "shared/german_english.rs"]
mod german_english;
#[path = "shared/moses.rs"]
mod moses;
mod shared;

use std::{fs, path::Path, process::Command};

use german_english::GermanEnglish;
use mynah_bleu::{Bleu, Scorer};
use shared::{Cost, measure, measure_best, peer, row, table, wanted};

/// Expected BLEU with a polish, which is the default, and Och's search alone, which Moses runs.
const METHODS: [&str; 2] = ["expected", "och"];

fn main() {
    let scratch = tempfile::tempdir().expect("a scratch folder");
    let folder = scratch.path();
    let [tokenized, raw] = [true, false].map(|form| GermanEnglish::unpack(folder, form));
    let systems = [("textbook", &tokenized), ("default", &raw)];

    table("Training, tuning and translating", &["Step", "Time", "Memory", "Test BLEU"]);
    for (name, data) in systems.into_iter().filter(|(name, _)| wanted(name, true)) {
        let training = measure(&mut data.train(&folder.join(name)), None, None).0;
        row(&format!("{name}: training"), training, &[String::new()]);
        for method in METHODS {
            let (tuning, translating, score) = tune(data, &folder.join(name), method, 1);
            row(&format!("{name}: tuning by `{method}`"), tuning, &[String::new()]);
            row(&format!("{name}: translating"), translating, &[format!("{score:.2}")]);
        }
    }
    if wanted("moses", true) {
        tune_moses(&tokenized, folder);
    }
    if wanted("seeds", false) {
        table("Five seeds", &["System", "Test BLEU", "Standard deviation"]);
        for (name, data) in systems {
            METHODS.iter().for_each(|method| seeds(name, data, &folder.join(name), method));
        }
    }
}

/// The cost of tuning a copy of the system, that of translating the test set, and its score.
fn tune(data: &GermanEnglish, system: &Path, method: &str, seed: u64) -> (Cost, Cost, f64) {
    let (mut tune, tuned) = (data.command("mynah-tune"), system.with_extension("tuned"));
    tune.arg("--system").arg(system).arg("--out").arg(&tuned).args(["--seed", &seed.to_string()]);
    tune.args(["--method", method]);
    tune.arg("--source").arg(&data.dev[0]).arg("--reference").arg(&data.dev[1]);
    let tuning = measure_best(&mut tune, None, None).0;
    let (translating, score) =
        test(data, data.command("mynah-translate").arg("--system").arg(tuned));
    (tuning, translating, score)
}

fn tune_moses(data: &GermanEnglish, folder: &Path) -> Option<()> {
    let (tuning, tuned) = moses::tune(&data.moses_ini()?, &data.dev, folder)?;
    row("Moses: tuning", tuning, &[String::new()]);
    let mut moses2 = peer("moses2")?;
    let (translating, score) =
        test(data, moses2.arg("-f").arg(tuned).args(["-threads", &moses::threads()]));
    row("Moses2: translating", translating, &[format!("{score:.2}")]);
    Some(())
}

fn seeds(name: &str, data: &GermanEnglish, system: &Path, method: &str) {
    if !system.exists() {
        measure(&mut data.train(system), None, None);
    }
    let scores = [1, 2, 3, 4, 5].map(|seed| tune(data, system, method, seed).2);
    let mean = scores.iter().sum::<f64>() / 5.0;
    let variance = scores.iter().map(|score| (score - mean).powi(2)).sum::<f64>() / 4.0;
    let scores = scores.map(|score| format!("{score:.2}")).join(", ");
    println!("| {name}, `{method}` | {scores} | {:.3} |", variance.sqrt());
}

/// Translates the test set, and scores it as `sacrebleu -lc` does.
fn test(data: &GermanEnglish, translate: &mut Command) -> (Cost, f64) {
    let output = data.test[0].with_extension("out");
    let cost = measure_best(translate, Some(&data.test[0]), Some(&output)).0;
    let [output, reference] = [&output, &data.test[1]].map(|path| {
        fs::read_to_string(path).expect("text").lines().map(str::to_owned).collect::<Vec<_>>()
    });
    let scorer = Scorer::new(Bleu { lowercase: true, ..Bleu::default() }, &[reference]);
    (cost, scorer.and_then(|scorer| scorer.corpus_score(&output)).expect("as many lines").value)
}
