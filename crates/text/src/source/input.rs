//! Raw text with the caller's instructions, given in code or as inline markup.

use std::{collections::BTreeMap, ops::Range};

use mynah_vocab::{Forced, Span};

use super::Prepared;
use super::inline::{InlineMarkupError, Instruction, MAX_DEPTH, Tag, next_tag};
use crate::detokenize::without_moses_escapes;

/// Raw text to translate, with instructions for some of its spans. A `&str` converts into it.
///
/// Spans are byte ranges. One that is empty, cuts a character or reaches past the end is ignored,
/// and of two that overlap, the one that starts first counts.
///
/// ```
/// use mynah_text::Input;
///
/// let by_hand = Input::new("Das Boot ist gut").protect(0..8).force(13..16, ["great"]);
/// let inline = Input::parse(r#"<keep>Das Boot</keep> ist <n translation="great">gut</n>"#)?;
/// # Ok::<_, mynah_text::InlineMarkupError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Input<'a> {
    pub(super) text: &'a str,
    spans: Vec<(Range<usize>, Action)>,
    /// Each range of these starts and ends at a tag.
    constraints: Vec<(Range<usize>, Constraint)>,
}

/// What inline markup asks of the search, for words that are prepared as usual.
#[derive(Clone, Debug)]
enum Constraint {
    Zone,
    /// A wall before and after each word.
    Walls,
    /// Translations with their probabilities, and whether the table's compete with them.
    Translations {
        choices: Vec<(String, f32)>,
        is_inclusive: bool,
    },
}

#[derive(Clone, Debug)]
pub(super) enum Action {
    Protect,
    Force(Vec<String>),
    /// Nothing moves across the start of the range, whose text is left out.
    Wall,
    /// A wall that ends a sentence.
    Break,
    /// No word changes sides before the search.
    Cut,
    /// The range is a tag, and no text.
    Skip,
}

impl<'a, S: AsRef<str> + ?Sized> From<&'a S> for Input<'a> {
    fn from(text: &'a S) -> Self {
        Self::new(text.as_ref())
    }
}

impl<'a> Input<'a> {
    /// Text without instructions. Its tags are inline markup, which travels with its words.
    pub fn new(text: &'a str) -> Self {
        Self { text, spans: Vec::new(), constraints: Vec::new() }
    }

    /// Copies a span byte for byte.
    pub fn protect(self, span: Range<usize>) -> Self {
        self.with(span, Action::Protect)
    }

    /// Writes one of `translations`, exactly as given, for a span. The models choose which.
    pub fn force(
        self,
        span: Range<usize>,
        translations: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        self.with(span, Action::Force(translations.into_iter().map(Into::into).collect()))
    }

    /// Lets no word move across an offset.
    pub fn wall(self, offset: usize) -> Self {
        self.with(offset..offset, Action::Wall)
    }

