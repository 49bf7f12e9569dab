//! Moving English verbs to the end of their clause, where German has them.
//!
//! There is no tagger. A verb is known by what stands before it: a modal, a form of `have` or `be`,
//! `to`, or the subject of a subordinate clause. Its clause ends at a mark or at a word that starts
//! another.

use std::sync::LazyLock;

use hashbrown::HashMap;

use crate::chars::JOINER;
use crate::form::Form;
use crate::{Case, TokenKind};

/// A verb that would pass more words stays, since its clause has probably ended unnoticed.
const LONGEST_MOVE: usize = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Tag {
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
    /// Any other word in lower case.
    Open,
    /// A name, a number or markup.
    Name,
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
        "because if when while although though whether unless until where why how what whenever",
    ),
    (Relative, "that which who"),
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
        "of in on at by for from with as into about over after before since up out off down",
    ),
    (
        Participle,
        "seen done gone made taken given known found told said got gotten put set left lost met paid sent \
         built bought brought thought kept held heard read won written shown come become begun chosen \
         spent sold cut hit hurt led born eaten forgotten broken spoken stolen driven drawn grown thrown \
         caught taught felt understood run fallen risen shot worn hidden",
    ),
];

/// Reorders the clauses of an English text whose contractions are spelled out.
pub(crate) fn reorder(forms: &mut [Form<'_>]) {
    let mut lower = String::new();
    let tags: Vec<_> = forms.iter().map(|form| tag(form, &mut lower)).collect();
    let tag = |at: usize| tags.get(at).copied().unwrap_or(Boundary);
    let is_infinitive = |at: usize| {
        tag(at) == To
            && (matches!(tag(at + 1), Be | Have | Do)
                || (tag(at + 1) == Open && matches!(tag(at + 2), Object | Subject)))
    };
    let starts_clause = |at: usize| match tag(at) {
        Boundary | Subordinator => true,
        // Between two nouns, it is inside the clause.
        Conjunction => match tag(at + 1) {
            Name => false,
            Open => matches!(tag(at + 2), Object | Subject),
            Object | Preposition => (at + 2..at + 5).any(|at| matches!(tag(at), Modal | Have | Be)),
            _ => true,
        },
        Relative => tag(at + 1) != Boundary,
        Subject => matches!(tag(at + 1), Modal | Have | Be | Do | Open | Participle),
        Modal | Be | Have | Do => true,
        _ => is_infinitive(at),
    };
    let (mut at, mut is_subordinate) = (0, false);
    while at < forms.len() {
        let opens = at > 0 && matches!(tag(at), Subordinator | Relative)
            || matches!(&*forms[at].text, "If" | "When" | "Although" | "While" | "Because");
        is_subordinate = opens || (is_subordinate && !matches!(tag(at), Boundary | Conjunction));
        let is_finite = is_subordinate
            && (matches!(tag(at), Modal | Have | Be)
                || (matches!(tag(at), Open | Participle)
                    && at > 0
                    && (tag(at - 1) == Subject || forms[at - 1].text == "who")));
        // The verbs that go to the end, of which German has the first one last.
        let mut verbs = Vec::new();
        if is_infinitive(at) {
            verbs.push(at..at + 2);
        } else if is_finite {
            verbs.push(at..at + 1);
        } else if !matches!(tag(at), Modal | Have | Be) {
            at += 1;
            continue;
        }
        let mut last = verbs.last().map_or(at, |verb| verb.end - 1);
        loop {
            let is_between = |&next: &usize| {
                tag(next) == Adverb
                    || (tag(next) == Subject && next == at + 1 && !is_subordinate)
                    || forms.get(next).is_some_and(|form| {
                        tag(next) == Open && form.text.len() > 5 && form.text.ends_with("ly")
                    })
            };
            let next = last + 1 + (last + 1..).take_while(is_between).count();
            match (tag(last), tag(next)) {
                (Modal, Open | Participle | Have | Be | Do)
                | (Have, Participle | Be | Have)
                | (Be, Participle) => verbs.push(next..next + 1),
                _ => break,
            }
            last = next;
        }
        let passed = (last + 1..).take(LONGEST_MOVE + 1).position(starts_clause);
        let Some(mut end) = passed.map(|passed| last + 1 + passed) else {
            (at, is_subordinate) = (last + 1, false);
            continue;
        };
        let next = end;
        end -= (last + 1..end)
            .rev()
            .take_while(|&at| matches!(forms[at].kind, TokenKind::Markup(_)))
            .count();
        // Each move takes the later verbs along to the left.
        let mut shift = 0;
        for verb in verbs {
            forms[verb.start - shift..end - shift].rotate_left(verb.len());
            shift += verb.len();
        }
        (at, is_subordinate) = (next, false);
    }
}

fn tag(form: &Form<'_>, lower: &mut String) -> Tag {
    static TAGS: LazyLock<HashMap<&str, Tag>> = LazyLock::new(|| {
        WORDS
            .iter()
            .flat_map(|&(tag, words)| words.split(' ').map(move |word| (word, tag)))
            .collect()
    });
    lower.clear();
    Case::Lower.write(&form.text, lower);
    match (form.kind, TAGS.get(lower.as_str())) {
        (TokenKind::Punctuation, _) if !matches!(&*form.text, JOINER | "/") => Boundary,
        (TokenKind::Word, Some(&tag)) if !matches!(&*form.text, "May" | "US") => tag,
        (TokenKind::Word, _) if form.text.starts_with(char::is_lowercase) => {
            if lower.len() > 3 && lower.ends_with("ed") && !lower.ends_with("eed") {
                Participle
            } else {
                Open
            }
        }
        _ => Name,
    }
}
