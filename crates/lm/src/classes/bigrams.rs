//! The neighbours of each word.

use mynah_vocab::{Corpus, Rows, WordId};

/// Stands for both ends of a sentence.
pub(super) const BOUNDARY: WordId = WordId::START;

/// For each word, the different words on one side of it, with their counts.
pub(super) type Neighbours = Rows<(WordId, u32)>;

/// The words before and after each word. Text past two billion tokens is not read, so that every
/// sum of counts fits 31 bits.
pub(super) fn neighbours(corpus: &Corpus) -> [Neighbours; 2] {
    let mut tokens = vec![BOUNDARY];
    for sentence in corpus.sentences().iter().filter(|sentence| !sentence.is_empty()) {
        tokens.extend(sentence.iter().filter(|&&word| word != BOUNDARY && word != WordId::END));
        tokens.push(BOUNDARY);
    }
    tokens.truncate(i32::MAX as usize);
    let (words, earlier, later) =
        (corpus.vocabulary().len(), &tokens[..tokens.len() - 1], &tokens[1..]);
    rayon::join(|| group(words, later, earlier), || group(words, earlier, later)).into()
}

/// For each word, the items of `others` at the places where `keys` has it.
fn group(words: usize, keys: &[WordId], others: &[WordId]) -> Neighbours {
    let mut ends = vec![0; words + 1];
    keys.iter().for_each(|key| ends[key.index() + 1] += 1);
    (0..words).for_each(|word| ends[word + 1] += ends[word]);
    let mut sorted = vec![BOUNDARY; keys.len()];
    for (key, &other) in keys.iter().zip(others) {
        sorted[ends[key.index()]] = other;
        ends[key.index()] += 1;
    }
    let (mut rows, mut counts, mut start) = (Rows::new(), vec![0; words], 0);
    for &end in &ends[..words] {
        let row = &sorted[std::mem::replace(&mut start, end)..end];
        row.iter().for_each(|other| counts[other.index()] += 1);
        let counted = row.iter().map(|&other| (other, std::mem::take(&mut counts[other.index()])));
        rows.push(counted.filter(|&(_, count)| count > 0));
    }
    rows
}
