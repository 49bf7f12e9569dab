//! The words of a class model, as comments before `\data\`, which other toolkits skip.

use std::io::{self, Write};

use mynah_io::Error;
use mynah_vocab::{Vocabulary, VocabularyBuilder, WordId, escape};

use super::{lexicon::word_of, sections::Sections};
use crate::model::Members;

pub(super) const HEADING: &str = "# The n-grams are over word classes. Each word and its class:";

pub(super) fn write(members: &Members, names: &Vocabulary, out: &mut impl Write) -> io::Result<()> {
    writeln!(out, "{HEADING}")?;
    members.classes.iter().zip(0..).try_for_each(|(&class, id)| {
        let word = members.words.word(WordId::new(id));
        writeln!(out, "# {} {}", escape(word), escape(names.word(class)))
    })
}

/// Reads all that comes before `\data\`. If it lists classes, gives their names and their words.
pub(super) fn read(sections: &mut Sections<'_>) -> Result<Option<(Vocabulary, Members)>, Error> {
    let (mut names, mut words) = (VocabularyBuilder::new(), VocabularyBuilder::new());
    let (mut classes, mut is_listed) = (vec![WordId::UNKNOWN; words.len()], false);
    for piece in sections {
        let piece = piece?;
        let mut cursor = piece.cursor();
        while let Some(line) = cursor.next_line() {
            let Some((word, class)) = line.strip_prefix("# ").and_then(|line| line.split_once(' '))
            else {
                continue;
            };
            if is_listed {
                let word = words.intern(&word_of(word, true));
                classes.resize(words.len(), WordId::UNKNOWN);
                classes[word.index()] = names.intern(&word_of(class, true));
            }
            is_listed |= line == HEADING;
        }
    }
    let members = Members { words: words.finish(), classes: classes.into() };
    Ok(is_listed.then(|| (names.finish(), members)))
}
