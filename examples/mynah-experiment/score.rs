//! A test set's translations as the report takes them.

use anyhow::Result;
use mynah_bleu::{Bleu, Bootstrap, Scorer};
use mynah_report::{Alignment, Output, Score, System, TestSet};

use crate::{plan::Plan, system::TuningSet};

/// `outputs` has each variant's translations.
pub fn score(
    plan: &Plan,
    name: &str,
    mut test: TuningSet,
    outputs: &[Vec<mynah_text::Output>],
) -> Result<TestSet> {
    let texts: Vec<Vec<_>> =
        outputs.iter().map(|system| system.iter().map(|output| &output.text).collect()).collect();
    let (uncased, cased) = (test.bleu()?, Scorer::new(Bleu::default(), &test.references)?);
    let scores = [
        ("BLEU", uncased.compare(&texts, Bootstrap::default())?),
        ("cased BLEU", cased.compare(&texts, Bootstrap::default())?),
    ];

    let mut systems = Vec::new();
    for (index, variant) in plan.variants.iter().enumerate() {
        let scores = scores.iter().map(|(metric, scores)| Score {
            metric: metric.to_string(),
            value: scores[index].value,
            interval: scores[index].interval.map(|interval| (interval.low, interval.high)),
            p_value: scores[index].p_value,
            signature: scores[index].signature.clone(),
        });
        let sentences =
            outputs[index].iter().zip(&test.source).zip(uncased.sentence_scores(&texts[index])?);
        let outputs = sentences.map(|((output, source), score)| {
            let offsets =
                output.alignments.iter().map(|link| (link.source.start, link.target.start));
            let alignment = Some(Alignment::from_offsets(source, &output.text, offsets));
            Output {
                text: output.text.clone(),
                length: plan.count.of(&output.text),
                score: score.value,
                alignment,
            }
        });
        systems.push(System {
            name: variant.name.clone(),
            scores: scores.collect(),
            outputs: outputs.collect(),
        });
    }
    let references = test.references.swap_remove(0);
    Ok(TestSet {
        name: name.to_owned(),
        sources: test.source,
        references,
        length_limit: plan.max_chars,
        systems,
    })
}
