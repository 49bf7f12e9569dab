//! A normaliser with its concrete types named: how one is trained, tuned and opened.

use anyhow::{Result, ensure};
use mynah_bleu::{Bleu, Scorer, Tokenizer};
use mynah_decoder::{Decoder, SearchSettings, Translator};
use mynah_io::FolderWriter;
use mynah_lm::Model;
use mynah_normalize::{
    Normalizer, NormalizerFolder, NormalizerManifest, ParallelText, TrainingText, TranslationEntry,
};
use mynah_phrase::{PhraseOptions, PhraseTable, PhraseTrainer, Smoothing};
use mynah_vocab::{Candidate, Corpus, Words};

use crate::shared::{progress, tell};

const LM_ORDER: usize = 3;
const LIST_LENGTH: usize = 100;
/// With fewer pairs to tune on, a translator would do more harm than good.
const MIN_TUNING_PAIRS: usize = 25;

pub fn open(folder: &NormalizerFolder) -> Result<Normalizer> {
    let normalizer = Normalizer::open::<Model>(folder)?;
    Ok(match &folder.manifest().translation {
        Some(entry) => normalizer.with_translator(open_decoder(folder, entry)?),
        None => normalizer,
    })
}

/// A monotone decoder. An entry without weights gets the ones that tuning starts from.
fn open_decoder(folder: &NormalizerFolder, entry: &TranslationEntry) -> Result<Decoder> {
    let mut decoder = Decoder::new(folder.load::<PhraseTable>(&entry.phrases)?);
    for (number, file) in entry.language_models.iter().enumerate() {
        decoder =
            decoder.with_language_model(&format!("LM{number}"), folder.load::<Model>(file)?, 0.05);
    }
    if !entry.weights.is_empty() {
        let (found, expected) = (entry.weights.len(), decoder.weights().len());
        ensure!(
            found == expected,
            folder.error(format!("has {found} weights, but the translator needs {expected}"))
        );
        decoder.set_weights(&entry.weights);
    }
    let settings =
        SearchSettings { distortion_limit: 0, pop_limit: 4, table_limit: 5, ..Default::default() };
    Ok(decoder.with_settings(settings)?)
}

pub fn train(
    text: TrainingText,
    memory: usize,
    folder: FolderWriter<NormalizerManifest>,
) -> Result<()> {
    let options = mynah_lm::Options { memory, ..mynah_lm::Options::of_order(LM_ORDER) };
    // Its notices about small texts would name no file, and ask nothing of the user.
    let estimate =
        |corpus: &Corpus| Ok::<_, anyhow::Error>(Model::train(corpus, &options, &|_| {})?);
    let trained = text.train(estimate, &progress)?;
    let mut manifest = trained.add_to(&folder)?;
    let add_translator = |text: &ParallelText, weights| -> Result<_> {
        let (source, target, links) = text.corpora();
        let options = PhraseOptions {
            max_len: 4,
            smoothing: Smoothing::KneserNey,
            memory,
            ..Default::default()
        };
        let phrases = folder.add(
            "phrases",
            &PhraseTrainer::new(&source, &target, &links, options)?.train(&mut ())?,
        )?;
        let own = folder.add("pairs", &estimate(&text.standard())?)?;
        let language_models = vec![own, manifest.noisy_lm.clone()];
        Ok(TranslationEntry { phrases, language_models, weights })
    };
    if let Some(parallel) = &trained.parallel {
        let (rest, held_out) = parallel.hold_out();
        if held_out.len() < MIN_TUNING_PAIRS {
            tell("there are too few pairs to tune a translator on, so the model has none");
        } else {
            let entry = add_translator(&rest, Vec::new())?;
            let preview = folder.preview(NormalizerManifest {
                translation: Some(entry.clone()),
                ..manifest.clone()
            })?;
            manifest.translation =
                Some(add_translator(parallel, tune(open_decoder(&preview, &entry)?, &held_out)?)?);
        }
    }
    Ok(folder.commit(&manifest)?)
}

fn tune(mut decoder: Decoder, pairs: &[(Words, Words)]) -> Result<Vec<f32>> {
    let references: Vec<_> = pairs.iter().map(|(_, standard)| standard.to_string()).collect();
    let metric =
        Scorer::new(Bleu { tokenizer: Tokenizer::None, ..Bleu::default() }, &[references])?;
    let initial = decoder.weights().to_vec();
    let decode = |weights: &[f32]| {
        decoder.set_weights(weights);
        Decoder::map_with_scratch(pairs, |(noisy, _), scratch| {
            let list = decoder.n_best(&noisy.clone().into(), LIST_LENGTH, scratch).into_iter();
            list.map(|entry| Candidate { text: entry.words.to_string(), values: entry.values })
                .collect()
        })
    };
    let tuned = mynah_mert::tune(&initial, &metric, &Default::default(), decode, &|_| {})?;
    tell(format_args!(
        "tuned the translator from BLEU {:.2} to {:.2} on held-out pairs",
        tuned.history[0].score, tuned.score
    ));
    Ok(tuned.weights)
}
