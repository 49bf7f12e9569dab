//! Retweets, mentions, hashtags and emoticons: Kaufmann's (2010) rules remove them, unless the
//! sentence needs them as its subject, as an object or in a list.

use std::ops::Range;

use mynah_text::{Case, TokenKind};
use mynah_vocab::Markup;

use crate::{
    Reason, Stage,
    class::Classes,
    hashtag,
    model::Model,
    piece::{Edits, Piece},
    spelling::Sentence,
    stage::Stages,
    tagger::Role,
};

pub(crate) fn edits(model: &Model, sentence: &Sentence<'_>, stages: Stages) -> Edits {
    let pieces = sentence.pieces;
    if !pieces.iter().any(Piece::is_markup) {
        return Edits::new();
    }
    let mut rules = Rules { model, sentence, pieces, gone: vec![None; pieces.len()] };
    if stages.has(Stage::Mentions) {
        rules.remove_retweets();
    }
    // Where there is no sentence, the markup is the message.
    let edits = pieces.iter().any(Piece::is_text).then(|| rules.resolve(stages));
    rules.remove_stranded_marks();
    let gone = rules
        .gone
        .iter()
        .enumerate()
        .filter_map(|(at, &reason)| Some((at, String::new(), reason?)));
    edits.into_iter().flatten().chain(gone).collect()
}

struct Rules<'r> {
    model: &'r Model,
    sentence: &'r Sentence<'r>,
    pieces: &'r [Piece<'r>],
    gone: Vec<Option<Reason>>,
}

/// Mentions, hashtags or pictures that follow each other, with the marks of a list between them.
struct Run {
    places: Range<usize>,
    is_list: bool,
    /// Whether words of its sentence stand before it, and right after it.
    follows_text: bool,
    precedes_text: bool,
}

/// Which items of a run the sentence needs.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Needed {
    None,
    First,
    Last,
    All,
}

/// Whether a picture shows a feeling, and so comments on a sentence more often than it is part of one.
fn is_gesture(piece: &Piece<'_>) -> bool {
    piece.is(Markup::Emoticon)
        || piece.text.starts_with(|c| matches!(c, '😀'..='🙏' | '🤐'..='🤯' | '🥰'..='🥺' | '🫠'..='🫨' | '👊'..='👏' | '☹' | '☺' | '✌' | '💪' | '🧐'))
}

