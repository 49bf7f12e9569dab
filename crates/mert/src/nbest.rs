//! Reading n-best files in Moses' format.

use std::{collections::HashMap, fmt::Write, ops::Range};

use mynah_io::{Error, Line, TextReader};
use mynah_vocab::{Candidate, unescape};

use crate::pool::MAX_VALUE;

/// Values are stored densely, which does not suit models with sparse features by the thousand.
const MAX_VALUES: usize = 1000;
/// The name of values that come before any name.
const UNNAMED: &str = "features";

/// A line of an n-best file.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Entry {
    pub(crate) sentence: usize,
    /// Its place in the sentence's merged list.
    pub(crate) index: usize,
    pub(crate) total: Option<f32>,
}

/// A named group of feature values.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NbestFeature {
    /// The name, without its `=`.
    pub name: String,
    /// Its place among a candidate's values, and among the weights.
    pub range: Range<usize>,
}

/// The candidates of one or more n-best files, from any decoder.
///
/// A line is `sentence ||| text ||| features ||| total`, with sentences counted from 0; the total
/// may be missing, and later fields are ignored.
/// Features are written `LM0= -7.5 TM0= -1 -2`, `lm: -7.5`, `lm=-7.5` or as bare numbers.
/// A feature that a line leaves out is 0.
///
/// ```
/// use mynah_io::{TextOptions, TextReader};
/// use mynah_mert::NbestLists;
///
/// let file = "0 ||| a house ||| LM0= -7.5 TM0= -1 -2 ||| -4.35\n";
/// let reader = TextReader::new("example", file.as_bytes(), TextOptions::default())?;
/// let nbest = NbestLists::read([reader], 1)?;
///
/// assert_eq!(nbest.lists()[0][0].values, [-7.5, -1.0, -2.0]);
/// assert_eq!(nbest.format_weights(&[0.5, 0.2, 0.3]), "LM0= 0.5\nTM0= 0.2 0.3\n");
/// # Ok::<(), mynah_io::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct NbestLists {
    features: Vec<NbestFeature>,
    by_name: HashMap<String, usize>,
    lists: Vec<Vec<Candidate>>,
    /// For each pass of the decoder, the candidates that it listed.
    pub(crate) runs: Vec<Vec<Entry>>,
}

