//! BLEU (Papineni et al. 2002), where p_n is the share of n-grams that a reference has too.
//!
//! ```text
//! BLEU = min(1, exp(1 - reference length / hypothesis length)) · (p_1 · … · p_N)^(1/N)
//! ```

use std::{fmt, str::FromStr};

use crate::{
    BleuCounts, Error, Tokenizer,
    matching::{MAX_ORDER, Token, match_count, ngram_count, word_token},
    references::References,
    score::{case_name, yes_or_no},
    scratch::Scratch,
    tokenizer::lowercased,
};

/// The settings of BLEU, from 0 to 100. The defaults are sacreBLEU's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bleu {
    /// How text is split.
    pub tokenizer: Tokenizer,
    /// Whether to ignore case.
    pub lowercase: bool,
    /// What an order without matches counts as.
    pub smoothing: Smoothing,
    /// The longest n-gram, from 1 to 16. The default is 4.
    pub order: usize,
    #[doc(hidden)]
    pub _non_exhaustive: (),
}

impl Default for Bleu {
    fn default() -> Self {
        Self {
            tokenizer: Tokenizer::V13a,
            lowercase: false,
            smoothing: Smoothing::Exp,
            order: 4,
            _non_exhaustive: (),
        }
    }
}

/// How BLEU avoids a precision of zero. It parses from `exp`, `floor`, `add-k` or `none`, and from
/// forms with a value, such as `floor[0.01]`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Smoothing {
    /// The first order without a match counts 1/2, the next 1/4, and so on.
    #[default]
    Exp,
    /// An order without a match counts this much, usually 0.1.
    Floor(f64),
    /// This much, usually 1, is added to the matches and totals of every order but the first.
    AddK(f64),
    /// An order without a match makes the score 0.
    None,
}

impl Smoothing {
    /// The same method with another value, if it takes one.
    #[must_use]
    pub fn with_value(self, value: f64) -> Self {
        match self {
            Self::Floor(_) => Self::Floor(value),
            Self::AddK(_) => Self::AddK(value),
            other => other,
        }
    }
}

impl FromStr for Smoothing {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let valued = text.strip_suffix(']').and_then(|text| text.split_once('['));
        match valued.map_or((text, None), |(name, value)| (name, Some(value.parse()))) {
            ("exp", None) => Ok(Self::Exp),
            ("none", None) => Ok(Self::None),
            ("floor", None) => Ok(Self::Floor(0.1)),
            ("add-k", None) => Ok(Self::AddK(1.0)),
            ("floor", Some(Ok(value))) => Ok(Self::Floor(value)),
            ("add-k", Some(Ok(value))) => Ok(Self::AddK(value)),
            _ => Err(Error::Setting(format!(
                "unknown smoothing `{text}`; choose exp, floor, add-k or none"
            ))),
        }
    }
}

impl fmt::Display for Smoothing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Exp => f.write_str("exp"),
            Self::Floor(value) => write!(f, "floor[{value:.2}]"),
            Self::AddK(value) => write!(f, "add-k[{value:.2}]"),
            Self::None => f.write_str("none"),
        }
    }
}

/// The statistics are the hypothesis' length, the nearest reference's length, the matches of each
/// order, and the totals of each order.
impl Bleu {
    pub(crate) fn check(&self) -> Result<(), Error> {
        if let Smoothing::Floor(value) | Smoothing::AddK(value) = self.smoothing {
            Error::check_range("the smoothing value", value, 0.0..=1e6)?;
        }
        Error::check_range("BLEU's order", self.order, 1..=MAX_ORDER)
    }

    pub(crate) fn signature(&self, effective_order: bool) -> String {
        let Self { tokenizer, smoothing, order, .. } = self;
        let (case, effective) = (case_name(self.lowercase), yes_or_no(effective_order));
        let order = if *order == 4 { String::new() } else { format!("|order:{order}") };
        format!("case:{case}|eff:{effective}|tok:{tokenizer}|smooth:{smoothing}{order}")
    }

    pub(crate) fn split(&self, text: &str, tokens: &mut Vec<Token>) {
        tokens.clear();
        let text = lowercased(text, self.lowercase);
        self.tokenizer.split(&text, |word| tokens.push(word_token(word)));
    }

    pub(crate) fn statistics(
        &self,
        references: &References<Token>,
        sentence: usize,
        hypothesis: &str,
        Scratch { matcher, tokens, .. }: &mut Scratch,
        statistics: &mut [f64],
    ) {
        self.split(hypothesis, tokens);
        let lengths = references.of(sentence).map(<[Token]>::len);
        let nearest = lengths.min_by_key(|&length| (length.abs_diff(tokens.len()), length));
        statistics[0] = tokens.len() as f64;
        statistics[1] = nearest.unwrap_or(0) as f64;
        let matched = matcher.run(tokens, references.of(sentence), self.order);
        for n in 1..=self.order {
            statistics[1 + n] = match_count(matched, n);
            statistics[1 + n + self.order] = ngram_count(tokens.len(), n);
        }
    }

    /// With `effective_order`, orders that the hypothesis is too short for are left out.
    pub(crate) fn score(&self, sums: &[f64], effective_order: bool) -> f64 {
        let (product, orders) =
            self.precisions(sums).fold((1.0, 0), |(all, n), p| (all * p, n + 1));
        let mean = match orders {
            0 => 0.0,
            _ if orders < self.order && !effective_order => 0.0,
            4 => f64::sqrt(product).sqrt(),
            _ => libm::pow(product, 1.0 / orders as f64),
        };
        100.0 * mean * brevity_penalty(sums)
    }

    pub(crate) fn counts(&self, sums: &[f64]) -> BleuCounts {
        let whole = |sums: &[f64]| sums.iter().map(|&sum| sum as u64).collect();
        let precisions = self.precisions(sums).map(|share| 100.0 * share);
        BleuCounts {
            matches: whole(&sums[2..2 + self.order]),
            totals: whole(&sums[2 + self.order..]),
            precisions: precisions.chain(std::iter::repeat(0.0)).take(self.order).collect(),
            brevity_penalty: brevity_penalty(sums),
            hypothesis_length: sums[0] as u64,
            reference_length: sums[1] as u64,
        }
    }

    /// The smoothed precisions, up to the last order that has n-grams. There are none if no word
    /// matches.
    fn precisions(&self, sums: &[f64]) -> impl Iterator<Item = f64> {
        let (matches, totals) = sums[2..].split_at(self.order);
        let (any_match, smoothing, mut credit) = (matches[0] > 0.0, self.smoothing, 1.0);
        matches.iter().zip(totals).enumerate().map_while(move |(index, (&matches, &total))| {
            let (matches, total) = match smoothing {
                Smoothing::AddK(k) if index > 0 => (matches + k, total + k),
                Smoothing::Floor(floor) if matches <= 0.0 => (floor, total),
                Smoothing::Exp if matches <= 0.0 => {
                    credit /= 2.0;
                    (credit, total)
                }
                _ => (matches.max(0.0), total),
            };
            (any_match && total > 0.0).then(|| matches / total)
        })
    }
}

fn brevity_penalty(sums: &[f64]) -> f64 {
    match (sums[0], sums[1]) {
        (hypothesis, reference) if hypothesis >= reference => 1.0,
        (hypothesis, reference) if hypothesis > 0.0 => libm::exp(1.0 - reference / hypothesis),
        _ => 0.0,
    }
}
