//! Reading ARPA text, as any toolkit writes it.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use mynah_io::{Error, Line, TextReader};
use mynah_vocab::{OnProgress, Progress, WordId};

use super::{
    classes,
    lexicon::{Lexicon, REPEATED},
    sections::{Piece, Sections},
};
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
    ///
    /// # Errors
    /// The line of any fault of the format, such as a probability above 1 or a missing `</s>`.
    pub fn read_arpa(mut reader: TextReader<'_>, progress: OnProgress<'_>) -> Result<Self, Error> {
        refuse_irstlm(&mut reader)?;
        let mut sections = Sections::new(reader);
        let members = classes::read(&mut sections)?;
        let counts = read_header(&mut sections)?;
        expect_heading(&mut sections, "\\1-grams:")?;
        let lexicon = Lexicon::read(&sections.by_ref().collect::<Result<Vec<_>, _>>()?)?;
        let mut unigrams = lexicon.unigrams.clone();
        let found = unigrams.iter().filter(|weights| !weights.is_absent()).count();
        check_count(&sections, 1, counts[0], found)?;
        for (id, name) in [(WordId::START, "<s>"), (WordId::END, "</s>")] {
            if unigrams[id.index()].is_absent() {
                let message =
                    format!("the 1-grams lack `{name}`, which every sentence has; add it");
                return Err(sections.error_at(sections.line(), message));
            }
        }
        if unigrams[WordId::UNKNOWN.index()].is_absent() {
            unigrams[WordId::UNKNOWN.index()] = MISSING_UNKNOWN;
            progress(Progress::Notice(
                "the ARPA file has no <unk>; unknown words get a log10 probability of -100",
            ));
        }
        let mut draft = Draft::new(counts.len(), lexicon.words.clone(), unigrams);

        let (total, done) = (counts[1..].iter().sum::<usize>() as u64, AtomicU64::new(0));
        for (&count, order) in counts[1..].iter().zip(2..) {
            expect_heading(&mut sections, &format!("\\{order}-grams:"))?;
            let (heading, before) = (sections.line(), done.load(Relaxed));
            let fill = |piece: Result<Piece, Error>, ngrams: &mut Tagged| {
                lexicon.parse(&piece?, (order, order == counts.len()), heading, ngrams)?;
                let read = ngrams.tags.len() as u64;
                let done = done.fetch_add(read, Relaxed) + read;
                if done - before > count as u64 {
                    // Refused below; what is not kept cannot exhaust memory or slots.
                    ngrams.batch.clear();
                }
                progress(Progress::Advance { stage: "reading n-grams", done, total });
                Ok(())
            };
            let added = draft.add_order(count, &mut sections, fill, |_| {});
            added.map_err(|refusal| explain(refusal, &sections))?;
            check_count(&sections, order, count, (done.load(Relaxed) - before) as usize)?;
        }
        expect_heading(&mut sections, "\\end\\")?;
        let model = draft.finish().map_err(|refusal| explain(refusal, &sections))?;
        let members = members.map(|(names, members)| members.renumbered(&names, &lexicon.words));
        Ok(Self { members, ..model })
    }
}

/// IRSTLM's own formats look like ARPA, but their numbers mean something else.
fn refuse_irstlm(reader: &mut TextReader<'_>) -> Result<(), Error> {
    let start = reader.peek()?.trim_ascii_start();
    let mut marks = ["iARPA", "qARPA", "blmt", "Qblmt"].into_iter();
    let Some(mark) = marks.find(|mark| start.starts_with(mark.as_bytes())) else { return Ok(()) };
    Err(Line { text: "", number: 1, path: reader.path() }.error(format!(
        "`{mark}` marks a file of IRSTLM's own, which is not ARPA; convert it with IRSTLM's \
         `compile-lm --text=yes`"
    )))
}

/// The number of n-grams of each order.
fn read_header(sections: &mut Sections<'_>) -> Result<Vec<usize>, Error> {
    if sections.take_heading().is_none() {
        let message = "no `\\data\\` line, so this is neither an ARPA file nor a mynah model; \
                       check the path";
        return Err(sections.error_at(sections.line(), message));
    }
    let mut counts = Vec::new();
    for piece in &mut *sections {
        let piece = piece?;
        let mut cursor = piece.cursor();
        while let Some(line) = cursor.next_line() {
            if line.starts_with('#') {
                continue;
            }
            let order = counts.len() + 1;
            let declared = line.replace([' ', '\t'], "");
            let count = declared.strip_prefix(&format!("ngram{order}="));
            let Some(count) = count.and_then(|count| count.parse::<u64>().ok()) else {
                return Err(cursor.unexpected(line, &format!("`ngram {order}=` and a count")));
            };
            if order > MAX_ORDER || count > (MAX_NGRAMS - WordId::RESERVED) as u64 {
                return Err(cursor.error(format!(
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

fn explain(refusal: Refusal, sections: &Sections<'_>) -> Error {
    match refusal {
        Refusal::Io(error) => error,
        Refusal::Repeated(tag) => sections.error_at(sections.line() + u64::from(tag), REPEATED),
    }
}
