use {mynah_align::*, mynah_bleu::Objective, mynah_decoder::*, mynah_io::SystemWriter};
use {mynah_lm::*, mynah_mert::tune_translator, mynah_phrase::*, mynah_reorder::*};
use mynah_text::{ParallelReader, Pipeline, Reading, TuningSet};

fn main() -> anyhow::Result<()> {
    let (mut folder, quiet) = (SystemWriter::create("de-en")?, &|_: Progress<'_>| {});
    let pairs = ParallelReader::open("train.de", "train.en")?;
    let mut text = Reading::new(["de", "en"], check_parallel, quiet).read(pairs, None)?;
    text.add_to(&mut folder, |cased, to| Trainer::of([cased], &Options::for_casing())?.save(to, quiet))?;
    let (source, target, all) = (text.source(), text.target(), &text.monolingual()[0]);
    let aligner = Aligner::train(source, target, &TrainOptions::recommended(), quiet)?;
    let links = aligner.align_corpus(source, target, quiet)?;

    let words = text.meanings().expect("the recommended preparation has them");
    let trainer = PhraseTrainer::new(source, target, &links, PhraseOptions::recommended())?
        .conserving(|word| words.source_meaning(word), |word| words.target_meaning(word));
    let mut reordering = ReorderingTrainer::new();
    let table = trainer.train(&mut reordering)?;
    let reordering = folder.add("reordering", &reordering.finish(table.identity())?)?;
    let (search, phrases) = (SearchSettings::recommended(), folder.add("phrases", &table)?);
    let mut system = Configuration::new(search, phrases, table.score_count(), reordering);
    let lm = Model::train(all, &Options::recommended(), quiet)?;
    system.add_language_model(folder.add("lm", &lm)?, LmRole::Main);
    let cluster = |text| Classes::cluster(text, Classes::RECOMMENDED, quiet);
    let classes = [cluster(source)?, cluster(all)?];
    let lm = Model::train_on_classes(all, &classes[1], &Options::for_classes(), quiet)?;
    system.add_language_model(folder.add("classes", &lm)?, LmRole::Classes);
    let joint = JointModel::train([source, target], trainer.links(), None, |at, w| classes[at].of(w), quiet);
    system.add_joint_model(folder.add("joint", &joint)?);

    let dev = TuningSet::read(ParallelReader::open("dev.de", "dev.en")?)?;
    let untuned = folder.preview(&system)?;
    let mut decoder = Decoder::open::<PhraseTable, Model, ReorderingTable>(&untuned)?;
    let (pipeline, metric) = (Pipeline::<Model>::open(&untuned)?, Objective::recommended(&dev.references)?);
    let source = pipeline.prepare_all(&dev.source, &decoder);
    let text = |at: usize, entry: &_| pipeline.finish_uncased(&source[at], entry);
    tune_translator(&mut decoder, &source, text, &metric, &Default::default(), quiet)?;
    system.set_weights(decoder.weights())?;
    Ok(folder.commit(&system)?)
}
