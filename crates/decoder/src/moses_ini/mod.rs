//! Reads `moses.ini`.

mod sections;

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
};

use mynah_io::{Error, Line, TextReader};

use crate::{Decoder, FeatureEntry, FeatureKind, SearchSettings, UnknownWords};
use sections::{Section, boolean};

/// Moses' default.
const POP_LIMIT: usize = 1000;
/// Beside the first.
const PROBLEMS_LISTED: usize = 20;
/// Moses' default.
const MAX_PHRASE_LEN: usize = 20;

/// A Moses system that this decoder can run with the same scores.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct MosesIni {
    /// The limits of the search.
    pub search: SearchSettings,
    /// The features, in order. Exactly one is a phrase table.
    pub features: Vec<MosesFeature>,
    /// Longer source phrases of the table are never used.
    pub max_phrase_len: usize,
    /// `exclusive` or `inclusive`, if Moses read tags in its input.
    pub xml_input: Option<String>,
    /// The settings that say how Moses searches, loads or prints, and change no score.
    pub unused: Vec<String>,
}

/// A line of the `[feature]` section, with its weights.
#[derive(Clone, Debug, PartialEq)]
pub struct MosesFeature {
    /// Its entry for a system's manifest, still without a file.
    pub entry: FeatureEntry,
    /// Its text table or language model, if its kind has one.
    pub path: Option<PathBuf>,
    /// How Moses reads that file, if it is a language model.
    pub language_model: MosesLanguageModel,
}

/// Where the toolkit behind a language model departs from what its file says.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct MosesLanguageModel {
    max_order: Option<usize>,
    /// The log10 probability of unknown words if the file has none, where it is not KenLM's.
    missing_unknown: Option<f32>,
    /// IRSTLM's dictionary upper bound: the words that the model lacks, up to this many in all,
    /// share the probability of the unknown word.
    dub: Option<u64>,
}

impl MosesLanguageModel {
    /// Longer n-grams are not used.
    pub fn max_order(self) -> usize {
        self.max_order.unwrap_or(usize::MAX)
    }

    /// The log10 probability of an n-gram that ends in an unknown word, from what KenLM gives it in
    /// a model of this many `words`.
    pub fn unknown_log10(self, in_kenlm: f32, words: u64) -> f32 {
        let sharers = self.dub.map_or(1, |dub| dub.saturating_sub(words).max(1));
        let is_missing = in_kenlm == -100.0;
        let shared = in_kenlm - libm::log10f(sharers as f32);
        self.missing_unknown.filter(|_| is_missing).unwrap_or(shared)
    }
}

impl MosesIni {
    /// Reads a configuration. A relative path starts from the folder of the reader's path, or else
    /// from where Moses would have run: the working directory, or the folder above. One error names
    /// every feature and setting that cannot be honoured.
    pub fn read(reader: TextReader<'_>) -> Result<Self, Error> {
        let (path, lines) = (reader.path().to_owned(), reader.read_lines()?);
        let mut parser = Parser::new(path.parent().unwrap_or(Path::new("")));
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
    section: Option<(String, Section)>,
    /// A switch that is on unless a value follows, with its line.
    switch: Option<(u64, String)>,
    ini: MosesIni,
    has_distortion_limit: bool,
    /// For each feature, its line and its `num-features`.
    declared: Vec<(u64, Option<usize>)>,
    unknown_penalty: Option<String>,
    type_counts: BTreeMap<String, usize>,
    weights: BTreeMap<String, (u64, Vec<f32>)>,
    problems: Problems,
}

impl<'a> Parser<'a> {
    fn new(folder: &'a Path) -> Self {
        Self {
            folder,
            line: 1,
            section: None,
            switch: None,
            ini: MosesIni {
                search: SearchSettings { pop_limit: POP_LIMIT, ..SearchSettings::default() },
                features: Vec::new(),
                max_phrase_len: MAX_PHRASE_LEN,
                xml_input: None,
                unused: Vec::new(),
            },
            has_distortion_limit: false,
            declared: Vec::new(),
            unknown_penalty: None,
            type_counts: BTreeMap::new(),
            weights: BTreeMap::new(),
            problems: Vec::new(),
        }
    }

