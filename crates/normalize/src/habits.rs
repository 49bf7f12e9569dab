//! The informal habits of a language's writers, read from the tables under `data`.

use hashbrown::{HashMap, HashSet};

use crate::{
    Reason,
    class::Classes,
    letters::{Rewrite, Sounds},
};

/// A language without built-in data has none.
#[derive(Clone, Debug, Default)]
pub(crate) struct Habits {
    short_forms: HashMap<&'static str, &'static str>,
    /// The phrases that are written as their initials.
    initials: HashMap<&'static str, &'static str>,
    readings: HashMap<String, Vec<Reading>>,
    pub(crate) rewrites: Vec<(Rewrite, Reason)>,
    /// From one standard spelling to another, and back.
    pub(crate) variants: Vec<Rewrite>,
    pub(crate) reverse_variants: Vec<Rewrite>,
    pub(crate) sounds: Sounds,
    /// The rows of the keyboard.
    keyboard: List,
    /// The names that are written in capitals.
    pub(crate) acronyms: HashSet<&'static str>,
    /// Endings that any word may have.
    pub(crate) suffixes: List,
    /// The endings of inflected forms.
    pub(crate) inflections: List,
    /// The prefixes and the suffixes that make new words.
    pub(crate) affixes: [List; 2],
    pub(crate) commas: Commas,
    /// Words that always open a question, and words that do so before their subject.
    pub(crate) question_words: [List; 2],
}

type List = Vec<&'static str>;

/// The words that call for commas, as `spelling.txt` explains them.
#[derive(Clone, Debug, Default)]
pub(crate) struct Commas {
    pub(crate) openers: List,
    pub(crate) fillers: List,
    pub(crate) conditions: List,
    pub(crate) objects: List,
    pub(crate) closers: List,
    pub(crate) asides: List,
    pub(crate) contrasts: List,
    pub(crate) links: List,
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

/// A word next to an ambiguous form: as it is written, the nearest word of what it stands for, and
/// its classes.
pub(crate) type Neighbour<'a> = ([&'a str; 2], Classes);

impl Reading {
    pub(crate) fn fits(&self, previous: Neighbour<'_>, next: Neighbour<'_>) -> bool {
        self.tests.iter().all(|test| {
            let (words, classes) = if test.is_of_next { next } else { previous };
            (test.classes.meets(classes)
                || test.words.iter().any(|listed| words.contains(&listed.as_str())))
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
    pub(crate) fn parse(sources: [&'static str; 3]) -> Self {
        let mut habits = Self::default();
        for (heading, line) in headed_lines(sources[0]) {
            let (standard, forms) = line.split_once(':').unwrap_or_default();
            let table =
                if heading == "initials" { &mut habits.initials } else { &mut habits.short_forms };
            table.extend(forms.split_whitespace().map(|form| (form, standard)));
        }
        for (form, rest) in headed_lines(sources[1]).filter_map(|(_, l)| l.split_once(" = ")) {
            habits.readings.entry_ref(form).or_default().push(Reading::parse(rest));
        }
        for (heading, line) in headed_lines(sources[2]) {
            let with = |reason| Rewrite::parse(line).map(|rewrite| (rewrite, reason));
            let words = || line.split(' ');
            match heading {
                "ending" => habits.rewrites.extend(with(Reason::Ending)),
                "digits" => habits.rewrites.extend(with(Reason::Digits)),
                "sound" => habits.rewrites.extend(with(Reason::Sound)),
                "variant" => habits.variants.extend(Rewrite::parse(line)),
                "alike" => {
                    Rewrite::parse(line).into_iter().for_each(|rule| habits.sounds.push(rule))
                }
                "keyboard" => habits.keyboard.extend(words()),
                "suffix" => habits.suffixes.extend(words()),
                "affix" => line.split(' ').for_each(|affix| {
                    habits.affixes[usize::from(affix.starts_with('-'))]
                        .push(affix.trim_matches('-'))
                }),
                "inflection" => habits.inflections.extend(words()),
                "opener" => habits.commas.openers.extend(words()),
                "filler" => habits.commas.fillers.extend(words()),
                "condition" => habits.commas.conditions.extend(words()),
                "object" => habits.commas.objects.extend(words()),
                "aside" => habits.commas.asides.extend(words()),
                "closer" => habits.commas.closers.extend(words()),
                "contrast" => habits.commas.contrasts.extend(words()),
                "link" => habits.commas.links.extend(words()),
                "question" => habits.question_words[0].extend(words()),
                "inversion" => habits.question_words[1].extend(words()),
                _ => {}
            }
        }
        habits.reverse_variants = habits.variants.iter().map(Rewrite::reversed).collect();
        habits
    }

    /// Whether two letters have keys that do not touch.
    pub(crate) fn are_far_apart(&self, first: char, second: char) -> bool {
        let place = |letter| {
            let mut rows = self.keyboard.iter().enumerate();
            rows.find_map(|(row, keys)| Some((row, 2 * keys.find(letter)? + row)))
        };
        place(first)
            .zip(place(second))
            .is_some_and(|(a, b)| a.0.abs_diff(b.0) > 1 || a.1.abs_diff(b.1) > 2)
    }

    pub(crate) fn short_form(&self, word: &str) -> Option<&str> {
        self.short_forms.get(word).copied()
    }

    pub(crate) fn initials(&self, word: &str) -> Option<&str> {
        self.initials.get(word).copied()
    }

    pub(crate) fn readings(&self, word: &str) -> &[Reading] {
        self.readings.get(word).map_or(&[], Vec::as_slice)
    }
}