    /// Reads inline markup: `<keep>words</keep>`, and Moses' XML input. That is `<wall/>`,
    /// `<zone>words</zone>`, and any element with a translation, as in
    /// `<n translation="one||another" prob="0.8||0.2">words</n>`. Other tags are text. Offsets in
    /// the output refer to `text` with its tags.
    pub fn parse(text: &'a str) -> Result<Self, InlineMarkupError> {
        let (mut input, mut open, mut at) = (Self::new(text), Vec::<Tag<'_>>::new(), 0);
        while let Some(tag) = next_tag(text, at, open.last().map(|tag| tag.name))? {
            at = tag.range.end;
            input.spans.push((tag.range.clone(), Action::Skip));
            if let Instruction::End = tag.instruction {
                input.add_element(open.pop().expect("only an open element ends"), tag.range.start);
                continue;
            }
            let is_nested = |outer: &Tag<'_>| !matches!(outer.instruction, Instruction::Zone);
            if open.last().is_some_and(is_nested) || open.len() == MAX_DEPTH {
                return Err(InlineMarkupError::Nested { offset: tag.range.start });
            }
            match tag.is_empty {
                true => input.add_element(tag, at),
                false => open.push(tag),
            }
        }
        match open.pop() {
            Some(Tag { name, range, .. }) => {
                Err(InlineMarkupError::Unclosed { name: name.into(), offset: range.start })
            }
            None => Ok(input),
        }
    }

    /// Lets the table's translations compete with those of the inline markup, as Moses'
    /// `-xml-input inclusive` does. Those are then words of the target as the models spell them.
    pub fn inclusive(mut self) -> Self {
        for (_, constraint) in &mut self.constraints {
            if let Constraint::Translations { is_inclusive, .. } = constraint {
                *is_inclusive = true;
            }
        }
        self
    }

    /// Adds the element that starts with `tag`, and whose words end at `end`.
    fn add_element(&mut self, tag: Tag<'_>, end: usize) {
        let range = tag.range.end..end;
        let constraint = match tag.instruction {
            Instruction::Wall => Constraint::Walls,
            _ if range.is_empty() => return,
            Instruction::Zone => Constraint::Zone,
            Instruction::Translate(choices) => {
                Constraint::Translations { choices, is_inclusive: false }
            }
            Instruction::Keep | Instruction::End => {
                return self.spans.push((range, Action::Protect));
            }
        };
        self.constraints.push((range, constraint));
    }

    /// Takes out the spans that decide how the text becomes words. As in Moses, the translations of
    /// tokenised text keep their entities.
    pub(super) fn take_spans(&mut self, is_tokenized: bool) -> Vec<(Range<usize>, Action)> {
        for (range, constraint) in &mut self.constraints {
            if !matches!(constraint, Constraint::Translations { is_inclusive: false, .. }) {
                self.spans.extend([range.start, range.end].map(|at| (at..at, Action::Cut)));
            }
            let Constraint::Translations { choices, is_inclusive } = constraint else { continue };
            for (text, _) in choices.iter_mut().filter(|_| !is_tokenized) {
                *text = without_moses_escapes(text).into_owned();
            }
            if !*is_inclusive {
                let texts = choices.iter().map(|(text, _)| text.clone());
                self.spans.push((range.clone(), Action::Force(texts.collect())));
            }
        }
        std::mem::take(&mut self.spans)
    }

    /// Completes the request of the prepared text.
    pub(super) fn constrain(self, Prepared { request, units, text, .. }: &mut Prepared) {
        // Words change places only between two cuts.
        let position = |offset| units.partition_point(|unit| unit.range.start < offset);
        let mut probabilities = BTreeMap::new();
        for (range, constraint) in self.constraints {
            let range = text.to_edited(range);
            let span = Span::from(position(range.start)..position(range.end));
            match constraint {
                Constraint::Zone => request.zones.push(span),
                Constraint::Walls => request.walls.extend(span.start..=span.end),
                Constraint::Translations { choices, is_inclusive: true } => {
                    request.suggested.extend(choices.iter().map(|&(ref text, probability)| {
                        Forced { span, words: text.as_str().into(), probability }
                    }));
                }
                Constraint::Translations { choices, .. } => {
                    let each = choices.into_iter().map(|choice| choice.1);
                    probabilities.insert(range.start, (range.end, each));
                }
            }
        }
        for forced in &mut request.forced {
            let word = &units[forced.span.start as usize].range;
            let element = probabilities.range_mut(..=word.start).next_back();
            let given =
                element.and_then(|(_, (end, each))| (word.end <= *end).then(|| each.next())?);
            forced.probability = given.unwrap_or(forced.probability);
        }
    }

    fn with(mut self, span: Range<usize>, action: Action) -> Self {
        let is_usable = |text: &str| !text.is_empty() || matches!(action, Action::Wall);
        if self.text.get(span.clone()).is_some_and(is_usable) {
            self.spans.push((span, action));
        }
        self
    }
}
