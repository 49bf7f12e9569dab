//! Finding n-grams in a table of the exact layout, one at a time or many at once.

use std::{hint::select_unpredictable, ops::Deref};

use mynah_vocab::{WordId, prefetch, prefetch_far};

use crate::{
    lanes::first_equal,
    lookup::{GROUP, Lookup, Probe, Search},
    table::{Bucket, FILTER, NO_SLOT, Name, Slot, Table, Weights, slot_at},
};

/// How many searches ahead buckets are fetched: as many as memory serves at once.
const AHEAD: usize = 48;
/// The buckets after its home that are fetched once an n-gram is known to be displaced.
const FAR: usize = 3;

impl Probe {
    #[inline(always)]
    fn passes(self, filter: u32) -> bool {
        filter.wrapping_shr(self.check) & 1 != 0
    }
}

impl<B: Deref<Target = [Bucket]>> Lookup for Table<B> {
    #[inline(always)]
    fn name_of(word: WordId) -> Name {
        Name::EMPTY.after(word)
    }

    /// The home is past the last bucket if the range is empty.
    #[inline(always)]
    fn probe(&self, name: &mut Name, first: WordId) -> Probe {
        *name = name.after(first);
        let range = self.shape.range(*name);
        let (end, start) = (self.starts[range + 1], self.starts[range]);
        let home = start.wrapping_add(name.home(end.wrapping_sub(start) as usize) as u32);
        let home = if start < end { home } else { u32::MAX };
        Probe { home, range: range as u32, check: name.low }
    }

    #[inline(always)]
    fn key(&self, _: Probe, first: WordId, suffix: Slot) -> u32 {
        self.shape.key(first, suffix)
    }

    #[inline(always)]
    fn fetch(&self, probe: Probe) {
        prefetch(&self.buckets, probe.home as usize);
        // Most displaced n-grams are here, and a lone query has no time to ask again.
        prefetch_far(&self.buckets, probe.home as usize + 1);
    }

    #[inline(always)]
    fn find(&self, probe: Probe, key: u32) -> Option<(Slot, Weights)> {
        let index = probe.home as usize;
        let bucket = self.buckets.get(index)?;
        match first_equal(bucket, key) {
            lane if lane < self.shape.lanes => {
                Some((slot_at(index, lane), self.weights_in(bucket, lane)))
            }
            _ if probe.passes(bucket[FILTER]) => self.find_displaced(probe, key),
            _ => None,
        }
    }

    /// Those that must look past their home are put off, so that they wait together too.
    fn find_all(&self, searches: &mut [Search]) {
        const NO_BUCKET: &Bucket = &[0; 16];
        let (buckets, lanes) = (&*self.buckets, self.shape.lanes);
        let fetch =
            |search: &Search, step| prefetch_far(buckets, search.probe.home as usize + step);
        searches.iter().take(AHEAD).for_each(|search| fetch(search, 0));
        let (mut displaced, mut count) = ([0u8; GROUP], 0);
        for at in 0..searches.len() {
            searches.get(at + AHEAD).into_iter().for_each(|later| fetch(later, 0));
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
        displaced.clone().for_each(|at| (1..=FAR).for_each(|step| fetch(&searches[at], step)));
        for at in displaced {
            let search = &mut searches[at];
            if let Some(found) = self.find_displaced(search.probe, search.key) {
                (search.slot, search.weights) = found;
            }
        }
    }
}

impl<B: Deref<Target = [Bucket]>> Table<B> {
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
