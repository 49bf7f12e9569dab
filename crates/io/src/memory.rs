//! Large arrays, prefetching, and sizes as people write them.

use std::{
    alloc::{Layout, handle_alloc_error},
    marker::PhantomData,
    ops::{Deref, DerefMut},
    sync::Arc,
};

use bytemuck::Pod;
use memmap2::MmapMut;
use mynah_vocab::Shared;

pub(crate) const HUGE_PAGE: usize = 2 << 20;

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

/// Asks for `items[index]` to be brought into the cache. Any index is harmless.
#[inline(always)]
pub fn prefetch<T>(items: &[T], index: usize) {
    let address = items.as_ptr().wrapping_add(index);
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch never faults or changes memory, whatever the address, and SSE is part of
    // every x86-64 processor.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast());
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: a prefetch never faults or changes memory, whatever the address.
    unsafe {
        std::arch::asm!("prfm pldl1keep, [{}]", in(reg) address, options(nostack, readonly, preserves_flags));
    }
    let _ = address;
}

/// As [`prefetch`], into the second-level cache, which can wait for many more lines at once. Use
/// it to ask for dozens that lie all over a large array.
#[inline(always)]
pub fn prefetch_far<T>(items: &[T], index: usize) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: as in `prefetch`.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T1>(items.as_ptr().wrapping_add(index).cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    prefetch(items, index);
}

/// Reads a number of bytes such as `4096`, `512M` or `1.5G`. The units are powers of 1024.
pub fn parse_size(text: &str) -> Result<usize, String> {
    let digits = text.trim_end_matches(char::is_alphabetic);
    let unit = text[digits.len()..].to_ascii_lowercase();
    let unit = unit.strip_suffix("ib").or(unit.strip_suffix('b')).unwrap_or(&unit);
    let power = ["", "k", "m", "g", "t"].iter().position(|&known| known == unit);
    match (digits.trim().parse::<f64>(), power) {
        (Ok(number), Some(power)) if number > 0.0 => {
            Ok((number * 1024f64.powi(power as i32)) as usize)
        }
        _ => Err(format!("`{text}` is not a size; write one like 512M or 8G")),
    }
}
