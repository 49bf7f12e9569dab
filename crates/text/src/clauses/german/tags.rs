//! Rough parts of speech for German, from closed lists, capitals, endings and neighbours.

use std::sync::LazyLock;

use hashbrown::HashMap;
use mynah_vocab::Markup;

use crate::chars::JOINER;
use crate::clauses::{Evidence, Token, Usage, is_in, tag, text};
use crate::{Language, SentenceStarts, TokenKind, meaning};

const MAX_QUOTED: usize = 6;
const MAX_ASIDE: usize = 64;
/// Pronouns that are never objects.
pub(super) const SURE_SUBJECTS: &str = "ich du er wir man";

pub(super) type Word<'a> = crate::clauses::Word<'a, Tag>;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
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
    Verb,
    /// An adjective or a number before its noun, and what joins two of them.
    Attribute,
    /// An adjective that stands alone, or an adverb that is in no list.
    Other,
    /// Brackets, and all that is between them.
    Aside,
    #[default]
    Boundary,
}

use Tag::*;

const WORDS: [(Tag, &str); 12] = [
    (
        Auxiliary,
        "bin bist ist sind seid war warst waren wart sei seien wäre wären sein gewesen habe hab \
      hast hat haben habt hatte hattest hatten hätte hättest hätten werde wirst wird werden werdet wurde \
      wurden würde würdest würden worden kann kannst können könnt könne konnte konnten könnte könntest \
      könnten muss muß musst müssen müsst müsse musste mußte mussten mußten müsste müßte müssten müßten \
      soll sollst sollen sollt solle sollte solltest sollten will willst wollen wollt wolle wollte \
      wolltest wollten darf darfst dürfen dürfe durfte durften dürfte dürften möchte möchtest möchten \
      lassen lässt läßt ließ",
    ),
    (
        Subordinator,
        "dass daß weil wenn ob obwohl obgleich während nachdem bevor falls sobald indem sodass \
      als da damit wie wo was wer wen wem warum wann bis seitdem solange wobei sofern weshalb womit \
      wodurch wonach zumal worauf worum woran wofür wieso ehe soweit",
    ),
    (Conjunction, "und oder aber sondern denn sowie"),
    (Relative, "der die das den dem denen deren dessen welche welcher welches welchen welchem"),
    (
        Determiner,
        "des ein eine einer eines einem einen kein keine keiner keinen keinem keines diese dieser dieses \
      diesen diesem mein meine meiner meinen meinem meines dein deine deiner deinen deinem seine seiner \
      seines seinen seinem ihre ihrer ihres ihren ihrem unser unsere unserer unseres unseren unserem euer \
      eure jede jeder jedes jeden jedem alle allen aller viele vielen einige einigen beide beiden \
      ihr all mehrere solche solchen manche sämtliche",
    ),
    (Subject, "ich du er sie es wir man dies jemand niemand alles"),
    (Object, "sich mich dich uns euch mir dir ihm ihn ihnen"),
    (
        Preposition,
        "an am ans auf aufs aus bei beim durch für fürs gegen hinter im in ins mit nach neben ohne seit \
      trotz über um unter von vom vor wegen zum zur zwischen laut angesichts aufgrund innerhalb außerhalb \
      gegenüber gemäß per pro mittels anhand infolge hinsichtlich bezüglich außer",
    ),
    (
        Particle,
        "ab dar fest fort her heraus hervor hin hinaus hinzu statt teil vorbei voraus weg weiter \
      zurück zusammen herum herein hinein voran entgegen nieder",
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

static TAGS: LazyLock<HashMap<&str, Tag>> = LazyLock::new(|| {
    WORDS.iter().flat_map(|&(tag, words)| words.split(' ').map(move |word| (word, tag))).collect()
});

/// Whether a word in lower case is an article or a preposition.
pub(crate) fn opens_noun_phrase(word: &str) -> bool {
    matches!(TAGS.get(word), Some(Relative | Determiner | Preposition))
}

/// Finds the words that stand where only a finite verb does, at the end of a clause, or before a noun.
pub(in crate::clauses) fn observe(tokens: &[Token<'_>], mut add: impl FnMut(usize, Evidence)) {
    let words = by_spelling(tokens);
    for at in (0..words.len()).filter(|&at| matches!(words[at].tag, Verb | Other)) {
        let [second, before, after] =
            [at.wrapping_sub(2), at.wrapping_sub(1), at + 1].map(|at| tag(&words, at));
        let is_nominal = |word: &Word<'_>| matches!(word.tag, Noun | Determiner | Relative);
        let follows_first_phrase = (before, second) == (Subject, Boundary)
            || (before == Noun && at <= 4 && words[..at].iter().all(is_nominal))
                && !matches!(after, Noun | Other | Verb);
        let is_finite =
            follows_first_phrase || after == Subject && is_in(SURE_SUBJECTS, words[at + 1].text);
        let is_last = words[at].tag == Verb
            && matches!(after, Boundary | Auxiliary)
            && !matches!(before, Relative | Determiner | Preposition);
        // A verb is finite in one use of twelve at least, or last in one of four.
        let verb = if is_finite { 12 } else { 4 * u64::from(is_last) };
        add(at, Evidence { occurrences: 1, verb, nominal: u64::from(after == Noun) });
    }
}

pub(in crate::clauses) fn usage(Evidence { occurrences, verb, nominal }: Evidence) -> Usage {
    match occurrences {
        _ if verb >= occurrences.max(1) => Usage::Verb,
        ..4 => Usage::Unknown,
        _ if 2 * nominal > occurrences => Usage::Nominal,
        _ => Usage::Other,
    }
}

/// The words with their tags.
pub(super) fn of<'a>(tokens: &[Token<'a>]) -> Vec<Word<'a>> {
    let mut words = by_spelling(tokens);
    join_asides(&mut words);
    for at in (0..words.len()).rev() {
        if let Some(end) = attribute_end(&words, at) {
            words[at..end].iter_mut().for_each(|word| word.tag = Attribute);
        }
    }
    for at in 0..words.len() {
        words[at].tag = by_neighbours(&words, at);
    }
    words
}