impl NbestLists {
    /// Reads and merges files that each translate the same `sentences` sentences.
    pub fn read<'a>(
        files: impl IntoIterator<Item = TextReader<'a>>,
        sentences: usize,
    ) -> Result<Self, Error> {
        let lists = vec![Vec::new(); sentences];
        let mut nbest =
            Self { features: Vec::new(), by_name: HashMap::new(), lists, runs: Vec::new() };
        for file in files {
            nbest.read_file(file)?;
        }
        let width = nbest.value_count();
        nbest.lists.iter_mut().flatten().for_each(|candidate| candidate.values.resize(width, 0.0));
        Ok(nbest)
    }

    /// The features, in the order of their values.
    pub fn features(&self) -> &[NbestFeature] {
        &self.features
    }

    /// The number of values of each candidate.
    pub fn value_count(&self) -> usize {
        self.features.last().map_or(0, |feature| feature.range.end)
    }

    /// Every candidate's text, for changing in place before it is scored.
    pub fn texts_mut(&mut self) -> impl Iterator<Item = &mut String> {
        self.lists.iter_mut().flatten().map(|candidate| &mut candidate.text)
    }

    /// Each sentence's candidates, in the order read.
    pub fn lists(&self) -> &[Vec<Candidate>] {
        &self.lists
    }

    /// `weights` as the lines of the `[weight]` section of a `moses.ini`.
    pub fn format_weights(&self, weights: &[f32]) -> String {
        let mut text = String::new();
        for NbestFeature { name, range } in &self.features {
            let _ = write!(text, "{name}=");
            for weight in weights.get(range.clone()).unwrap_or_default() {
                let _ = write!(text, " {weight}");
            }
            text.push('\n');
        }
        text
    }

    fn read_file(&mut self, mut file: TextReader<'_>) -> Result<(), Error> {
        let (mut covered, sentences) = (0, self.lists.len());
        self.runs.push(Vec::new());
        while let Some(line) = file.next_line()? {
            if !line.text.trim().is_empty() {
                covered = covered.max(self.read_line(line)?.saturating_add(1));
            }
        }
        if covered == sentences {
            return Ok(());
        }
        let message = format!(
            "the lists end after {covered} sentences but the references have {sentences}; \
             they must be of the same text"
        );
        Err(Error::Format { path: file.path().to_owned(), line: file.lines_read(), message })
    }

    /// Adds a candidate, and returns its sentence.
    fn read_line(&mut self, line: Line<'_>) -> Result<usize, Error> {
        let mut fields = line.text.split("|||");
        let (Some(Ok(sentence)), Some(text), Some(features)) = (
            fields.next().map(|field| field.trim().parse::<usize>()),
            fields.next(),
            fields.next(),
        ) else {
            return Err(line.error("expected `sentence number ||| text ||| feature values`"));
        };
        if sentence >= self.lists.len() {
            // It is refused at the end, when the file's count is known.
            return Ok(sentence);
        }
        let values = self.read_values(features).map_err(|message| line.error(message))?;
        let words: Vec<_> = text.split_ascii_whitespace().map(unescape).collect();
        // A reserved word is spelled behind a space.
        let words: Vec<_> = words.iter().map(|word| word.trim_start_matches(' ')).collect();
        let total = fields.next().and_then(|total| parse_value(total.trim()).ok());
        let previous = self.runs.last().and_then(|run| run.last()).map(|entry| entry.sentence);
        // Several runs may have been joined into one file.
        if sentence == 0 && self.lists.len() > 1 && previous == Some(self.lists.len() - 1) {
            self.runs.push(Vec::new());
        }
        let entry = Entry { sentence, index: self.lists[sentence].len(), total };
        self.runs.last_mut().expect("a file starts one").push(entry);
        self.lists[sentence].push(Candidate { text: words.join(" "), values });
        Ok(sentence)
    }

    fn read_values(&mut self, field: &str) -> Result<Vec<f32>, String> {
        let mut values = vec![0.0; self.value_count()];
        let (mut name, mut group) = (None, Vec::new());
        for item in field.split_ascii_whitespace() {
            let named = item.rsplit_once('=').or_else(|| Some((item.strip_suffix(':')?, "")));
            if let Some((next, _)) = named {
                self.place(name.replace(next), &group, &mut values)?;
                group.clear();
            }
            match named.map_or(item, |(_, number)| number) {
                "" => {}
                number => group.push(parse_value(number)?),
            }
        }
        self.place(name, &group, &mut values)?;
        Ok(values)
    }

    /// Adds a feature's values to their place, which the first mention of its name fixes.
    fn place(
        &mut self,
        name: Option<&str>,
        group: &[f32],
        values: &mut Vec<f32>,
    ) -> Result<(), String> {
        if group.is_empty() {
            return name.map_or(Ok(()), |name| Err(format!("feature `{name:.40}` has no value")));
        }
        let name = name.unwrap_or(UNNAMED);
        let range = match self.by_name.get(name) {
            Some(&index) => self.features[index].range.clone(),
            None => self.add_feature(name, group.len())?,
        };
        if range.len() != group.len() {
            let (now, before) = (group.len(), range.len());
            return Err(format!(
                "feature `{name:.40}` has {now} values here but {before} before; \
                 all lists must come from the same model"
            ));
        }
        values.resize(self.value_count(), 0.0);
        values[range].iter_mut().zip(group).for_each(|(value, term)| *value += term);
        Ok(())
    }

    fn add_feature(&mut self, name: &str, count: usize) -> Result<Range<usize>, String> {
        let range = self.value_count()..self.value_count() + count;
        if range.end > MAX_VALUES {
            return Err(format!(
                "more than the limit of {MAX_VALUES} feature values; leave out sparse features"
            ));
        }
        self.by_name.insert(name.to_owned(), self.features.len());
        self.features.push(NbestFeature { name: name.to_owned(), range: range.clone() });
        Ok(range)
    }
}

fn parse_value(number: &str) -> Result<f32, String> {
    let value = number.parse().ok().filter(|value: &f32| value.abs() <= MAX_VALUE);
    value.ok_or_else(|| {
        format!("found `{number:.40}` among the features; expected `Name=` or a finite number")
    })
}
