//! Axes: their ranges, and round numbers to label them with.

/// One axis of a [`Plot`](crate::Plot). Its range follows the data.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Axis {
    label: String,
    is_logarithmic: bool,
}

impl Axis {
    /// An axis on which equal distances are equal differences.
    pub fn linear(label: impl Into<String>) -> Self {
        Self { label: label.into(), is_logarithmic: false }
    }

    /// An axis on which equal distances are equal ratios. It shows positive values only.
    pub fn logarithmic(label: impl Into<String>) -> Self {
        Self { label: label.into(), is_logarithmic: true }
    }

    pub(crate) fn label(&self) -> &str {
        &self.label
    }

    pub(crate) fn can_show(&self, value: f64) -> bool {
        value.abs() < 1e100 && (value > 1e-100 || !self.is_logarithmic)
    }

    /// Spreads those of `values` that it can show over the pixels `from` to `to`.
    pub(crate) fn scale(&self, values: impl Iterator<Item = f64>, from: f64, to: f64) -> Scale {
        let values: Vec<_> = values.filter(|&value| self.can_show(value)).collect();
        let is_whole = values.iter().all(|value| value.fract() == 0.0);
        let mut scale =
            Scale { is_logarithmic: self.is_logarithmic, is_whole, low: 0.0, high: 0.0, from, to };
        let positions = values.iter().map(|&value| scale.position(value));
        let low = positions.clone().reduce(f64::min).unwrap_or(0.0);
        let high = positions.reduce(f64::max).unwrap_or(1.0);
        let size = low.abs().max(1.0);
        let margin = if high - low > size * 1e-9 { (high - low) * 0.05 } else { size * 0.5 };
        (scale.low, scale.high) = (low - margin, high + margin);
        scale
    }
}

/// A map from values to pixels.
pub(crate) struct Scale {
    is_logarithmic: bool,
    /// Whether the data are whole numbers, so that fractions make no sense as ticks.
    is_whole: bool,
    low: f64,
    high: f64,
    from: f64,
    to: f64,
}

impl Scale {
    pub(crate) fn pixel(&self, value: f64) -> f64 {
        self.from
            + (self.position(value) - self.low) / (self.high - self.low) * (self.to - self.from)
    }

    /// About `count` round values, as pixels and labels.
    pub(crate) fn ticks(&self, count: usize) -> Vec<(f64, String)> {
        let ticks = match self.is_logarithmic {
            true if self.high - self.low >= 0.9 => self.ratio_ticks(count),
            true => self.even_ticks(10_f64.powf(self.low), 10_f64.powf(self.high), count),
            false => self.even_ticks(self.low, self.high, count),
        };
        let label = |value: f64, exponent: i32| match exponent {
            -9..=9 => format!("{value:.*}", (-exponent).max(0) as usize),
            _ => format!("{value:.1e}"),
        };
        ticks
            .into_iter()
            .map(|(value, exponent)| (self.pixel(value), label(value, exponent)))
            .collect()
    }

    fn position(&self, value: f64) -> f64 {
        if self.is_logarithmic { value.log10() } else { value }
    }

    /// Multiples of 1, 2 or 5 times a power of ten, each with that power.
    fn even_ticks(&self, low: f64, high: f64, count: usize) -> Vec<(f64, i32)> {
        let rough = ((high - low) / count as f64).max(f64::from(self.is_whole));
        let exponent = (rough / 0.75).log10().floor() as i32;
        let power = 10_f64.powi(exponent);
        let factor = [1.0, 2.0].into_iter().find(|factor| factor * power * 1.5 >= rough);
        let step = factor.unwrap_or(5.0) * power;
        let multiples = (low / step).ceil() as i64..=(high / step).floor() as i64;
        multiples.map(|multiple| (multiple as f64 * step, exponent)).collect()
    }

    /// Powers of ten, with their doubles and fives if there is room.
    fn ratio_ticks(&self, count: usize) -> Vec<(f64, i32)> {
        let decades = self.high - self.low;
        let factors: &[f64] = if decades * 2.0 <= count as f64 { &[1.0, 2.0, 5.0] } else { &[1.0] };
        let exponents = self.low.floor() as i32..=self.high.floor() as i32;
        exponents
            .step_by((decades / count as f64).ceil() as usize)
            .flat_map(|exponent| factors.iter().map(move |f| (f * 10_f64.powi(exponent), exponent)))
            .filter(|&(value, _)| (self.low..=self.high).contains(&value.log10()))
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(axis: &Axis, values: &[f64]) -> String {
        let ticks = axis.scale(values.iter().copied(), 0.0, 100.0).ticks(6);
        ticks.into_iter().map(|(_, label)| label).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn ticks_are_round() {
        let (linear, logarithmic) = (Axis::linear(""), Axis::logarithmic(""));
        assert_eq!(
            labels(&linear, &[-226.42, -226.14]),
            "-226.40 -226.35 -226.30 -226.25 -226.20 -226.15"
        );
        assert_eq!(labels(&linear, &[1.0, 3.0]), "1 2 3");
        assert_eq!(labels(&linear, &[7.0, f64::NAN]), "4 5 6 7 8 9 10");
        assert_eq!(labels(&logarithmic, &[0.0, 0.45, 60.0]), "0.5 1 2 5 10 20 50");
        assert_eq!(labels(&logarithmic, &[1.0, 1e4]), "1 10 100 1000 10000");
    }
}
