//! Finding n-grams in a table, one at a time or many at once.

use std::{
    hint::select_unpredictable,
    ops::{Deref, Range},
};

use bytemuck::Zeroable;
use mynah_vocab::{WordId, prefetch, prefetch_far};

use crate::{
    lanes::first_equal,
    table::{Bucket, DEAD_END, FILTER, NO_SLOT, Name, Slot, Table, Weights, slot_at, slot_of_word},
};

/// The most searches that are made at once, so that a byte can number them.
pub(crate) const GROUP: usize = 256;
/// How many searches ahead buckets are fetched: as many as memory serves at once.
const AHEAD: usize = 48;
/// The buckets that are fetched for a probe: its home, and those that hold most displaced n-grams.
/// They cost little more than one, since much of the wait is for the address of their page.
const NEAR: usize = 3;
/// The buckets after those, which are fetched once an n-gram is known to be displaced.
const FAR: usize = 4;

/// Where to look for an n-gram in a table.
#[derive(Clone, Copy, Default, Zeroable)]
pub(crate) struct Probe {
    /// Past the last bucket if the range is empty.
    home: u32,
    range: u32,
    /// Counted modulo 32.
    filter_bit: u32,
}

impl Probe {
    #[inline(always)]
    fn passes(self, filter: u32) -> bool {
        filter.wrapping_shr(self.filter_bit) & 1 != 0
    }
}

/// One of many searches in a table. Whether it succeeds is hard to guess, so those who read it
/// choose without branching.
#[derive(Clone, Copy, Zeroable)]
#[repr(C, align(32))]
pub(crate) struct Search {
    probe: Probe,
    key: u32,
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

impl<B: Deref<Target = [Bucket]>> Table<B> {
    #[inline(always)]
    fn probe(&self, name: Name) -> Probe {
        let range = self.shape.range(name);
        let (end, start) = (self.starts[range + 1], self.starts[range]);
        let home = start.wrapping_add(name.home(end.wrapping_sub(start) as usize) as u32);
        let home = if start < end { home } else { u32::MAX };
        Probe { home, range: range as u32, filter_bit: name.low }
    }

    /// Starts one of a few searches, which [`find`](Self::find) ends.
    #[inline(always)]
    pub(crate) fn fetch(&self, name: Name) -> Probe {
        let probe = self.probe(name);
        prefetch(&self.buckets, probe.home as usize);
        (1..NEAR).for_each(|step| prefetch_far(&self.buckets, probe.home as usize + step));
        probe
    }

    /// The n-gram that is `first` before the n-gram at `suffix`.
    #[inline(always)]
    pub(crate) fn find(
        &self,
        probe: Probe,
        first: WordId,
        suffix: Slot,
    ) -> Option<(Slot, Weights)> {
        let (key, index) = (self.shape.key(first, suffix), probe.home as usize);
        let bucket = self.buckets.get(index)?;
        match first_equal(bucket, key) {
            lane if lane < self.shape.lanes => {
                Some((slot_at(index, lane), self.weights_in(bucket, lane)))
            }
            _ if probe.passes(bucket[FILTER]) => self.find_displaced(probe, key),
            _ => None,
        }
    }

    /// Prepares the search for the n-gram of this `name`: `first` before the n-gram at `suffix`.
    #[inline(always)]
    pub(crate) fn search(&self, name: Name, first: WordId, suffix: Slot) -> Search {
        Search { probe: self.probe(name), key: self.shape.key(first, suffix), ..Search::zeroed() }
    }

    /// Makes up to [`GROUP`] searches, whose cache misses overlap. Those that must look past their
    /// home are put off, so that they wait together too.
    pub(crate) fn find_all(&self, searches: &mut [Search]) {
        const NO_BUCKET: &Bucket = &[0; 16];
        let (buckets, lanes) = (&*self.buckets, self.shape.lanes);
        let fetch = |search: &Search, steps: Range<usize>| {
            steps.for_each(|step| prefetch_far(buckets, search.probe.home as usize + step));
        };
        searches.iter().take(AHEAD).for_each(|search| fetch(search, 0..NEAR));
        let (mut displaced, mut count) = ([0u8; GROUP], 0);
        for at in 0..searches.len() {
            searches.get(at + AHEAD).into_iter().for_each(|later| fetch(later, 0..NEAR));
            let search = &mut searches[at];
            let bucket = buckets.get(search.probe.home as usize).unwrap_or(NO_BUCKET);
            let lane = first_equal(bucket, search.key);
            let slot = slot_at(search.probe.home as usize, lane);
            search.slot = select_unpredictable(lane < lanes, slot, NO_SLOT);
            search.weights = self.weights_in(bucket, lane);
            displaced[count % GROUP] = at as u8;
            count += usize::from((lane >= lanes) & search.probe.passes(bucket[FILTER]));
        }
        let displaced = displaced[..count].iter().map(|&at| usize::from(at));
        displaced.clone().for_each(|at| fetch(&searches[at], NEAR..NEAR + FAR));
        for at in displaced {
            let search = &mut searches[at];
            if let Some(found) = self.find_displaced(search.probe, search.key) {
                (search.slot, search.weights) = found;
            }
        }
    }

    #[cold]
    fn find_displaced(&self, probe: Probe, key: u32) -> Option<(Slot, Weights)> {
        let (home, range) = (probe.home as usize, probe.range as usize);
        let (start, end) = (self.starts[range] as usize, self.starts[range + 1] as usize);
        for index in (home + 1..end).chain(start..home) {
            let bucket = self.buckets.get(index)?;
            let lane = first_equal(bucket, key);
            if lane < self.shape.lanes {
                return Some((slot_at(index, lane), self.weights_in(bucket, lane)));
            }
            if !probe.passes(bucket[FILTER]) {
                break;
            }
        }
        None
    }
}

/// Sets `found` to the slot and the name of each n-gram of `order` words, or to [`NO_SLOT`].
/// `ngram` gives the words by number, and `visit` gets the number, the length and the weights of
/// each suffix found above the unigram.
pub(crate) fn locate<'a, B: Deref<Target = [Bucket]>>(
    tables: &[Table<B>],
    order: usize,
    ngram: impl Fn(usize) -> &'a [WordId],
    found: &mut [(Slot, Name)],
    mut visit: impl FnMut(usize, usize, Weights),
) {
    let (mut searches, mut waiting) = ([Search::zeroed(); GROUP], [0u8; GROUP]);
    for (found, base) in found.chunks_mut(GROUP).zip((0..).step_by(GROUP)) {
        for (at, (found, waiting)) in found.iter_mut().zip(&mut waiting).enumerate() {
            let last = ngram(base + at)[order - 1];
            (*found, *waiting) = ((slot_of_word(last), Name::EMPTY.after(last)), at as u8);
        }
        let mut open = found.len();
        for (table, place) in tables.iter().zip((0..order - 1).rev()) {
            let searches = &mut searches[..std::mem::take(&mut open)];
            for (search, at) in searches.iter_mut().zip(waiting.map(usize::from)) {
                let ((suffix, name), first) = (&mut found[at], ngram(base + at)[place]);
                *name = name.after(first);
                *search = table.search(*name, first, *suffix);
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
