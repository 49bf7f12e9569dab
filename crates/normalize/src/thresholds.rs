//! How sure each stage must be before it changes something.
//!
//! A word left noisy costs a reader little, and a changed meaning a lot. If a wrong change costs `c`
//! times a missed one, a change pays when its odds are over `c`. Odds are natural logarithms here,
//! and frequencies are the log10 of the occurrences in a billion words.

/// The odds that a respelling needs in running text: a wrong one costs four missed ones.
pub(crate) const CHANGE_ODDS: f32 = 1.4;
/// The odds that it needs among annotated tokens, where both errors count alike. The ranker is a
/// little too sure, since it never learns from a word whose right form is no candidate.
pub(crate) const TOKEN_ODDS: f32 = 0.3;
/// What it needs beyond that in a standard line, and in a token that may be a name.
pub(crate) const CAUTIOUS_ODDS: f32 = 2.0;
/// What it needs beyond that if others use the word too, in a line unlike the annotated ones.
pub(crate) const STRANGE_LINE_ODDS: f32 = 4.0;
/// A line is like those if the annotation mostly changes this share of its other words.
pub(crate) const DIALECT_SHARE: f32 = 0.15;
/// A shorter line counts as this long, or one short form would make it so.
pub(crate) const MIN_DIALECT_WORDS: f32 = 6.0;
/// Beyond this strangeness, a line is not translated, and gets only the stops that rules allow.
pub(crate) const STRANGE_FROM: f32 = 0.5;
/// What a word counts for in that share if the built-in tables have it, since anybody writes those.
pub(crate) const TABLE_DIALECT: f32 = 0.4;
/// Others use a word if it is this frequent in noisy text.
pub(crate) const COMMON_FROM: f32 = 3.0;
/// The log10 odds, by the noisy channel, of the least likely guess that a ranker may take.
pub(crate) const GUESS_ODDS: f32 = -2.0;
/// What the rules' own choice gains in running text, where a ranker has learnt from few sentences.
pub(crate) const RULE_ODDS: f32 = 4.0;
/// How much likelier, in log10, both language models must find a line for a real word to change.
pub(crate) const REAL_WORD_FIT: f32 = 1.0;

/// The odds that a mark needs where the writer put none, in a line like the annotated ones, which
/// lack many. In another, it needs `CHANGE_ODDS` more.
pub(crate) const MARK_ODDS: f32 = -0.4;
/// The fewest words before a comma that joins two clauses.
pub(crate) const MIN_CLAUSE_WORDS: usize = 4;

/// A word this frequent is taken for a function word.
pub(crate) const FUNCTION_WORDS_FROM: f32 = 5.3;
/// A word this frequent in standard text is respelt only as tables say.
pub(crate) const SETTLED_FROM: f32 = 5.3;
/// A word this frequent in standard text is not taken for a typing error.
pub(crate) const DELIBERATE_FROM: f32 = 3.7;
/// A word this frequent in noisy text can be a candidate, though standard text lacks it.
pub(crate) const NOISY_TARGET_FROM: f32 = 3.7;
/// A word that is rarer in standard text may be a misspelling there too.
pub(crate) const STANDARD_FROM: f32 = 2.5;

/// A line with a smaller share of words of the language is foreign.
pub(crate) const NATIVE_SHARE: f32 = 0.4;
/// Fewer unknown words may be names or slang, unless one is known to be foreign.
pub(crate) const MIN_FOREIGN_WORDS: usize = 4;
/// With fewer words, a lexicon cannot tell its own language from another.
pub(crate) const MIN_LEXICON: u64 = 10_000;

/// How much likelier, in log10, lower case must make a line for a name to stay without its capital.
pub(crate) const NAME_MARGIN: f32 = 2.0;
/// How much likelier capitals must make it for an everyday word to get them.
pub(crate) const LOWER_MARGIN: f32 = 1.5;
/// How much likelier they must make it to stay where they say nothing, and on a shouted word.
pub(crate) const PLAIN_MARGIN: f32 = 1.0;
pub(crate) const SHOUTED_MARGIN: f32 = 2.5;
/// A word in capitals in a standard line is an acronym, unless it is at least this frequent.
pub(crate) const SHOUTED_FREQUENCY: f32 = 4.0;
/// A word that has capitals less often than this is no part of any common name.
pub(crate) const NAME_PART_FROM: f32 = 0.12;
