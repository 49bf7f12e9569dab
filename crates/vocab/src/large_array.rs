//! Arrays on huge pages.

use std::{
    alloc::{Layout, handle_alloc_error},
    marker::PhantomData,
    ops::{Deref, DerefMut},
    sync::Arc,
};

use bytemuck::Pod;
use memmap2::MmapMut;

use crate::Shared;

const HUGE_PAGE: usize = 2 << 20;

/// A zeroed array on huge pages, where the system has them. Beside a `Vec` of many megabytes it
/// has far fewer page faults and TLB misses, and it returns its memory as soon as it is dropped.
/// Pages that are never touched cost nothing.
#[derive(Debug)]
pub struct LargeArray<T> {
    map: MmapMut,
    bytes: usize,
    item: PhantomData<T>,
}

impl<T: Pod> LargeArray<T> {
    /// `len` zeroed items. Like a `Vec`, it aborts if there is no memory.
    pub fn zeroed(len: usize) -> Self {
        let layout = Layout::array::<T>(len).expect("the array fits the address space");
        let bytes = layout.size();
        // The kernel aligns a mapping to huge pages only if its size is a multiple of one.
        let mapped = if bytes < HUGE_PAGE { bytes } else { bytes.next_multiple_of(HUGE_PAGE) };
        let map = MmapMut::map_anon(mapped).unwrap_or_else(|_| handle_alloc_error(layout));
        // Only a hint: small pages work too.
        #[cfg(target_os = "linux")]
        let _ = map.advise(memmap2::Advice::HugePage);
        Self { map, bytes, item: PhantomData }
    }

    /// Freezes the first `len` items without copying them.
    ///
    /// # Panics
    /// If it has fewer.
    pub fn into_shared(self, len: usize) -> Shared<T> {
        let bytes = size_of_val(&self[..len]);
        Shared::from_bytes(Arc::new(self.map), 0..bytes).expect("a mapping is aligned to a page")
    }
}

impl<T: Pod> Deref for LargeArray<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        bytemuck::cast_slice(&self.map[..self.bytes])
    }
}

impl<T: Pod> DerefMut for LargeArray<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        bytemuck::cast_slice_mut(&mut self.map[..self.bytes])
    }
}