fn by_spelling<'a>(tokens: &[Token<'a>]) -> Vec<Word<'a>> {
    let (mut starts, mut words) = (SentenceStarts::default(), Vec::with_capacity(tokens.len()));
    for (at, token) in tokens.iter().enumerate() {
        // A sentence may also start after a colon, a dash, a quotation mark or an emoji.
        let before = at.wrapping_sub(1);
        let follows_mark = tag(&words, before) == Boundary && text(&words, before) != ",";
        let follows_picture = tokens.get(before).is_some_and(|before| {
            matches!(before.kind, TokenKind::Markup(Markup::Emoji | Markup::Emoticon))
        });
        let tag = alone(token, starts.next(token.text) || follows_mark || follows_picture);
        words.push(Word::new(at, token, tag));
        if follows_picture && tag != Noun && token.text != token.lower {
            words[before].tag = Boundary;
        }
    }
    words
}

fn alone(&Token { text, lower, kind, usage }: &Token<'_>, may_start: bool) -> Tag {
    let has_capital = text.starts_with(char::is_uppercase);
    let is_polite = text == "Sie" || text.starts_with("Ih");
    match kind {
        TokenKind::Word if has_capital && !may_start && !is_polite => Noun,
        TokenKind::Word => TAGS.get(lower).copied().unwrap_or_else(|| match usage {
            Usage::Noun => Noun,
            Usage::Unknown if has_capital => Noun,
            Usage::Unknown if ends_as_verb(text) => Verb,
            Usage::Verb => Verb,
            _ => Other,
        }),
        TokenKind::Punctuation if !matches!(text, JOINER | "/") => Boundary,
        TokenKind::Number => Other,
        TokenKind::Symbol if text == "&" => Conjunction,
        _ => Noun,
    }
}

fn ends_as_verb(word: &str) -> bool {
    let ends_in = |word: &str, endings: &str| endings.split(' ').any(|end| word.ends_with(end));
    let stem = word.strip_suffix("en").or(word.strip_suffix('e')).unwrap_or(word);
    ends_in(word, "t e en ern eln tun")
        && !ends_in(word, "ige ere")
        && !ends_in(stem, "lich isch haft bar sam los iv al end ell ant är ös weis weit")
}

