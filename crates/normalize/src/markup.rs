//! Kaufmann's (2010) rules for retweets, mentions, hashtags and emoticons.

use mynah_text::TokenKind;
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
        rules.remove_mentions();
    }
    let mut edits =
        if stages.has(Stage::Hashtags) { rules.resolve_hashtags() } else { Edits::new() };
    if stages.has(Stage::Emoticons) {
        for at in (0..pieces.len()).filter(|&at| pieces[at].is_picture()) {
            match sentence.reading(at) {
                Some(reading) => edits.push((at, reading.text.clone(), Reason::Emoticon)),
                None => rules.gone[at] = Some(Reason::Emoticon),
            }
        }
    }
    rules.remove_stranded_marks();
    edits.extend(
        rules
            .gone
            .iter()
            .enumerate()
            .filter_map(|(at, &reason)| Some((at, String::new(), reason?))),
    );
    edits
}

struct Rules<'r> {
    model: &'r Model,
    sentence: &'r Sentence<'r>,
    pieces: &'r [Piece<'r>],
    gone: Vec<Option<Reason>>,
}

impl Rules<'_> {
    /// The role of the word at a place, which is tagged with the two pieces before it.
    fn role(&self, at: usize) -> Role {
        if self.pieces.get(at).is_some_and(Piece::is_picture) && self.sentence.reading(at).is_some()
        {
            return Role::Verb;
        }
        let start = at.saturating_sub(2);
        let tagger =
            self.model.tagger().filter(|_| self.pieces.get(at).is_some_and(Piece::is_text));
        let tag = tagger.and_then(|tagger| tagger.tags(self.sentence, start).nth(at - start));
        tag.map_or(Role::Other, Role::of)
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

    /// Without a tagger, the mentions between the first word and the last stay.
    fn remove_mentions(&mut self) {
        let pieces = self.pieces;
        let text = pieces.iter().position(Piece::is_text).unwrap_or(0)
            ..pieces.iter().rposition(Piece::is_text).unwrap_or(0);
        for at in (0..pieces.len()).filter(|&at| pieces[at].is(Markup::Mention)) {
            // The stop of `.@user` only keeps the tweet from being a reply.
            if at == 1 && pieces[0].text == "." {
                self.gone[0] = Some(Reason::Mention);
            }
            let is_owner =
                pieces.get(at + 1).is_some_and(|next| !next.after_space && next.key == "'");
            let is_in_sentence = || match self.model.tagger() {
                Some(_) => [at + 1, at.wrapping_sub(1)]
                    .into_iter()
                    .any(|near| self.role(near) != Role::Other),
                None => text.contains(&at),
            };
            if self.gone[at].is_none() && !is_owner && !is_in_sentence() {
                self.gone[at] = Some(Reason::Mention);
            }
        }
    }

    /// Removes the hashtags that are no part of the sentence, and splits the others into words.
    fn resolve_hashtags(&mut self) -> Edits {
        let pieces = self.pieces;
        let is_content = |at: &usize| {
            pieces[*at].is_text() || (pieces[*at].is(Markup::Mention) && self.gone[*at].is_none())
        };
        let first = (0..pieces.len()).find(is_content).unwrap_or(pieces.len());
        let last = (0..pieces.len()).rfind(|&at| pieces[at].is_text()).unwrap_or(0);
        let is_hashtag = |at: usize| pieces.get(at).is_some_and(|piece| piece.is(Markup::Hashtag));
        let (mut edits, mut is_after_sentence) = (Edits::new(), false);
        for (at, piece) in pieces.iter().enumerate() {
            if !is_hashtag(at) {
                is_after_sentence =
                    piece.ends_sentence() || (is_after_sentence && piece.is_markup());
                continue;
            }
            let is_in_run = is_hashtag(at.wrapping_sub(1)) || is_hashtag(at + 1);
            let is_inside = first < at && at < last && !(is_in_run && is_after_sentence);
            if is_inside || (!is_in_run && at > 0 && self.needs_object(at - 1)) {
                edits.push((at, hashtag::words(&self.model.lexicon, &piece.text), Reason::Hashtag));
            } else {
                self.gone[at] = Some(Reason::Hashtag);
            }
        }
        edits
    }

    /// Whether the word here is a conjunction, a preposition, a transitive verb or an article.
    fn needs_object(&self, at: usize) -> bool {
        let word = self.sentence.word(at);
        match self.role(at) {
            Role::Link => true,
            Role::Verb => !word.classes.meets(Classes::INTRANSITIVE),
            Role::Other => word.classes == Classes::DETERMINER && word.entry.listed >= 7.0,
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
