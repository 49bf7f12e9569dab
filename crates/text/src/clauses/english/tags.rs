//! Rough parts of speech for English, from closed lists, endings and neighbours.

use std::sync::LazyLock;

use hashbrown::HashMap;

use crate::TokenKind;
use crate::chars::JOINER;
use crate::clauses::{Evidence, Token, Usage, is_in, tag, text};

pub(super) type Word<'a> = crate::clauses::Word<'a, Tag>;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Tag {
    Modal,
    Have,
    Be,
    Do,
    To,
    Subordinator,
    Relative,
    Conjunction,
    Subject,
    /// A determiner or an object pronoun.
    Object,
    /// Also `not`.
    Adverb,
    Preposition,
    /// A word that ends as a participle does, or is an irregular one.
    Participle,
    /// A full verb after its subject.
    Finite,
    /// Any other word in lower case.
    Open,
    /// A name, a number or markup.
    Name,
    #[default]
    Boundary,
}

use Tag::*;

const WORDS: [(Tag, &str); 14] = [
    (Modal, "will would can could should must may might shall cannot 'd"),
    (Have, "have has had"),
    (Be, "be been being am is are was were"),
    (Do, "do does did"),
    (To, "to"),
    (
        Subordinator,
        "because if when while although though whether unless until where why how what whenever whereas",
    ),
    (Relative, "that which who whose whom"),
    (Conjunction, "and or"),
    (Boundary, "but so than"),
    (Subject, "i you he she it we they there"),
    (
        Object,
        "the a an this these those my your his her its our their me him us them some any no all more something anything nothing",
    ),
    (Adverb, "not never also always already still just only now even ever often then soon yet"),
    (
        Preposition,
        "of in on at by for from with as into about over after before since up out off down under during \
         between through against without within among despite according",
    ),
    (
        Participle,
        "seen done gone made taken given known found told said got gotten put set left lost met paid sent \
         built bought brought thought kept held heard read won written shown come become begun chosen \
         spent sold cut hit hurt led born eaten forgotten broken spoken stolen driven drawn grown thrown \
         caught taught felt understood run fallen risen shot worn hidden agreed",
    ),
];

/// Finds the words that follow a pronoun or a modal verb, and those that follow an article.
pub(in crate::clauses) fn observe(tokens: &[Token<'_>], mut add: impl FnMut(usize, Evidence)) {
    let words = by_spelling(tokens);
    for at in (1..words.len()).filter(|&at| words[at].tag == Open) {
        let before = words[at - 1];
        let verb = before.tag == Modal
            || (before.tag, tag(&words, at + 1)) == (To, Object)
            || is_in("i he she we they who", before.text);
        let nominal = is_in("the a an its their of", before.text);
        add(at, Evidence { occurrences: 1, verb: verb.into(), nominal: nominal.into() });
    }
}

pub(in crate::clauses) fn usage(Evidence { verb, nominal, .. }: Evidence) -> Usage {
    match verb + nominal {
        ..2 => Usage::Unknown,
        _ if verb > 4 * nominal => Usage::Verb,
        _ if nominal > 8 * verb => Usage::Nominal,
        _ => Usage::Other,
    }
}

/// The words with their tags.
pub(super) fn of<'a>(tokens: &[Token<'a>]) -> Vec<Word<'a>> {
    let mut words = by_spelling(tokens);
    for at in 0..words.len() {
        words[at].tag = by_neighbours(&words, at);
    }
    words
}

fn by_spelling<'a>(tokens: &[Token<'a>]) -> Vec<Word<'a>> {
    tokens.iter().enumerate().map(|(at, token)| Word::new(at, token, alone(token))).collect()
}

fn alone(&Token { text, lower, kind, .. }: &Token<'_>) -> Tag {
    static TAGS: LazyLock<HashMap<&str, Tag>> = LazyLock::new(|| {
        WORDS
            .iter()
            .flat_map(|&(tag, words)| words.split(' ').map(move |word| (word, tag)))
            .collect()
    });
    match (kind, TAGS.get(lower)) {
        (TokenKind::Punctuation, _) if !matches!(text, JOINER | "/") => Boundary,
        (TokenKind::Word, Some(&tag)) if !matches!(text, "May" | "US") => tag,
        (TokenKind::Word, _) if text.starts_with(char::is_lowercase) => match text.len() {
            4.. if text.ends_with("ed") && !text.ends_with("eed") => Participle,
            6.. if text.ends_with("ly") && !is_in("family supply assembly monopoly", text) => {
                Adverb
            }
            _ => Open,
        },
        _ => Name,
    }
}

fn by_neighbours(words: &[Word<'_>], at: usize) -> Tag {
    let Word { text: own, tag: own_tag, usage, .. } = words[at];
    let previous = (0..at).rev().take(3).find(|&at| words[at].tag != Adverb).unwrap_or(usize::MAX);
    let [second, before, after] =
        [previous.wrapping_sub(1), previous, at + 1].map(|at| tag(words, at));
    let follows = |list| is_in(list, text(words, previous));
    let follows_subject = before == Subject
        && match second {
            // In a question, the pronoun follows the finite verb.
            Modal | Have | Be | Do => false,
            Open | Finite | Participle | Preposition => usage == Usage::Verb || !follows("it you"),
            _ => true,
        };
    let follows_noun = matches!(before, Name | Open) || before == Object && follows("this these");
    let is_finite = match (own_tag, usage) {
        (Open, _) if own.ends_with("ing") || own == "'s" => false,
        (Open, Usage::Unknown) => follows_subject,
        (Open, Usage::Other) if after != Object => {
            follows_subject || before == Relative && !follows("that")
        }
        (Open, Usage::Verb | Usage::Other) => follows_subject || follows_noun || before == Relative,
        (Participle, _) => {
            let is_passive = own.ends_with("en") || text(words, at + 1) == "by";
            follows_subject || before == Relative || follows_noun && !is_passive
        }
        _ => false,
    };
    match own_tag {
        _ if is_finite => Finite,
        Preposition if after == Subject && is_in("as after before since", own) => Subordinator,
        Relative if own == "that" && (at == 0 || before == Preposition) => Object,
        _ => own_tag,
    }
}

pub(super) fn is_finite(words: &[Word<'_>], at: usize) -> bool {
    matches!(tag(words, at), Modal | Have | Be | Do | Finite)
        && !is_in("be been being", words[at].text)
}
