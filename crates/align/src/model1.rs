//! IBM Model 1 (Brown, Della Pietra, Della Pietra and Mercer 1993).
//!
//! Each word f_j of one sentence comes from one word e_i of the other, or from the empty word e_0,
//! and all positions are alike. The E step is therefore
//!
//! ```text
//! p(a_j = i | f, e) = t(f_j | e_i) / Σ_k t(f_j | e_k)
//! ```
//!
//! and the M step, in [`lexicon`](crate::lexicon), sets t(f | e) = c(f, e) / Σ_f' c(f', e) from the
//! sums c of these posteriors. [`seed`](crate::seed) is the first iteration, where t is uniform.

use fearless_simd::prelude::*;

use crate::hmm::Hmm;
use crate::matrix;

/// Sets the posteriors of `direction` from its emissions, which are t, and uses those up.
#[inline(always)]
pub(crate) fn set_posteriors<S: Simd>(simd: S, direction: &mut Hmm) {
    std::mem::swap(&mut direction.emissions, &mut direction.posteriors);
    for (j, null) in direction.null.iter().enumerate() {
        let t = &mut direction.posteriors[j];
        matrix::scale(simd, t, 1.0 / (matrix::sum(simd, t) + null));
    }
}
