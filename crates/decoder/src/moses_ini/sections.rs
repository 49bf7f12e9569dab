//! What Moses' names for sections and features mean here.

use crate::FeatureKind;

pub(super) const BINARISED: &str = "its table is binarised; name the text table that it was made \
    from, which train-model.perl leaves in its model folder, and use PhraseDictionaryMemory for a \
    phrase table";

/// Sections that prune Moses' own search, or say how it runs and what it prints.
const UNUSED: &str = "stack s stack-diversity sd beam-threshold b early-discarding-threshold edt \
    translation-option-threshold tot max-trans-opt-per-coverage max-partial-trans-opt \
    disable-discarding dd cube-pruning-diversity cbd cube-pruning-lazy-scoring cbls \
    cube-pruning-deterministic-search cbds threads th verbose v description no-cache \
    clean-lm-cache minphr-memory minlexr-memory use-persistent-cache persistent-cache-size \
    cpu-affinity-offset cpu-affinity-increment factor-delimiter fd n-best-list n-best-list-file \
    n-best-list-size n-best-factor labeled-n-best-list";

/// Sections that turn on what is not supported.
const SWITCHES: &str = "monotone-at-punctuation mp early-distortion-cost edc minimum-bayes-risk mbr \
    lminimum-bayes-risk lmbr consensus-decoding con mark-unknown mu phrase-drop-allowed da \
    lmodel-oov-feature always-create-direct-transopt report-segmentation t report-all-factors \
    print-alignment-info print-alignment-info-in-n-best print-id output-hypo-score";

const OLD_FORMAT: &str = "ttable-file ttable-limit lmodel-file lmodel-dub distortion-file \
    generation-file weight-d weight-l weight-t weight-w weight-u weight-lr weight-generation";

#[derive(Clone, Copy)]
pub(super) enum Section {
    Feature,
    Weight,
    DistortionLimit,
    PopLimit,
    MaxPhraseLength,
    DropUnknown,
    XmlInput,
    /// It may have these values; any other is refused for this reason.
    Only(&'static [&'static str], &'static str),
    Unused,
    /// It is refused unless it is off.
    Switch,
    OldFormat,
    Refused,
}

impl Section {
    /// By its full name or Moses' abbreviation.
    pub(super) fn named(name: &str) -> Self {
        let is_among = |names: &str| names.split(' ').any(|known| known == name);
        match name {
            "feature" => Self::Feature,
            "weight" => Self::Weight,
            "distortion-limit" | "dl" => Self::DistortionLimit,
            "cube-pruning-pop-limit" | "cbp" => Self::PopLimit,
            "max-phrase-length" => Self::MaxPhraseLength,
            "drop-unknown" | "du" => Self::DropUnknown,
            "xml-input" | "xi" => Self::XmlInput,
            "input-factors" | "output-factors" => {
                Self::Only(&["0"], "only one factor is supported")
            }
            "mapping" => Self::Only(&["0 T 0", "T 0"], "only one phrase table is supported"),
            "inputtype" => Self::Only(&["0"], "only sentences are read, not lattices or trees"),
            "search-algorithm" => Self::Only(&["0", "1", "4"], "the search is phrase-based"),
            _ if is_among(UNUSED) => Self::Unused,
            _ if is_among(SWITCHES) => Self::Switch,
            _ if is_among(OLD_FORMAT) => Self::OldFormat,
            _ => Self::Refused,
        }
    }
}

/// The kind of a feature, or `None` for the penalty on unknown words, which has no weight here.
pub(super) fn feature_kind(type_name: &str) -> Result<Option<FeatureKind>, &'static str> {
    Ok(Some(match type_name {
        "UnknownWordPenalty" => return Ok(None),
        "WordPenalty" => FeatureKind::WordPenalty,
        "PhrasePenalty" => FeatureKind::PhrasePenalty,
        "Distortion" => FeatureKind::Distortion,
        "PhraseDictionaryMemory" => FeatureKind::PhraseTable,
        "LexicalReordering" => FeatureKind::Reordering,
        "KENLM" | "SRILM" | "IRSTLM" => FeatureKind::LanguageModel,
        "PhraseDictionaryCompact"
        | "PhraseDictionaryBinary"
        | "PhraseDictionaryOnDisk"
        | "ProbingPT" => return Err(BINARISED),
        _ => {
            return Err("there is no such feature here; remove it, and tune again after importing");
        }
    }))
}

/// Moses takes the parts of a reordering type in any order, and decodes `wbe` as `phrase`.
pub(super) fn is_msd_bidirectional_fe(model: &str) -> bool {
    let is_needed = |part: &&str| !matches!(*part, "wbe" | "phrase" | "allff");
    let mut parts: Vec<_> = model.split('-').filter(is_needed).collect();
    parts.sort_unstable();
    parts == ["bidirectional", "fe", "msd"]
}

pub(super) fn boolean(text: &str) -> Option<bool> {
    match text.to_ascii_lowercase().as_str() {
        "1" | "true" | "yes" | "y" => Some(true),
        "0" | "false" | "no" | "n" => Some(false),
        _ => None,
    }
}
