//! Reads `moses.ini`.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use mynah_io::{Error, FeatureEntry, FeatureKind, Line, SearchSettings, TextReader, UnknownWords};

use crate::Decoder;

/// Moses' default.
const POP_LIMIT: usize = 1000;
/// Beside the first.
const PROBLEMS_LISTED: usize = 20;

/// Sections about how Moses itself runs, which change no score.
const IRRELEVANT_SECTIONS: [&str; 12] = [
    "search-algorithm",
    "stack",
    "s",
    "beam-threshold",
    "cube-pruning-diversity",
    "cube-pruning-lazy-scoring",
    "threads",
    "verbose",
    "v",
    "n-best-list",
    "cpu-affinity-offset",
    "cpu-affinity-increment",
];

/// Feature arguments about how Moses loads or tunes a model, or that its file says again.
const IRRELEVANT_ARGUMENTS: [&str; 6] =
    ["order", "lazyken", "load", "tuneable", "cache-size", "num-features"];

const REORDERING_TYPES: [&str; 3] =
    ["msd-bidirectional-fe", "wbe-msd-bidirectional-fe", "phrase-msd-bidirectional-fe"];

/// A Moses system that this decoder can run with the same scores.
#[derive(Clone, Debug, PartialEq)]
pub struct MosesIni {
    /// The limits of the search.
    pub search: SearchSettings,
    /// The features, in order. Exactly one is a phrase table.
    pub features: Vec<MosesFeature>,
}

/// A line of the `[feature]` section, with its weights.
#[derive(Clone, Debug, PartialEq)]
pub struct MosesFeature {
    /// Its entry for a system's manifest, still without a file.
    pub entry: FeatureEntry,
    /// Its text table or ARPA file, if its kind has one.
    pub path: Option<PathBuf>,
}

impl MosesIni {
    /// Reads a configuration; relative paths start from the folder of the reader's path. One error
    /// names every feature and setting that cannot be honoured.
    pub fn read(reader: TextReader<'_>) -> Result<Self, Error> {
        let (path, lines) = (reader.path().to_owned(), reader.read_lines()?);
        let mut parser =
            Parser { folder: path.parent().unwrap_or(Path::new("")), ..Parser::default() };
        for (text, number) in lines.iter().zip(1..) {
            parser.line = number;
            if let Err(problem) = parser.take(text.split('#').next().unwrap_or_default().trim()) {
                // It is another kind of file, whose other lines would only repeat that.
                if parser.section.is_none() {
                    return Err(Line { text, number, path: &path }.error(problem));
                }
                parser.problems.push((number, problem));
            }
        }
        parser.finish().map_err(|problems| {
            let (number, mut message) = problems[0].clone();
            for (line, problem) in problems.iter().skip(1).take(PROBLEMS_LISTED) {
                message += &format!("\n  line {line}: {problem}");
            }
            let text = lines.get(number as usize - 1).map_or("", String::as_str);
            Line { text, number, path: &path }.error(message)
        })
    }
}

/// Line numbers with what is wrong there.
type Problems = Vec<(u64, String)>;

struct Parser<'a> {
    folder: &'a Path,
    line: u64,
    section: Option<String>,
    search: SearchSettings,
    has_distortion_limit: bool,
    /// With their lines.
    features: Vec<(u64, MosesFeature)>,
    unknown_penalty: Option<String>,
    type_counts: BTreeMap<String, usize>,
    weights: BTreeMap<String, (u64, Vec<f32>)>,
    problems: Problems,
}

impl Default for Parser<'_> {
    fn default() -> Self {
        Self {
            folder: Path::new(""),
            line: 1,
            section: None,
            search: SearchSettings { pop_limit: POP_LIMIT, ..SearchSettings::default() },
            has_distortion_limit: false,
            features: Vec::new(),
            unknown_penalty: None,
            type_counts: BTreeMap::new(),
            weights: BTreeMap::new(),
            problems: Vec::new(),
        }
    }
}