/// Makes brackets, and a few quoted words, part of their clause.
fn join_asides(words: &mut [Word<'_>]) {
    for at in 1..words.len() {
        let (tag, inside) = match (words[at].text, words[at].tag) {
            ("\"", Boundary) if words[at - 1].tag != Boundary => {
                let mut inner = words[at + 1..].iter().take(MAX_QUOTED + 1);
                let length = inner.position(|word| word.tag == Boundary);
                (Noun, length.filter(|length| words[at + 1 + length].text == "\""))
            }
            ("(", Boundary) => (Aside, bracketed(words, at)),
            _ => continue,
        };
        words[at..][..inside.map_or(0, |length| length + 2)]
            .iter_mut()
            .for_each(|word| word.tag = tag);
    }
}

/// How many words are between the bracket at `at` and the one that closes it.
pub(super) fn bracketed(words: &[Word<'_>], at: usize) -> Option<usize> {
    let inner = words[at + 1..].iter().take(MAX_ASIDE).take_while(|word| word.text != "(");
    inner.into_iter().position(|word| word.text == ")")
}

/// If the word at `at` belongs to a later noun, where it ends, with any comma or `und` after it.
fn attribute_end(words: &[Word<'_>], at: usize) -> Option<usize> {
    let Word { text: own, tag: own_tag @ (Verb | Other), usage, .. } = words[at] else {
        return None;
    };
    let is_direct = match [at + 1, at + 2].map(|at| tag(words, at)) {
        [Noun | Attribute, _] | [Other, Attribute] => true,
        [_, Attribute] if is_in(", und oder", words[at + 1].text) => false,
        _ => return None,
    };
    let before = tag(words, at.wrapping_sub(1));
    let follows_article = matches!(before, Relative | Determiner | Preposition)
        && !(usage == Usage::Verb && is_in("das ihr", words[at - 1].text));
    let is_inflected = ["e", "en", "er", "em", "es"].iter().any(|ending| own.ends_with(ending));
    let is_number = || is_digits(own) || meaning::value_of(Language::German, own).is_some();
    let is_attribute = match (own_tag, usage) {
        _ if is_inflected && follows_article => true,
        (Other, Usage::Other) => is_direct && is_number(),
        (Other, _) => is_inflected || is_direct && is_number(),
        (_, Usage::Unknown) => {
            is_inflected && is_direct && !matches!(before, Noun | Subject | Boundary | Conjunction)
        }
        _ => false,
    };
    is_attribute.then_some(at + if is_direct { 1 } else { 2 })
}

fn is_digits(word: &str) -> bool {
    word.starts_with(|c: char| c.is_ascii_digit())
}

fn by_neighbours(words: &[Word<'_>], at: usize) -> Tag {
    let Word { text, tag: own, usage, .. } = words[at];
    let [before, after] = [at.wrapping_sub(1), at + 1].map(|at| tag(words, at));
    let is_inside = !matches!(before, Boundary | Conjunction);
    let precedes_verb = matches!(after, Verb | Auxiliary);
    let is_adjective = || match usage {
        Usage::Nominal | Usage::Verb => usage == Usage::Nominal,
        _ => text.ends_with("sten") || text.ends_with('e') && !text.ends_with("te"),
    };
    match own {
        Other if is_digits(text) => Noun,
        // A unit: `12 km`.
        Other
            if at > 0
                && is_digits(words[at - 1].text)
                && (text.len() <= 2 || usage == Usage::Unknown) =>
        {
            Noun
        }
        // `das richtige`, `am besten`
        Verb | Other if matches!(before, Relative | Determiner | Preposition) && is_adjective() => {
            Noun
        }
        Auxiliary if text == "sein" && matches!(after, Noun | Attribute) => Determiner,
        Zu if !precedes_verb => Preposition,
        Particle
            if matches!(after, Noun | Attribute | Relative | Determiner)
                && is_in("ab statt entgegen", text) =>
        {
            Preposition
        }
        Subordinator if is_inside && after != Subject && is_in("als wie bis während", text) => {
            Preposition
        }
        Subordinator if (is_inside || precedes_verb) && is_in("da damit seitdem", text) => Adverb,
        Subordinator if is_inside && text == "was" => Adverb,
        Conjunction if before != Boundary && after != Subject && is_in("aber denn", text) => Adverb,
        Adverb if before == Boundary && !precedes_verb && text == "doch" => Conjunction,
        _ => own,
    }
}
