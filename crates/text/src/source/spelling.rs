//! Letters that are repeated for emphasis.

/// A letter that is repeated for emphasis, as in `suuuper`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Stretch {
    letter: char,
    times: usize,
    is_last: bool,
}

impl Stretch {
    /// The longest run of three or more in a lower-case word.
    pub(super) fn of(word: &str) -> Option<Self> {
        let mut end = 0;
        let stretches = runs(word).map(|(letter, times)| {
            end += letter.len_utf8() * times;
            Self { letter, times, is_last: end == word.len() }
        });
        stretches
            .filter(|run| run.times >= 3 && run.letter.is_alphabetic())
            .max_by_key(|run| run.times)
    }

    /// `word` with every run cut to `times` letters at most.
    pub(super) fn undo(word: &str, times: usize) -> String {
        let cut = |run: usize| if run >= 3 { times } else { run };
        runs(word).flat_map(|(letter, run)| std::iter::repeat_n(letter, cut(run))).collect()
    }

    /// Appends `word` with one letter stretched alike: the last if the source's was, else the
    /// same letter, else the first vowel.
    pub(crate) fn write(self, word: &str, out: &mut String) {
        let find = |is_wanted: &dyn Fn(char) -> bool| {
            word.char_indices().find(|(_, letter)| letter.to_lowercase().any(is_wanted))
        };
        let last = word.char_indices().next_back();
        let inner = || find(&|c| c == self.letter).or_else(|| find(&|c| "aeiouäöü".contains(c)));
        let Some((at, letter)) = (if self.is_last { last } else { inner().or(last) }) else {
            return;
        };
        let (before, after) = word.split_at(at + letter.len_utf8());
        let repeated = match word.contains(char::is_lowercase) {
            true => letter.to_lowercase().next().unwrap_or(letter),
            false => letter,
        };
        let present = 1 + after.chars().take_while(|&next| next == repeated).count();
        out.push_str(before);
        out.extend(std::iter::repeat_n(repeated, self.times.saturating_sub(present)));
        out.push_str(after);
    }
}

/// Each run of one character, with its length.
fn runs(word: &str) -> impl Iterator<Item = (char, usize)> {
    let mut letters = word.chars().peekable();
    std::iter::from_fn(move || {
        let letter = letters.next()?;
        Some((letter, 1 + std::iter::from_fn(|| letters.next_if_eq(&letter)).count()))
    })
}
