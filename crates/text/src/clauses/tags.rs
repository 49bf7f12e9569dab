//! Rough parts of speech for German, from closed lists, capitals and endings.

use std::sync::LazyLock;

use hashbrown::HashMap;
use mynah_vocab::Markup;

use crate::chars::JOINER;
use crate::form::Form;
use crate::{Case, SentenceStarts, TokenKind};

const MAX_QUOTED: usize = 6;
const MAX_ASIDE: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Tag {
    /// A form of `sein`, `haben`, `werden` or a modal verb.
    Auxiliary,
    Subordinator,
    Conjunction,
    /// An article that is also a relative pronoun.
    Relative,
    Determiner,
    Subject,
    Object,
    Preposition,
    /// A separable prefix that is no preposition.
    Particle,
    Adverb,
    Not,
    Zu,
    /// Also a name or markup.
    Noun,
    /// Any other word that ends as a verb may.
    Verb,
    /// Any other word, or a number.
    Other,
    /// Brackets, and all that is between them.
    Aside,
    Boundary,
}

use Tag::*;

const WORDS: [(Tag, &str); 12] = [
    (
        Auxiliary,
        "bin bist ist sind seid war warst waren wart sei seien wäre wären sein gewesen habe hab \
      hast hat haben habt hatte hattest hatten hätte hättest hätten werde wirst wird werden werdet wurde \
      wurden würde würdest würden worden kann kannst können könnt könne konnte konnten könnte könntest \
      könnten muss muß musst müssen müsst müsse musste mussten müsste müssten soll sollst sollen sollt \
      solle sollte solltest sollten will willst wollen wollt wolle wollte wolltest wollten darf darfst \
      dürfen dürfe durfte durften dürfte dürften möchte möchtest möchten lassen lässt ließ",
    ),
    (
        Subordinator,
        "dass daß weil wenn ob obwohl obgleich während nachdem bevor falls sobald indem sodass \
      als da damit wie wo was wer wen wem warum wann bis seitdem solange wobei sofern weshalb womit \
      wodurch wonach zumal",
    ),
    (Conjunction, "und oder aber sondern denn sowie"),
    (Relative, "der die das den dem denen deren dessen welche welcher welches welchen welchem"),
    (
        Determiner,
        "des ein eine einer eines einem einen kein keine keiner keinen keinem diese dieser dieses \
      diesen diesem mein meine meiner meinen meinem dein deine deiner deinen deinem seine seiner seines \
      seinen seinem ihre ihrer ihres ihren ihrem unser unsere unserer unseres unseren unserem euer eure \
      jede jeder jedes jeden jedem alle allen viele vielen einige einigen beide beiden andere anderen ihr",
    ),
    (Subject, "ich du er sie es wir man dies jemand niemand alles"),
    (Object, "sich mich dich uns euch mir dir ihm ihn ihnen"),
    (
        Preposition,
        "an am auf aus bei beim durch für gegen hinter im in ins mit nach neben ohne seit trotz \
      über um unter von vom vor wegen zum zur zwischen laut",
    ),
    (
        Particle,
        "ab dar fest fort her heraus hervor hin hinaus hinzu statt teil vorbei voraus weg weiter \
      zurück zusammen",
    ),
    (
        Adverb,
        "auch noch schon bereits nur immer nie niemals jetzt nun heute gestern morgen dann dort hier \
      oft sehr so gut selbst vielleicht jedoch also doch wieder gerade bitte zuerst zunächst insgesamt \
      überhaupt oben unten draußen außerdem deshalb daher allerdings zudem dabei dafür dadurch darüber \
      danach leider natürlich inzwischen bisher mehr etwas nichts gern gerne ja nein mal sogar fast erst",
    ),
    (Not, "nicht"),
    (Zu, "zu"),
];

/// The tag of each form.
pub(super) fn of(forms: &[Form<'_>]) -> Vec<Tag> {
    let (mut starts, mut lower, mut tags) = (SentenceStarts::default(), String::new(), Vec::new());
    for form in forms {
        // A sentence may also start after a colon, a dash or a quotation mark.
        let may_start = starts.next(&form.text) || tags.last() == Some(&Boundary);
        tags.push(tag(form, may_start, &mut lower));
    }
    refine(forms, &mut tags);
    tags
}

fn tag(form: &Form<'_>, starts_sentence: bool, lower: &mut String) -> Tag {
    static TAGS: LazyLock<HashMap<&str, Tag>> = LazyLock::new(|| {
        WORDS
            .iter()
            .flat_map(|&(tag, words)| words.split(' ').map(move |word| (word, tag)))
            .collect()
    });
    let word = &*form.text;
    match form.kind {
        TokenKind::Word if !word.starts_with(char::is_uppercase) => {
            TAGS.get(word).copied().unwrap_or_else(|| {
                let is_verb = word.ends_with(['t', 'e'])
                    || ["en", "ern", "eln", "tun"].iter().any(|end| word.ends_with(end));
                if is_verb { Verb } else { Other }
            })
        }
        TokenKind::Word
            if starts_sentence
                || word == "Sie"
                || word.starts_with("Ihn")
                || word.starts_with("Ihr") =>
        {
            lower.clear();
            Case::Lower.write(word, lower);
            TAGS.get(lower.as_str()).copied().unwrap_or(Noun)
        }
        TokenKind::Punctuation if !matches!(word, JOINER | "/") => Boundary,
        TokenKind::Number => Other,
        TokenKind::Symbol if word == "&" => Conjunction,
        _ => Noun,
    }
}

/// Corrects tags by their neighbours.
fn refine(forms: &[Form<'_>], tags: &mut [Tag]) {
    for at in 1..forms.len() {
        let word = &*forms[at].text;
        match (tags[at - 1], tags[at]) {
            // An adjective that stands alone: `das richtige`, `am besten`.
            (Relative | Determiner | Preposition, Verb)
                if word.ends_with("sten") || (word.ends_with('e') && !word.ends_with("te")) =>
            {
                tags[at] = Noun;
            }
            // A few quoted words are part of their clause.
            (before, Boundary) if word == "\"" && before != Boundary => {
                let length =
                    tags[at + 1..].iter().take(MAX_QUOTED + 1).position(|&tag| tag == Boundary);
                if let Some(end) =
                    length.map(|length| at + 1 + length).filter(|&end| forms[end].text == "\"")
                {
                    tags[at..=end].fill(Noun);
                }
            }
            (_, Boundary) if word == "(" => {
                let inner = forms[at + 1..].iter().take(MAX_ASIDE);
                let length =
                    inner.take_while(|form| form.text != "(").position(|form| form.text == ")");
                length.into_iter().for_each(|length| tags[at..at + length + 2].fill(Aside));
            }
            // A capital after an emoji starts a sentence, unless it is a noun's.
            (Noun, Noun)
                if matches!(
                    forms[at - 1].kind,
                    TokenKind::Markup(Markup::Emoji | Markup::Emoticon)
                ) =>
            {
                let first = tag(&forms[at], true, &mut String::new());
                if first != Noun {
                    (tags[at - 1], tags[at]) = (Boundary, first);
                }
            }
            _ => {}
        }
    }
}
