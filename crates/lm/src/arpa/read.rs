//! Reading ARPA text, as any toolkit writes it.

use std::{
    borrow::Cow,
    sync::atomic::{AtomicU64, Ordering::Relaxed},
};

use mynah_io::{Error, Line, TextReader};
use mynah_vocab::{OnProgress, Progress, Vocabulary, VocabularyBuilder, WordId, unescape};

use super::sections::{Piece, Sections, fields};
use crate::{
    MAX_ORDER, Model,
    draft::{Draft, Refusal, Tagged},
    table::{DEAD_END, MAX_NGRAMS, Weights},
};

/// What KenLM gives an unknown word when the file does not say.
const MISSING_UNKNOWN: Weights = Weights { log10: -100.0, backoff: DEAD_END };

impl Model {
    /// Reads an ARPA file, on every core.
    ///
    /// An n-gram whose context or suffix was pruned away gets it back, with weights that change
    /// no score. Without `<unk>`, unknown words get a log10 probability of -100, and a notice.
    pub fn read_arpa(reader: TextReader<'_>, progress: OnProgress<'_>) -> Result<Self, Error> {
        let mut sections = Sections::new(reader);
        let counts = read_header(&mut sections)?;
        expect_heading(&mut sections, "\\1-grams:")?;
        let lexicon = Lexicon::read(&mut sections, counts[0], progress)?;
        let mut draft = Draft::new(counts.len(), lexicon.words.clone(), lexicon.unigrams.clone());

        let (total, done) = (counts[1..].iter().sum::<usize>() as u64, AtomicU64::new(0));
        for (&count, order) in counts[1..].iter().zip(2..) {
            expect_heading(&mut sections, &format!("\\{order}-grams:"))?;
            let (heading, before) = (sections.line(), done.load(Relaxed));
            let fill = |piece: Result<Piece, Error>, ngrams: &mut Tagged| {
                lexicon.parse(&piece?, order, heading, ngrams)?;
                let read = ngrams.tags.len() as u64;
                let done = done.fetch_add(read, Relaxed) + read;
                if done - before > count as u64 {
                    // Refused below; what is not kept cannot exhaust memory or slots.
                    ngrams.batch.clear();
                }
                progress(Progress::Advance { stage: "reading n-grams", done, total });
                Ok(())
            };
            let added = draft.add_order(count, &mut sections, fill, drop);
            added.map_err(|refusal| explain(refusal, &sections))?;
            check_count(&sections, order, count, (done.load(Relaxed) - before) as usize)?;
        }
        expect_heading(&mut sections, "\\end\\")?;
        draft.finish().map_err(|refusal| explain(refusal, &sections))
    }
}

/// The number of n-grams of each order.
fn read_header(sections: &mut Sections<'_>) -> Result<Vec<usize>, Error> {
    sections.try_for_each(|preamble| preamble.map(drop))?;
    if sections.take_heading().is_none() {
        let message = "no `\\data\\` line, so this is neither an ARPA file nor a mynah model; \
                       check the path";
        return Err(sections.error_at(sections.line(), message));
    }
    let mut counts = Vec::new();
    for piece in &mut *sections {
        for line in piece?.lines().filter(|line| !line.text.starts_with('#')) {
            let order = counts.len() + 1;
            let declared = fields(line.text).collect::<String>();
            let count = declared.strip_prefix(&format!("ngram{order}="));
            let Some(count) = count.and_then(|count| count.parse::<u64>().ok()) else {
                return Err(unexpected(&line, line.text, &format!("`ngram {order}=` and a count")));
            };
            if order > MAX_ORDER || count > (MAX_NGRAMS - WordId::RESERVED) as u64 {
                return Err(line.error(format!(
                    "a model has at most {MAX_ORDER} orders, of under {MAX_NGRAMS} n-grams each; \
                     prune this one or lower its order"
                )));
            }
            counts.push(count as usize);
        }
    }
    match counts.is_empty() {
        true => Err(sections.error_at(sections.line() + 1, "expected `ngram 1=` and a count")),
        false => Ok(counts),
    }
}

fn expect_heading(sections: &mut Sections<'_>, expected: &str) -> Result<(), Error> {
    let message = match sections.take_heading() {
        Some(heading) if heading == expected => return Ok(()),
        Some(heading) => format!("found `{heading:.40}` where the header calls for `{expected}`"),
        None => format!("the file ends before `{expected}`; it is truncated, so copy it again"),
    };
    Err(sections.error_at(sections.line(), message))
}

fn check_count(
    sections: &Sections<'_>,
    order: usize,
    declared: usize,
    found: usize,
) -> Result<(), Error> {
    if declared == found {
        return Ok(());
    }
    let message = format!(
        "this section has {found} {order}-grams, but the header says {declared}; copy the file \
         again if it is truncated, or else correct `ngram {order}=`"
    );
    Err(sections.error_at(sections.line(), message))
}

