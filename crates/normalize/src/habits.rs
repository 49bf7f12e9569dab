//! The informal habits of a language's writers, read from the tables under `data`.

use hashbrown::HashMap;
use mynah_io::{Error, ModelFile, ModelWriter};

use crate::{
    Reason,
    class::Classes,
    spelling::{Rewrite, Sounds},
};

const SECTIONS: [&str; 3] = ["habits.short-forms", "habits.ambiguous", "habits.spelling"];

/// A language without built-in data has none.
#[derive(Clone, Debug, Default)]
pub(crate) struct Habits {
    /// The tables as text. A model stores those that it was trained with.
    sources: [String; 3],
    short_forms: HashMap<String, String>,
    readings: HashMap<String, Vec<Reading>>,
    pub(crate) rewrites: Vec<(Rewrite, Reason)>,
    pub(crate) sounds: Sounds,
    /// Endings that any word may have.
    pub(crate) suffixes: Vec<String>,
    /// Words that always open a question, and words that do so before their subject.
    pub(crate) question_words: [Vec<String>; 2],
}

/// What an ambiguous form means if its neighbours pass every test.
#[derive(Clone, Debug)]
pub(crate) struct Reading {
    pub(crate) text: String,
    pub(crate) only_lower_case: bool,
    tests: Vec<Test>,
}

#[derive(Clone, Debug)]
struct Test {
    is_of_next: bool,
    is_negated: bool,
    classes: Classes,
    words: Vec<String>,
}

/// A word next to an ambiguous form, with its classes.
pub(crate) type Neighbour<'a> = (&'a str, Classes);

impl Reading {
    pub(crate) fn fits(&self, previous: Neighbour<'_>, next: Neighbour<'_>) -> bool {
        self.tests.iter().all(|test| {
            let (word, classes) = if test.is_of_next { next } else { previous };
            (test.classes.meets(classes) || test.words.iter().any(|listed| listed == word))
                != test.is_negated
        })
    }

    fn parse(text: &str) -> Self {
        let is_word = |part: &&str| !part.starts_with(['<', '>']) && *part != "LOWER";
        Self {
            text: text.split_whitespace().take_while(is_word).collect::<Vec<_>>().join(" "),
            only_lower_case: text.contains("LOWER"),
            tests: text.split_whitespace().filter_map(Test::parse).collect(),
        }
    }
}

impl Test {
    fn parse(text: &str) -> Option<Self> {
        let list = text.strip_prefix(['<', '>'])?;
        let is_class = |name: &&str| name.starts_with(char::is_uppercase);
        let (classes, words): (Vec<_>, _) =
            list.trim_start_matches('!').split('|').partition(is_class);
        let classes = classes.into_iter().filter_map(Classes::named);
        Some(Self {
            is_of_next: text.starts_with('>'),
            is_negated: list.starts_with('!'),
            classes: classes.fold(Classes::default(), |all, class| all | class),
            words: words.into_iter().map(str::to_owned).collect(),
        })
    }
}

/// The lines of a table, each with the last `[heading]` above it.
pub(crate) fn headed_lines(table: &str) -> impl Iterator<Item = (&str, &str)> {
    let mut heading = "";
    let lines = table.lines().filter(|line| !line.is_empty() && !line.starts_with("# "));
    lines.filter_map(move |line| match line.strip_prefix('[') {
        Some(name) => {
            heading = name.trim_end_matches(']');
            None
        }
        None => Some((heading, line)),
    })
}

impl Habits {
    /// Reads the short forms, the ambiguous forms and the spelling patterns.
    pub(crate) fn parse(sources: [String; 3]) -> Self {
        let mut habits = Self::default();
        for (standard, forms) in headed_lines(&sources[0]).filter_map(|(_, l)| l.split_once(':')) {
            let forms = forms.split_whitespace().map(|form| (form.to_owned(), standard.to_owned()));
            habits.short_forms.extend(forms);
        }
        for (form, rest) in headed_lines(&sources[1]).filter_map(|(_, l)| l.split_once(" = ")) {
            habits.readings.entry_ref(form).or_default().push(Reading::parse(rest));
        }
        for (heading, line) in headed_lines(&sources[2]) {
            let with = |reason| Rewrite::parse(line).map(|rewrite| (rewrite, reason));
            let words = || line.split(' ').map(str::to_owned);
            match heading {
                "ending" => habits.rewrites.extend(with(Reason::Ending)),
                "digits" => habits.rewrites.extend(with(Reason::Digits)),
                "sound" => habits.rewrites.extend(with(Reason::Sound)),
                "alike" => {
                    Rewrite::parse(line).into_iter().for_each(|rule| habits.sounds.push(rule))
                }
                "suffix" => habits.suffixes.extend(words()),
                "question" => habits.question_words[0].extend(words()),
                "inversion" => habits.question_words[1].extend(words()),
                _ => {}
            }
        }
        Self { sources, ..habits }
    }

    pub(crate) fn short_form(&self, word: &str) -> Option<&str> {
        self.short_forms.get(word).map(String::as_str)
    }

    pub(crate) fn readings(&self, word: &str) -> &[Reading] {
        self.readings.get(word).map_or(&[], Vec::as_slice)
    }

    pub(crate) fn read(file: &ModelFile) -> Result<Self, Error> {
        let [short, ambiguous, spelling] = SECTIONS.map(|name| crate::model::read_text(file, name));
        Ok(Self::parse([short?, ambiguous?, spelling?]))
    }

    pub(crate) fn write(&self, file: &mut ModelWriter) -> Result<(), Error> {
        let mut sections = SECTIONS.iter().zip(&self.sources);
        sections.try_for_each(|(name, text)| file.array(name, text.as_bytes()))
    }
}
