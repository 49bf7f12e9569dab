//! A test set's translations as the report takes them.

use anyhow::Result;
use mynah_bleu::{Bleu, Bootstrap, Chrf, Measure, Nist, Scorer, Ter, Tokenizer};
use mynah_report::{Alignment, Output, Score, System, TestSet};
use mynah_text::TuningSet;

use crate::plan::Plan;

/// A metric that a plan can name.
#[derive(serde::Deserialize, Clone, Copy)]
#[serde(rename_all = "kebab-case")]
pub enum MetricName {
    Bleu,
    CasedBleu,
    Chrf,
    #[serde(rename = "chrf++")]
    ChrfPlusPlus,
    Ter,
    Nist,
}

impl MetricName {
    pub fn usual() -> Vec<Self> {
        vec![Self::Bleu, Self::CasedBleu]
    }

    /// Its heading and its settings.
    fn measure(self, tokenizer: Tokenizer) -> (&'static str, Measure) {
        let is_asian = tokenizer != Tokenizer::default();
        match self {
            Self::Bleu => ("BLEU", Bleu { tokenizer, lowercase: true, ..Bleu::default() }.into()),
            Self::CasedBleu => ("cased BLEU", Bleu { tokenizer, ..Bleu::default() }.into()),
            Self::Chrf => ("chrF", Chrf::default().into()),
            Self::ChrfPlusPlus => ("chrF++", Chrf { word_order: 2, ..Chrf::default() }.into()),
            Self::Ter => (
                "TER",
                Ter { normalized: is_asian, asian_support: is_asian, ..Ter::default() }.into(),
            ),
            Self::Nist => ("NIST", Nist { tokenizer, lowercase: true, ..Nist::default() }.into()),
        }
    }
}

/// `outputs` has each variant's translations.
pub fn score(
    plan: &Plan,
    name: &str,
    mut test: TuningSet,
    outputs: &[Vec<mynah_text::Output>],
) -> Result<TestSet> {
    let texts: Vec<Vec<_>> =
        outputs.iter().map(|system| system.iter().map(|output| &output.text).collect()).collect();
    let mut scores = Vec::new();
    for metric in &plan.metrics {
        let (label, measure) =
            metric.measure(Tokenizer::for_language(&plan.target_lang).unwrap_or(Tokenizer::Char));
        let scorer = Scorer::new(measure, &test.references)?;
        scores.push((label, measure, scorer.compare(&texts, Bootstrap::default())?, scorer));
    }
    // Sentences are compared by the first metric.
    let (_, first_measure, _, first) = &scores[0];
    let sign = if matches!(first_measure, Measure::Ter(_)) { -1.0 } else { 1.0 };

    let mut systems = Vec::new();
    for (index, variant) in plan.variants.iter().enumerate() {
        let scores = scores.iter().map(|(metric, measure, scores, _)| Score {
            lower_is_better: matches!(measure, Measure::Ter(_)),
            metric: metric.to_string(),
            value: scores[index].value,
            interval: scores[index].interval.map(|interval| (interval.low, interval.high)),
            p_value: scores[index].p_value,
            signature: scores[index].signature.clone(),
        });
        let sentences =
            outputs[index].iter().zip(&test.source).zip(first.sentence_scores(&texts[index])?);
        let outputs = sentences.map(|((output, source), score)| {
            let offsets =
                output.alignments.iter().map(|link| (link.source.start, link.target.start));
            let alignment = Some(Alignment::from_offsets(source, &output.text, offsets));
            Output {
                text: output.text.clone(),
                length: plan.count.of(&output.text),
                score: sign * score.value,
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
