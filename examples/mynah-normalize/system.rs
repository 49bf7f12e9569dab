//! A normaliser with its concrete types named: how one is trained, tuned and opened.

use anyhow::{Context, Result};
use mynah_bleu::{Bleu, Scorer, Tokenizer};
use mynah_decoder::Decoder;
use mynah_io::{Error, FolderWriter, System};
use mynah_lm::Model;
use mynah_mert::tune_translator;
use mynah_normalize::{
    Normalizer, NormalizerFolder, NormalizerManifest, ParallelText, TrainingText, TranslationEntry,
};
use mynah_phrase::{PhraseOptions, PhraseTable, PhraseTrainer, Smoothing};
use mynah_reorder::ReorderingTable;
use mynah_vocab::{Corpus, Request, Translation, Words};

use crate::shared::{progress, tell};

const LM_ORDER: usize = 3;
/// With fewer pairs to tune on, a translator would do more harm than good.
const MIN_TUNING_PAIRS: usize = 25;

fn open_decoder(system: &System) -> Result<Decoder, Error> {
    Decoder::open::<PhraseTable, Model, ReorderingTable>(system)
}

pub fn open(folder: &NormalizerFolder) -> Result<Normalizer> {
    Ok(Normalizer::open_with::<Model, _>(folder, open_decoder)?)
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
            let decoder = NormalizerManifest::open_translator(&preview, open_decoder)?
                .context("no translator")?;
            manifest.translation = Some(add_translator(parallel, tune(decoder, &held_out)?)?);
        }
    }
    Ok(folder.commit(&manifest)?)
}

fn tune(mut decoder: Decoder, pairs: &[(Words, Words)]) -> Result<Vec<f32>> {
    let references: Vec<_> = pairs.iter().map(|(_, standard)| standard.to_string()).collect();
    let metric =
        Scorer::new(Bleu { tokenizer: Tokenizer::None, ..Bleu::default() }, &[references])?;
    let requests: Vec<Request> = pairs.iter().map(|(noisy, _)| noisy.clone().into()).collect();
    let text = |_, entry: &Translation| entry.words.to_string();
    let tuned =
        tune_translator(&mut decoder, &requests, text, &metric, &Default::default(), &|_| {})?;
    tell(format_args!(
        "tuned the translator from BLEU {:.2} to {:.2} on held-out pairs",
        tuned.history[0].score, tuned.score
    ));
    Ok(tuned.weights)
}