impl Parser<'_> {
    fn take(&mut self, text: &str) -> Result<(), String> {
        if let Some(name) = text.strip_prefix('[').and_then(|text| text.strip_suffix(']')) {
            self.section = Some(name.to_owned());
            return self.begin_section(name);
        }
        let fields: Vec<_> = text.split_whitespace().collect();
        match (self.section.as_deref(), &fields[..]) {
            (_, [])
            | (Some("input-factors"), ["0"])
            | (Some("mapping"), ["0", "T", "0"] | ["T", "0"]) => {}
            (None, _) => {
                return Err(format!(
                    "found `{text:.40}` before any [section]; is this a moses.ini?"
                ));
            }
            (Some("input-factors" | "mapping"), _) => {
                return Err(format!(
                    "cannot honour `{text:.40}`: only one factor and one phrase table are supported"
                ));
            }
            (Some("distortion-limit"), _) => {
                self.has_distortion_limit = true;
                self.search.distortion_limit =
                    number_in(text, 0, Decoder::MAX_DISTORTION_LIMIT, "distortion limit")?;
            }
            (Some("cube-pruning-pop-limit"), _) => {
                self.search.pop_limit = number_in(text, 1, Decoder::MAX_POP_LIMIT, "pop limit")?;
            }
            (Some("drop-unknown"), ["0" | "false" | "no"]) => {
                self.search.unknown = UnknownWords::Pass
            }
            (Some("feature"), [kind, arguments @ ..]) => self.take_feature(kind, arguments)?,
            (Some("weight"), _) => self.take_weights(text)?,
            _ => {}
        }
        Ok(())
    }

    fn begin_section(&mut self, name: &str) -> Result<(), String> {
        match name {
            "drop-unknown" => self.search.unknown = UnknownWords::Drop,
            "input-factors"
            | "mapping"
            | "distortion-limit"
            | "cube-pruning-pop-limit"
            | "feature"
            | "weight" => {}
            _ if IRRELEVANT_SECTIONS.contains(&name) => {}
            _ => {
                return Err(format!(
                    "cannot honour [{name:.40}]; remove it to import the system without it"
                ));
            }
        }
        Ok(())
    }

    fn take_feature(&mut self, type_name: &str, arguments: &[&str]) -> Result<(), String> {
        let count = self.type_counts.entry(type_name.to_owned()).or_default();
        let given_name = arguments.iter().find_map(|argument| argument.strip_prefix("name="));
        let name = given_name.map_or_else(|| format!("{type_name}{count}"), str::to_owned);
        *count += 1;
        let cannot =
            |what: &str| Err(format!("cannot honour feature {type_name:.40} ({name:.40}): {what}"));
        let kind = match type_name {
            "UnknownWordPenalty" => {
                self.unknown_penalty = Some(name);
                return Ok(());
            }
            "WordPenalty" => FeatureKind::WordPenalty,
            "PhrasePenalty" => FeatureKind::PhrasePenalty,
            "Distortion" => FeatureKind::Distortion,
            "PhraseDictionaryMemory" => FeatureKind::PhraseTable,
            "LexicalReordering" => FeatureKind::Reordering,
            "KENLM" | "SRILM" | "IRSTLM" => FeatureKind::LanguageModel,
            "PhraseDictionaryCompact"
            | "PhraseDictionaryBinary"
            | "PhraseDictionaryOnDisk"
            | "ProbingPT" => {
                return cannot(
                    "its table is binarised; name the text table with PhraseDictionaryMemory",
                );
            }
            _ => {
                return cannot(
                    "there is no such feature here; remove it, and tune again after importing",
                );
            }
        };
        if kind != FeatureKind::LanguageModel && kind != FeatureKind::Reordering && self.has(kind) {
            return cannot("a system has only one of its kind");
        }

        let mut path = None;
        for argument in arguments {
            match argument.split_once('=').unwrap_or((argument, "")) {
                ("path", file) => path = Some(self.resolve(file)),
                ("table-limit", limit) => {
                    self.search.table_limit = number_in(limit, 0, u32::MAX as usize, "table limit")?
                }
                ("name", _)
                | ("factor" | "input-factor" | "output-factor" | "oov-feature", "0") => {}
                ("type", model) if REORDERING_TYPES.contains(&model.trim_end_matches("-allff")) => {
                }
                (key, _) if IRRELEVANT_ARGUMENTS.contains(&key) => {}
                _ => return cannot(&format!("`{argument:.60}` is not supported")),
            }
        }
        let has_file = matches!(
            kind,
            FeatureKind::PhraseTable | FeatureKind::Reordering | FeatureKind::LanguageModel
        );
        if has_file != path.is_some() {
            return cannot(if has_file { "it needs `path=`" } else { "it takes no `path=`" });
        }
        let entry = FeatureEntry { name, kind, file: None, weights: Vec::new() };
        self.features.push((self.line, MosesFeature { entry, path }));
        Ok(())
    }

    fn take_weights(&mut self, text: &str) -> Result<(), String> {
        let finite = |field: &str| field.parse().ok().filter(|weight: &f32| weight.is_finite());
        let parsed = text.split_once('=').and_then(|(name, weights)| {
            Some((name.trim(), weights.split_whitespace().map(finite).collect::<Option<_>>()?))
        });
        let (name, weights) = parsed.ok_or_else(|| {
            format!("found `{text:.40}` where weights such as `LM0= 0.5` were expected")
        })?;
        self.weights.insert(name.to_owned(), (self.line, weights));
        Ok(())
    }

    /// As in Moses, a table may be named without its `.gz`.
    fn resolve(&self, file: &str) -> PathBuf {
        let (plain, packed) = (self.folder.join(file), self.folder.join(format!("{file}.gz")));
        if !plain.exists() && packed.exists() { packed } else { plain }
    }

    fn has(&self, kind: FeatureKind) -> bool {
        self.features.iter().any(|(_, feature)| feature.entry.kind == kind)
    }

    fn finish(mut self) -> Result<MosesIni, Problems> {
        for (line, MosesFeature { entry, .. }) in &mut self.features {
            match self.weights.remove(&entry.name) {
                Some((_, weights)) => entry.weights = weights,
                None => self
                    .problems
                    .push((*line, format!("feature {:.40} has no line in [weight]", entry.name))),
            }
        }
        if let Some((line, weights)) =
            self.unknown_penalty.as_ref().and_then(|name| self.weights.remove(name))
            && weights != [1.0]
        {
            self.problems.push((
                line,
                "cannot honour this weight: that of unknown words is always 1".into(),
            ));
        }
        if self.problems.is_empty() {
            let unused = self
                .weights
                .iter()
                .map(|(name, (line, _))| (*line, format!("{name:.40} is not a feature")));
            self.problems.extend(unused);
            if !self.has(FeatureKind::PhraseTable) {
                self.problems.push((
                    self.line,
                    "the file ends without a PhraseDictionaryMemory in [feature]".into(),
                ));
            } else if !self.has_distortion_limit {
                self.problems.push((
                    self.line,
                    "cannot honour unlimited distortion; add a [distortion-limit] such as 6".into(),
                ));
            }
        }
        if !self.problems.is_empty() {
            return Err(self.problems);
        }
        Ok(MosesIni {
            search: self.search,
            features: self.features.into_iter().map(|(_, feature)| feature).collect(),
        })
    }
}

fn number_in(text: &str, least: usize, most: usize, what: &str) -> Result<usize, String> {
    let number = text.parse().ok().filter(|number| (least..=most).contains(number));
    number
        .ok_or_else(|| format!("cannot honour a {what} of `{text:.40}`; choose {least} to {most}"))
}
