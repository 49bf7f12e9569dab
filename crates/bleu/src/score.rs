//! A score, with what is needed to report it.

use std::fmt;

/// The score of a system or a sentence.
///
/// It displays as sacreBLEU's line of text. A precision, as in `{:.4}`, sets the decimals.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Score {
    /// `BLEU`, `chrF2`, `chrF2++`, `TER`, `NIST` and so on.
    pub name: String,
    /// The score.
    #[cfg_attr(feature = "serde", serde(rename = "score"))]
    pub value: f64,
    /// The settings and version that reproduce it, as `key:value|key:value`.
    pub signature: String,
    /// What a BLEU score is made of.
    pub counts: Option<BleuCounts>,
    /// The 95% confidence interval, from [`Scorer::compare`](crate::Scorer::compare).
    pub interval: Option<Interval>,
    /// The chance of so large a difference from the baseline if both were equally good, from
    /// [`Scorer::compare`](crate::Scorer::compare) or
    /// [`Scorer::randomization_test`](crate::Scorer::randomization_test). The baseline has none.
    pub p_value: Option<f64>,
}

impl Score {
    /// The decimals that it is usually given with: four for NIST, otherwise two.
    pub fn decimals(&self) -> usize {
        if self.name == "NIST" { 4 } else { 2 }
    }

    /// The object that sacreBLEU writes for one system, which has a name if there are several.
    #[cfg(feature = "serde")]
    pub fn to_sacrebleu(&self, decimals: usize, system: Option<&str>) -> serde_json::Value {
        let Self { name, value, signature, counts, interval, p_value } = self;
        let rounded = |number: f64| format!("{number:.decimals$}").parse::<f64>().ok().into();
        let fields: [(_, Option<serde_json::Value>); _] = [
            ("system", system.map(Into::into)),
            ("name", Some(name.as_str().into())),
            ("score", Some(rounded(*value))),
            ("signature", Some(signature.as_str().into())),
            ("verbose_score", counts.as_ref().map(|counts| counts.to_string().into())),
            ("confidence_mean", interval.map(|interval| rounded(interval.mean))),
            ("confidence_var", interval.map(|interval| rounded(interval.margin()))),
            ("p_value", p_value.map(Into::into)),
        ];
        let settings = signature.split('|').filter_map(|setting| setting.split_once(':'));
        let fields = fields.into_iter().filter_map(|(key, value)| Some((key, value?)));
        fields.chain(settings.map(|(key, value)| (key, value.into()))).collect()
    }
}

impl fmt::Display for Score {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let decimals = f.precision().unwrap_or(self.decimals());
        write!(f, "{}|{} = {:.decimals$}", self.name, self.signature, self.value)?;
        if let Some(interval) = self.interval {
            write!(f, " (μ = {:.decimals$} ± {:.decimals$})", interval.mean, interval.margin())?;
        }
        if let Some(p_value) = self.p_value {
            write!(f, " (p = {p_value:.4}){}", if p_value < 0.05 { "*" } else { "" })?;
        }
        self.counts.as_ref().map_or(Ok(()), |counts| write!(f, " {counts}"))
    }
}

/// The parts of a BLEU score. Each list has one entry for each order.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct BleuCounts {
    /// The n-grams that a reference has too.
    pub matches: Vec<u64>,
    /// All n-grams of the hypotheses.
    pub totals: Vec<u64>,
    /// The smoothed precisions, in percent.
    pub precisions: Vec<f64>,
    /// The factor for output that is shorter than the references.
    pub brevity_penalty: f64,
    /// The tokens of the hypotheses.
    pub hypothesis_length: u64,
    /// The tokens of the references that are nearest in length.
    pub reference_length: u64,
}

impl fmt::Display for BleuCounts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let precisions: Vec<_> = self.precisions.iter().map(|p| format!("{p:.1}")).collect();
        let (ours, theirs) = (self.hypothesis_length, self.reference_length);
        let ratio = if theirs > 0 { ours as f64 / theirs as f64 } else { 0.0 };
        write!(
            f,
            "{} (BP = {:.3} ratio = {ratio:.3} hyp_len = {ours} ref_len = {theirs})",
            precisions.join("/"),
            self.brevity_penalty
        )
    }
}

/// Where the middle 95% of the scores on resampled test sets lie.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Interval {
    /// The mean of all those scores.
    pub mean: f64,
    /// The lower end.
    pub low: f64,
    /// The upper end.
    pub high: f64,
}

impl Interval {
    /// Half its width: the number after `±`.
    pub fn margin(&self) -> f64 {
        (self.high - self.low) / 2.0
    }
}

/// The words of a signature.
pub(crate) fn case_name(lowercase: bool) -> &'static str {
    if lowercase { "lc" } else { "mixed" }
}

pub(crate) fn yes_or_no(setting: bool) -> &'static str {
    if setting { "yes" } else { "no" }
}