impl Rules<'_> {
    /// The role of the word at a place, which is tagged with the two pieces before it.
    fn role(&self, at: usize) -> Role {
        if self.pieces.get(at).is_some_and(Piece::is_picture) && self.sentence.reading(at).is_some()
        {
            return Role::Verb;
        }
        let start = at.saturating_sub(2);
        let is_word = self.pieces.get(at).is_some_and(|piece| piece.is_text() || piece.text == "&");
        let tagger = self.model.tagger().filter(|_| is_word);
        let tag = tagger.and_then(|tagger| tagger.tags(self.sentence, start).nth(at - start));
        tag.map_or(Role::Other, Role::of)
    }

    fn classes(&self, at: usize) -> Classes {
        self.sentence.classes_near(at, 0)
    }

    fn text(&self, at: usize) -> &str {
        self.pieces.get(at).map_or("", |piece| &piece.key)
    }

    /// `RT @user:` and `RT: @user`, wherever they stand, and an `RT` that opens the line.
    fn remove_retweets(&mut self) {
        let pieces = self.pieces;
        let past_colon =
            |at: usize| at + usize::from(pieces.get(at).is_some_and(|p| p.text == ":"));
        for at in (0..pieces.len()).filter(|&at| pieces[at].kind == TokenKind::Retweet) {
            let name = past_colon(at + 1);
            let end = match pieces.get(name).is_some_and(|piece| piece.is(Markup::Mention)) {
                true => past_colon(name + 1),
                false if at == 0 && (name > 1 || self.role(1) != Role::Link) => name,
                false => continue,
            };
            self.gone[at..end].fill(Some(Reason::Retweet));
        }
    }

    /// Removes the markup that is no part of the sentence, and returns the words for the rest.
    fn resolve(&mut self, stages: Stages) -> Edits {
        let (pieces, mut edits) = (self.pieces, Edits::new());
        let (mut at, mut follows_text) = (0, false);
        while let Some(piece) = pieces.get(at) {
            let Some((stage, reason)) = self.kind_of_item(at) else {
                follows_text = piece.is_text() || (follows_text && !piece.ends_sentence());
                at += 1;
                continue;
            };
            if let Some(reading) = self.sentence.reading(at).filter(|_| piece.is_picture()) {
                edits.extend(stages.has(stage).then(|| (at, reading.text.clone(), reason)));
                at += 1;
                continue;
            }
            let run = self.run_from(at, follows_text);
            let needed = match stage {
                _ if run.is_list || self.is_in_list(&run) => Needed::All,
                Stage::Mentions => self.needed_mentions(&run),
                Stage::Hashtags => self.needed_hashtags(&run),
                _ => self.needed_pictures(&run),
            };
            // The stop of `.@user` only keeps the tweet from being a reply.
            if stage == Stage::Mentions && stages.has(stage) && at == 1 && pieces[0].text == "." {
                self.gone[0] = Some(reason);
            }
            let Range { start, end } = run.places;
            for at in (start..end).filter(|&at| pieces[at].is_markup() && stages.has(stage)) {
                match needed {
                    Needed::None => self.gone[at] = Some(reason),
                    Needed::First if at > start => self.gone[at] = Some(reason),
                    Needed::Last if at + 1 < end => self.gone[at] = Some(reason),
                    _ if stage == Stage::Hashtags => edits.push((
                        at,
                        hashtag::words(&self.model.lexicon, &pieces[at].text),
                        reason,
                    )),
                    _ if stage == Stage::Emoticons => {
                        edits.push((at, pieces[at].text.to_string(), reason))
                    }
                    _ => {}
                }
            }
            (at, follows_text) = (end, follows_text || needed != Needed::None);
        }
        edits
    }

    fn kind_of_item(&self, at: usize) -> Option<(Stage, Reason)> {
        match self.pieces.get(at).filter(|_| self.gone[at].is_none())?.kind {
            TokenKind::Markup(Markup::Mention) => Some((Stage::Mentions, Reason::Mention)),
            TokenKind::Markup(Markup::Hashtag) => Some((Stage::Hashtags, Reason::Hashtag)),
            TokenKind::Markup(Markup::Emoticon | Markup::Emoji) => {
                Some((Stage::Emoticons, Reason::Emoticon))
            }
            _ => None,
        }
    }

    fn run_from(&self, start: usize, follows_text: bool) -> Run {
        let is_alike = |at: usize| {
            self.kind_of_item(at) == self.kind_of_item(start)
                && is_gesture(&self.pieces[at]) == is_gesture(&self.pieces[start])
        };
        let (mut end, mut has_marks) = (start + 1, false);
        loop {
            let mark = usize::from(matches!(self.text(end), "," | "/" | "+"));
            if !is_alike(end + mark) {
                break;
            }
            (end, has_marks) = (end + mark + 1, has_marks || mark > 0);
        }
        let precedes_text = self.pieces.get(end).is_some_and(Piece::is_text);
        Run { places: start..end, is_list: has_marks && follows_text, follows_text, precedes_text }
    }

    /// `you, @kim, and me`, `winner: @kim`, and the owner in `@kim's`.
    fn is_in_list(&self, run: &Run) -> bool {
        let Range { start, end } = run.places;
        let (before, first) = (self.text(start.wrapping_sub(1)), &self.pieces[start]);
        let is_owner =
            self.pieces.get(end).is_some_and(|next| !next.after_space && next.key == "'");
        let after = end + usize::from(self.text(end) == ",");
        let continues = self.text(after) == "&"
            || (self.classes(after).meets(Classes::CONJUNCTION)
                && (before == "," || self.kind_of_item(after + 1).is_some()));
        let is_announced = run.follows_text && matches!(before, ":" | "&" | "=" | "+");
        let is_between_commas =
            run.follows_text && before == "," && after > end && !first.is(Markup::Mention);
        !is_gesture(first) && (is_owner || continues || is_announced || is_between_commas)
    }

    /// Without a tagger, the mentions between words stay.
    fn needed_mentions(&self, run: &Run) -> Needed {
        let Range { start, end } = run.places;
        let is_needed = match self.model.tagger() {
            Some(_) => {
                [end, start.wrapping_sub(1)].into_iter().any(|near| self.role(near) != Role::Other)
                    || self.needs_object(run)
                    || self.has_predicate(run)
            }
            None => run.follows_text,
        };
        if is_needed { Needed::All } else { Needed::None }
    }

    fn needed_hashtags(&self, run: &Run) -> Needed {
        let Range { start, end } = run.places;
        let opens_clause =
            Classes::PRONOUN | Classes::DETERMINER | Classes::CONTRACTION | Classes::INTERJECTION;
        let has_capital = |at: usize| self.pieces[at].case == Case::Title;
        let later = || self.pieces[end..].iter().take_while(|piece| !piece.ends_sentence()).take(8);
        match run.follows_text {
            true if later().any(Piece::is_text) => Needed::All,
            true if self.needs_object(run) || self.model.tagger().is_none() => Needed::First,
            true => Needed::None,
            false if self.has_predicate(run) => Needed::Last,
            // It may be the first word of the subject: `#Apple shares fall`.
            false if run.precedes_text && end == start + 1 => {
                let is_label = self.classes(end).meets(opens_clause)
                    || (has_capital(end) && !self.classes(end).meets(Classes::NOUNS));
                if is_label { Needed::None } else { Needed::All }
            }
            false => Needed::None,
        }
    }

    fn needed_pictures(&self, run: &Run) -> Needed {
        let Range { start, end } = run.places;
        let (first, before) = (&self.pieces[start], self.classes(start.wrapping_sub(1)));
        let is_needed = match first.kind {
            _ if self.is_comparison(start) || before == Classes::DETERMINER => true,
            TokenKind::Markup(Markup::Emoticon) => false,
            // It stands for a verb: `we 🥰 it`.
            _ if run.precedes_text
                && before == Classes::PRONOUN
                && self.classes(end).meets(Classes::PRONOUN | Classes::DETERMINER)
                && !self.classes(start.wrapping_sub(2)).meets(
                    Classes::VERB
                        | Classes::PAST
                        | Classes::GERUND
                        | Classes::PREPOSITION
                        | Classes::INTERJECTION,
                ) =>
            {
                true
            }
            _ if is_gesture(first) => {
                before.meets(Classes::PREPOSITION | Classes::CONTRACTION | Classes::AUXILIARY)
            }
            _ if self.model.tagger().is_none() => run.follows_text || run.precedes_text,
            _ => {
                self.needs_object(run)
                    || self.has_predicate(run)
                        && !before.meets(Classes::NOUNS | Classes::NAME | Classes::PRONOUN)
            }
        };
        if is_needed { Needed::All } else { Needed::None }
    }

    /// `x <3`, `kids <3 years old` and `<3 or >7` have no heart in them.
    fn is_comparison(&self, at: usize) -> bool {
        let before = at.wrapping_sub(1);
        let is_variable = self.text(before).len() == 1
            && !self.classes(before).meets(Classes::PRONOUN | Classes::EDGE);
        let has_opposite = || {
            (at + 1..at + 5)
                .any(|at| self.text(at) == ">" && self.classes(at + 1).meets(Classes::NUMBER))
        };
        self.text(at) == "<3"
            && (is_variable
                || has_opposite()
                || self.classes(at + 1).meets(Classes::UNIT | Classes::PLURAL)
                || self.classes(before).meets(Classes::AUXILIARY))
    }

    /// Whether a verb follows that has no other subject.
    fn has_predicate(&self, run: &Run) -> bool {
        let verb = run.places.end + usize::from(self.classes(run.places.end) == Classes::ADVERB);
        let is_finite = self.classes(verb).meets(Classes::FINITE);
        run.precedes_text && (is_finite || self.role(run.places.end) == Role::Verb)
    }

    /// Whether the words before a run call for a noun or an adjective.
    fn needs_object(&self, run: &Run) -> bool {
        let Some(last) = run.places.start.checked_sub(1).filter(|_| run.follows_text) else {
            return false;
        };
        let (classes, before) = (self.classes(last), self.classes(last.wrapping_sub(1)));
        let is_noun = || {
            let words = hashtag::words(&self.model.lexicon, &self.pieces[run.places.start].key);
            let head = self.model.lexicon.get(words.rsplit(' ').next().unwrap_or_default());
            !head
                .classes
                .meets(Classes::ADJECTIVE | Classes::PAST | Classes::ADVERB | Classes::INTERJECTION)
        };
        let is_be = |classes: Classes| classes.meets(Classes::AUXILIARY | Classes::CONTRACTION);
        match self.role(last) {
            Role::Link => true,
            Role::Verb if !classes.meets(Classes::INTRANSITIVE) => true,
            _ if matches!(classes, Classes::DETERMINER | Classes::PREPOSITION)
                || is_be(classes)
                || self.text(last).ends_with("'s") =>
            {
                true
            }
            // `this #song`, `3 #goals`, `check out #music`
            _ if classes.meets(Classes::DETERMINER | Classes::NUMBER | Classes::PARTICLE) => {
                is_noun()
            }
            // `a great #weekend`, `happy #Friday`
            _ if classes.meets(Classes::ADJECTIVE) => {
                is_noun()
                    && !is_be(before)
                    && !before.meets(Classes::ADVERB | Classes::INTRANSITIVE | Classes::PRONOUN)
                    || before == Classes::DETERMINER && is_noun()
            }
            // `it is so #awkward`
            _ => classes.meets(Classes::ADVERB) && is_be(before) && !is_noun(),
        }
    }

    /// The marks that only set off what was removed: `@user: hello`, `thanks, @user!`, `(@user)`.
    fn remove_stranded_marks(&mut self) {
        let (mut previous, mut removed) = (None::<usize>, None);
        for (at, piece) in self.pieces.iter().enumerate() {
            if self.gone[at].is_some() {
                removed = self.gone[at];
                continue;
            }
            let before = previous.map(|previous| &self.pieces[previous]);
            let is_separator = piece.is_mark() || matches!(&*piece.text, ":" | "-" | "|");
            match (removed, previous, before.map(|before| &*before.text), &*piece.text) {
                (None, ..) => {}
                (_, Some(previous), Some("("), ")") => {
                    (self.gone[previous], self.gone[at]) = (removed, removed)
                }
                (_, Some(previous), Some(","), _) if is_separator => self.gone[previous] = removed,
                _ if is_separator && before.is_none_or(Piece::ends_sentence) => {
                    self.gone[at] = removed
                }
                _ => {}
            }
            if self.gone[at].is_none() {
                (previous, removed) = (Some(at), None);
            }
        }
        if let Some(last) =
            previous.filter(|&last| matches!(&*self.pieces[last].text, "," | "-" | "|"))
        {
            self.gone[last] = removed;
        }
    }
}
