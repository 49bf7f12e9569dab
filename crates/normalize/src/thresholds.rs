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
/// A word that only noisy text has is left out of the lexicon if it is rarer there.
pub(crate) const NOISY_FROM: f32 = 2.5;
/// A word that is rarer in standard text may be a misspelling there too.
pub(crate) const STANDARD_FROM: f32 = 2.5;
/// A word this frequent is found by its first letters.
pub(crate) const CLIPPED_FROM: f32 = 4.0;
/// Without a ranker, two pieces are joined only into a word this frequent.
pub(crate) const JOINED_FROM: f32 = 4.0;
/// A word is split only into words this frequent: of up to two bytes, and of more.
pub(crate) const SPLIT_FROM: [f32; 2] = [5.5, 3.5];

/// A longer word is neither respelt nor split.
pub(crate) const MAX_WORD_BYTES: usize = 64;
/// How many words are read from one list of the index.
pub(crate) const PER_KEY: usize = 10;
/// A word of this many letters is also taken for one with two slips, if one slip gives nothing:
/// by the rules, and by a ranker.
pub(crate) const TWO_SLIPS_FROM: [usize; 2] = [7, 5];
/// A shorter word only seems to have a variant, as `four` has in `for`.
pub(crate) const MIN_VARIANT_BYTES: usize = 6;
/// The most candidates that are kept of those that no table names.
pub(crate) const MAX_GUESSES: usize = 6;
/// What one edit weighs against a tenfold frequency, when guesses are cut down to that number.
pub(crate) const EDIT_WEIGHT: f32 = 2.5;
/// So many single letters in a row spell a word: `H O M E`.
pub(crate) const SPELT_OUT: usize = 4;
/// The log odds, without context, below which a ranker drops a candidate.
pub(crate) const HOPELESS: f32 = -3.5;
/// The most that context is taken to add to those odds in running text.
pub(crate) const CONTEXT_ODDS: f32 = 4.0;
/// An occurrence in the annotation to follow counts 4, and one in the other 1. From these counts
/// on, a word may count as always kept, and as mostly changed if under `KEPT_SHARE` of them keep it.
pub(crate) const ALWAYS_KEPT_FROM: f32 = 16.0;
pub(crate) const MOSTLY_CHANGED_FROM: f32 = 8.0;
pub(crate) const KEPT_SHARE: f32 = 0.3;

/// The most words that a line may have for a slight, or a clear, sign of informality to make it noisy.
pub(crate) const SLIGHT: usize = 12;
pub(crate) const CLEAR: usize = 30;
/// With this share of capitalised words a line may be a heading, and with this its capitals say nothing.
pub(crate) const HEADING_SHARE: f32 = 0.5;
pub(crate) const TITLED_SHARE: f32 = 0.7;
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
/// A longer word in capitals that is also a common word is shouted.
pub(crate) const MAX_ACRONYM: usize = 4;