const REPEATED: &str = "this n-gram is listed twice; remove one of its lines";

fn explain(refusal: Refusal, sections: &Sections<'_>) -> Error {
    match refusal {
        Refusal::Io(error) => error,
        Refusal::Repeated(tag) => sections.error_at(sections.line() + u64::from(tag), REPEATED),
    }
}

fn unexpected(line: &Line<'_>, found: &str, expected: &str) -> Error {
    line.error(match found {
        "" => format!("the line ends where {expected} is expected"),
        _ => format!("found `{found:.40}` where {expected} is expected"),
    })
}

/// Parses an n-gram's line, giving `take` each of its `order` words with its place.
#[inline]
fn parse_line<'a>(
    line: &Line<'a>,
    order: usize,
    mut take: impl FnMut(usize, &'a str) -> Result<(), Error>,
) -> Result<Weights, Error> {
    let number = |field: &str, what| {
        let number = field.parse().ok().filter(|&number| number < f32::INFINITY);
        number.ok_or_else(|| unexpected(line, field, what))
    };
    let mut fields = fields(line.text);
    let log10 = number(fields.next().unwrap_or_default(), "a log10 probability")?;
    for at in 0..order {
        take(at, fields.next().ok_or_else(|| unexpected(line, "", "another word"))?)?;
    }
    let backoff = fields.next().map_or(Ok(0.0), |field| number(field, "a back-off weight"))?;
    match fields.next() {
        Some(field) => Err(unexpected(line, field, "the end of the line")),
        None => Ok(Weights { log10, backoff: if backoff == 0.0 { DEAD_END } else { backoff } }),
    }
}

/// The unigrams.
struct Lexicon {
    words: Vocabulary,
    unigrams: Vec<Weights>,
    /// Beside `<unk>`, `<UNK>` is a word of the text.
    has_lower_unknown: bool,
}

impl Lexicon {
    fn read(
        sections: &mut Sections<'_>,
        count: usize,
        progress: OnProgress<'_>,
    ) -> Result<Self, Error> {
        let pieces = sections.by_ref().collect::<Result<Vec<_>, _>>()?;
        let lines = || pieces.iter().flat_map(Piece::lines);
        let has_lower_unknown = lines().any(|line| fields(line.text).nth(1) == Some("<unk>"));
        let mut words = VocabularyBuilder::new();
        let mut unigrams = vec![Weights::ABSENT; words.len()];
        let mut found = 0;
        for line in lines() {
            let mut word = WordId::UNKNOWN;
            let weights = parse_line(&line, 1, |_, field| {
                word = words.intern(&word_of(field, has_lower_unknown));
                Ok(())
            })?;
            unigrams.resize(words.len(), Weights::ABSENT);
            if !std::mem::replace(&mut unigrams[word.index()], weights).is_absent() {
                return Err(line.error(REPEATED));
            }
            found += 1;
        }
        check_count(sections, 1, count, found)?;
        if unigrams[WordId::UNKNOWN.index()].is_absent() {
            unigrams[WordId::UNKNOWN.index()] = MISSING_UNKNOWN;
            progress(Progress::Notice(
                "the ARPA file has no <unk>; unknown words get a log10 probability of -100",
            ));
        }
        Ok(Self { words: words.finish(), unigrams, has_lower_unknown })
    }

    /// Parses a piece of the section whose heading is on line `heading`. Tags count from there.
    fn parse(
        &self,
        piece: &Piece,
        order: usize,
        heading: u64,
        ngrams: &mut Tagged,
    ) -> Result<(), Error> {
        // Files are usually sorted, so a line repeats most words of the one before it.
        let (mut spelled, mut words) = ([""; MAX_ORDER], [WordId::UNKNOWN; MAX_ORDER]);
        for line in piece.lines() {
            let weights = parse_line(&line, order, |at, field| {
                if field != spelled[at] {
                    (spelled[at], words[at]) = (field, self.id(&line, field)?);
                }
                Ok(())
            })?;
            ngrams.batch.push(&words[..order], weights);
            ngrams.tags.push((line.number - heading) as u32);
        }
        Ok(())
    }

    #[inline]
    fn id(&self, line: &Line<'_>, field: &str) -> Result<WordId, Error> {
        let id = self.words.id(&word_of(field, self.has_lower_unknown));
        id.filter(|id| id.index() >= WordId::RESERVED || !self.unigrams[id.index()].is_absent())
            .ok_or_else(|| {
                line.error(format!("`{field:.40}` is not among the 1-grams; add it there"))
            })
    }
}

#[inline]
fn word_of(field: &str, has_lower_unknown: bool) -> Cow<'_, str> {
    if has_lower_unknown && field == "<UNK>" { field.into() } else { unescape(field) }
}