    fn take(&mut self, text: &str) -> Result<(), String> {
        if let Some(name) = text.strip_prefix('[').and_then(|text| text.strip_suffix(']')) {
            return self.begin_section(name.trim());
        }
        let fields: Vec<_> = text.split_whitespace().collect();
        let Some((first, arguments)) = fields.split_first() else { return Ok(()) };
        let Some((name, section)) = self.section.clone() else {
            return Err(format!("found `{text:.40}` before any [section]; is this a moses.ini?"));
        };
        let cannot = |why: &str| format!("cannot honour `{text:.40}` in [{name:.40}]: {why}");
        let is_on = || boolean(text).ok_or_else(|| cannot("write `true` or `false`"));
        let ini = &mut self.ini;
        match section {
            Section::Feature => self.take_feature(first, arguments)?,
            Section::Weight => self.take_weights(text)?,
            Section::DistortionLimit => {
                self.has_distortion_limit = true;
                ini.search.distortion_limit =
                    number_in(text, 0, Decoder::MAX_DISTORTION_LIMIT, "distortion limit")?;
            }
            Section::PopLimit => {
                ini.search.pop_limit = number_in(text, 1, Decoder::MAX_POP_LIMIT, "pop limit")?;
            }
            Section::MaxPhraseLength => {
                ini.max_phrase_len = number_in(text, 1, u32::MAX as usize, "phrase length")?;
            }
            Section::DropUnknown if !is_on()? => ini.search.unknown = UnknownWords::Pass,
            Section::XmlInput => match text {
                "pass-through" => ini.xml_input = None,
                "exclusive" | "inclusive" => ini.xml_input = Some(text.to_owned()),
                _ => return Err(cannot("choose `exclusive`, `inclusive` or `pass-through`")),
            },
            Section::Only(values, why) if !values.contains(&fields.join(" ").as_str()) => {
                return Err(cannot(why));
            }
            Section::Switch if !is_on()? => self.switch = None,
            _ => {}
        }
        Ok(())
    }

    fn begin_section(&mut self, name: &str) -> Result<(), String> {
        self.end_section();
        let section = Section::named(name);
        self.section = Some((name.to_owned(), section));
        let refusal =
            format!("cannot honour [{name:.40}]; remove it to import the system without it");
        match section {
            Section::DropUnknown => self.ini.search.unknown = UnknownWords::Drop,
            Section::Unused => self.ini.unused.push(format!("[{name}]")),
            Section::Switch => self.switch = Some((self.line, refusal)),
            Section::Refused => return Err(refusal),
            Section::OldFormat => {
                return Err(format!(
                    "[{name:.40}] is of Moses' format before 2013; convert the file with Moses' \
                     scripts/training/convert-moses-ini-to-v2.perl, and import the result"
                ));
            }
            _ => {}
        }
        Ok(())
    }

    fn end_section(&mut self) {
        self.problems.extend(self.switch.take());
    }

