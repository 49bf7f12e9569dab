//! What queries need of the n-grams of one order, whatever their layout.

use std::hint::select_unpredictable;

use bytemuck::Zeroable;
use mynah_vocab::WordId;

use crate::table::{DEAD_END, NO_SLOT, Name, Slot, Weights, slot_of_word};

/// The most searches that are made at once, so that a byte can number them.
pub(crate) const GROUP: usize = 256;

/// An n-gram is a first word before a suffix. The words alone say where it lies, and the slot of
/// the suffix completes its key.
pub(crate) trait Lookup {
    fn name_of(word: WordId) -> Name;

    /// Turns the `name` of a suffix into that of `first` before it, and says where that lies.
    fn probe(&self, name: &mut Name, first: WordId) -> Probe;

    fn key(&self, probe: Probe, first: WordId, suffix: Slot) -> u32;

    /// Asks for the memory that [`find`](Self::find) will read.
    fn fetch(&self, probe: Probe);

    fn find(&self, probe: Probe, key: u32) -> Option<(Slot, Weights)>;

    /// Makes up to [`GROUP`] searches, whose cache misses overlap.
    fn find_all(&self, searches: &mut [Search]);

    /// Prepares one of those.
    #[inline(always)]
    fn search(&self, name: &mut Name, first: WordId, suffix: Slot) -> Search {
        let probe = self.probe(name, first);
        Search { probe, key: self.key(probe, first, suffix), ..Search::zeroed() }
    }
}

/// Where to look for an n-gram in a table.
#[derive(Clone, Copy, Default, Zeroable)]
pub(crate) struct Probe {
    /// Its bucket.
    pub(crate) home: u32,
    pub(crate) range: u32,
    /// More bits of its hash.
    pub(crate) check: u32,
}

/// One of many searches in a table. Whether it succeeds is hard to guess, so those who read it
/// choose without branching.
#[derive(Clone, Copy, Zeroable)]
#[repr(C, align(32))]
pub(crate) struct Search {
    pub(crate) probe: Probe,
    pub(crate) key: u32,
    /// Afterwards, the n-gram's slot or [`NO_SLOT`].
    pub(crate) slot: Slot,
    /// Without a slot, they mean nothing.
    pub(crate) weights: Weights,
}

impl Search {
    #[inline(always)]
    pub(crate) fn is_found(&self) -> bool {
        self.slot != NO_SLOT
    }

    /// As integers, since a choice between floats becomes a branch.
    #[inline(always)]
    pub(crate) fn choose(&self, if_found: f32, otherwise: f32) -> f32 {
        let bits = select_unpredictable(self.is_found(), if_found.to_bits(), otherwise.to_bits());
        f32::from_bits(bits)
    }

    /// [`DEAD_END`] if nothing was found.
    #[inline(always)]
    pub(crate) fn backoff(&self) -> f32 {
        self.choose(self.weights.backoff, DEAD_END)
    }
}

/// Sets `found` to the slot and the name of each n-gram of `order` words, or to [`NO_SLOT`].
/// `ngram` gives the words by number, and `visit` gets the number, the length and the weights of
/// each suffix found above the unigram.
pub(crate) fn locate<'a, T: Lookup>(
    tables: &[T],
    order: usize,
    ngram: impl Fn(usize) -> &'a [WordId],
    found: &mut [(Slot, Name)],
    mut visit: impl FnMut(usize, usize, Weights),
) {
    let (mut searches, mut waiting) = ([Search::zeroed(); GROUP], [0u8; GROUP]);
    for (found, base) in found.chunks_mut(GROUP).zip((0..).step_by(GROUP)) {
        for (at, (found, waiting)) in found.iter_mut().zip(&mut waiting).enumerate() {
            let last = ngram(base + at)[order - 1];
            (*found, *waiting) = ((slot_of_word(last), T::name_of(last)), at as u8);
        }
        let mut open = found.len();
        for (table, place) in tables.iter().zip((0..order - 1).rev()) {
            let searches = &mut searches[..std::mem::take(&mut open)];
            for (search, at) in searches.iter_mut().zip(waiting.map(usize::from)) {
                let ((suffix, name), first) = (&mut found[at], ngram(base + at)[place]);
                *search = table.search(name, first, *suffix);
            }
            table.find_all(searches);
            for (index, search) in searches.iter().enumerate() {
                let at = usize::from(waiting[index]);
                found[at].0 = search.slot;
                if search.is_found() {
                    visit(base + at, order - place, search.weights);
                    waiting[open] = at as u8;
                    open += 1;
                }
            }
        }
    }
}
