//! Limited-memory BFGS, for climbing a smooth function of a direction.

use std::collections::VecDeque;

use crate::vector::{add_scaled, dot, length, moved, scaled};

const MEMORY: usize = 20;
const MAX_EVALUATIONS: usize = 50;
/// Step lengths suit points of length 1.
const FIRST_STEP: f64 = 0.1;
const MAX_STEP: f64 = 0.5;
const MIN_STEP: f64 = 1e-3;

/// A step, and how much the gradient fell along it.
struct Bend {
    step: Vec<f64>,
    fall: Vec<f64>,
}

/// Climbs from `point` to a peak of `function`, which returns its value and gradient.
pub(crate) fn ascend(
    mut point: Vec<f64>,
    mut function: impl FnMut(&[f64]) -> (f64, Vec<f64>),
) -> Vec<f64> {
    let (mut value, mut gradient) = function(&point);
    let mut bends = VecDeque::new();
    let mut step = newton_step(&gradient, &bends);
    for _ in 1..MAX_EVALUATIONS {
        if !(MIN_STEP..f64::INFINITY).contains(&length(&step)) {
            break;
        }
        let next = moved(&point, 1.0, &step);
        let (next_value, next_gradient) = function(&next);
        if next_value > value {
            let fall = moved(&gradient, -1.0, &next_gradient);
            if dot(&step, &fall) > 0.0 {
                bends.push_front(Bend { step, fall });
                bends.truncate(MEMORY);
            }
            (point, value, gradient) = (next, next_value, next_gradient);
            step = newton_step(&gradient, &bends);
        } else {
            step = scaled(&step, 0.3);
        }
    }
    point
}

/// The gradient divided by the curvature that `bends`, newest first, have shown.
fn newton_step(gradient: &[f64], bends: &VecDeque<Bend>) -> Vec<f64> {
    let Some(newest) = bends.front() else {
        return scaled(gradient, FIRST_STEP / length(gradient));
    };
    let mut step = gradient.to_vec();
    let mut parts = Vec::with_capacity(bends.len());
    for bend in bends {
        let part = dot(&bend.step, &step) / dot(&bend.step, &bend.fall);
        add_scaled(&mut step, -part, &bend.fall);
        parts.push(part);
    }
    step = scaled(&step, dot(&newest.step, &newest.fall) / dot(&newest.fall, &newest.fall));
    for (bend, part) in bends.iter().zip(parts).rev() {
        let back = dot(&bend.fall, &step) / dot(&bend.step, &bend.fall);
        add_scaled(&mut step, part - back, &bend.step);
    }
    scaled(&step, (MAX_STEP / length(&step)).min(1.0))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn climbs_a_narrow_ridge() {
        let peak = ascend(vec![0.0, 1.0], |point| {
            let (along, across) = (point[0] + point[1] - 2.0, point[0] - point[1]);
            let gradient = vec![-2.0 * along - 100.0 * across, -2.0 * along + 100.0 * across];
            (-along * along - 50.0 * across * across, gradient)
        });
        assert!(length(&moved(&peak, -1.0, &[1.0, 1.0])) < 0.01, "{peak:?}");
    }
}