    fn take_feature(&mut self, type_name: &str, arguments: &[&str]) -> Result<(), String> {
        use FeatureKind::{LanguageModel, PhraseTable, Reordering};
        let count = self.type_counts.entry(type_name.to_owned()).or_default();
        let given_name = arguments.iter().find_map(|argument| argument.strip_prefix("name="));
        let name = given_name.map_or_else(|| format!("{type_name}{count}"), str::to_owned);
        *count += usize::from(given_name.is_none());
        let cannot =
            |why: &str| format!("cannot honour feature {type_name:.40} ({name:.40}): {why}");
        let kind = sections::feature_kind(type_name).map_err(cannot)?;
        let is_repeated = match kind {
            Some(LanguageModel | Reordering) => false,
            Some(kind) => self.has(kind),
            None => self.unknown_penalty.replace(name.clone()).is_some(),
        };
        if is_repeated {
            return Err(cannot("a system has only one of its kind"));
        }

        let missing_unknown = match type_name {
            "IRSTLM" => Some(-7.0),
            // Moses' floor of -100 for natural logarithms.
            "SRILM" => Some(-100.0 / std::f32::consts::LN_10),
            _ => None,
        };
        let mut language_model = MosesLanguageModel { missing_unknown, ..Default::default() };
        let (mut path, mut value_count, mut keys) = (None, None, BTreeSet::new());
        let has_file = matches!(kind, Some(PhraseTable | Reordering | LanguageModel));
        for argument in arguments {
            let (key, value) = argument.split_once('=').unwrap_or((argument, ""));
            let refuse = |why: &str| Err(cannot(&format!("`{argument:.60}` {why}")));
            let number = |least| number_in(value, least, u32::MAX as usize, &format!("`{key}`"));
            match (kind, key, boolean(value)) {
                _ if !argument.contains('=') && path.is_some() => {
                    return refuse("is no `key=value`; as in Moses, a path cannot hold a space");
                }
                _ if !keys.insert(key) => return refuse("repeats an argument"),
                (_, "name", _) => {}
                (_, "num-features", _) => value_count = Some(number(1)?),
                (_, "path", _) if has_file => path = Some(self.resolve(value)),
                (Some(PhraseTable), "table-limit", _) => self.ini.search.table_limit = number(0)?,
                (Some(Reordering), "type", _) if sections::is_msd_bidirectional_fe(value) => {}
                (Some(Reordering), "type", _) => return refuse("is not msd-bidirectional-fe"),
                (_, "factor" | "input-factor" | "output-factor", _) if value == "0" => {}
                (Some(LanguageModel), "order", _) if type_name != "KENLM" => {
                    language_model.max_order = Some(number(1)?);
                }
                (_, "dub", _) if type_name == "IRSTLM" => {
                    language_model.dub = Some(number(0)? as u64);
                }
                (Some(LanguageModel), "oov-feature", Some(false))
                | (None, "drop" | "tuneable", Some(false))
                | (Some(_), "tuneable", Some(true)) => {}
                (_, "tuneable", Some(_)) => {
                    return refuse("is not supported: tuning sets all other weights, so remove it");
                }
                (None, "drop", Some(true)) => {
                    return refuse("is not supported; write [drop-unknown], which keeps numbers");
                }
                // KenLM takes the order from the file.
                (Some(LanguageModel), "order" | "load" | "lazyken", _)
                | (Some(PhraseTable), "cache-size", _)
                | (_, "verbosity" | "filterable", _) => {
                    self.ini.unused.push(format!("{argument:.60} of {name:.40}"));
                }
                _ => return refuse("is not supported"),
            }
        }
        let Some(kind) = kind else { return Ok(()) };
        if has_file && path.is_none() {
            return Err(cannot("it needs `path=`"));
        }
        let is_binarised = |path: &PathBuf| {
            let exists = |extension| path.with_added_extension(extension).exists();
            !path.exists() && ["minlexr", "binlexr.idx", "minphr", "binphr.idx"].iter().any(exists)
        };
        if path.as_ref().is_some_and(is_binarised) {
            return Err(cannot(sections::BINARISED));
        }
        let entry = FeatureEntry { name, kind, file: None, weights: Vec::new() };
        self.ini.features.push(MosesFeature { entry, path, language_model });
        self.declared.push((self.line, value_count));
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
        let folders = [self.folder, Path::new(""), &self.folder.join("..")];
        let mut paths =
            folders.iter().flat_map(|at| [at.join(file), at.join(format!("{file}.gz"))]);
        paths.find(|path| path.exists()).unwrap_or_else(|| self.folder.join(file))
    }

    fn has(&self, kind: FeatureKind) -> bool {
        self.ini.features.iter().any(|feature| feature.entry.kind == kind)
    }

    fn finish(mut self) -> Result<MosesIni, Problems> {
        self.end_section();
        for (MosesFeature { entry, .. }, &(line, count)) in
            self.ini.features.iter_mut().zip(&self.declared)
        {
            entry.weights = self.weights.remove(&entry.name).unwrap_or_default().1;
            let problem = match (entry.weights.len(), count) {
                (0, _) => "no line in [weight]".to_owned(),
                (found, Some(count)) if found != count => {
                    format!("`num-features={count}`, but {found} weights")
                }
                _ => continue,
            };
            self.problems.push((line, format!("feature {:.40} has {problem}", entry.name)));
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
        if self.problems.is_empty() { Ok(self.ini) } else { Err(self.problems) }
    }
}

fn number_in(text: &str, least: usize, most: usize, what: &str) -> Result<usize, String> {
    let number = text.parse().ok().filter(|number| (least..=most).contains(number));
    number
        .ok_or_else(|| format!("cannot honour a {what} of `{text:.40}`; choose {least} to {most}"))
}
