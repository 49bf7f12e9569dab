//! One array type over owned and mapped memory.

use std::{fmt, ops::Deref, ops::Range, ptr::NonNull, sync::Arc};

use bytemuck::Pod;

/// An immutable array that is cheap to clone, whether it lives in a `Vec` or in a mapped file.
#[derive(Clone)]
pub struct Shared<T> {
    items: NonNull<[T]>,
    _owner: Arc<dyn Send + Sync>,
}

// SAFETY: the items are only ever read, and their owner is `Send + Sync`.
unsafe impl<T: Sync> Send for Shared<T> {}
// SAFETY: as for `Send`.
unsafe impl<T: Sync> Sync for Shared<T> {}

impl<T: Pod> Shared<T> {
    /// Views `range` of the owner's bytes as items, or gives `None` if the range is out of
    /// bounds, misaligned or not a whole number of items.
    pub fn from_bytes<O>(owner: Arc<O>, range: Range<usize>) -> Option<Self>
    where
        O: AsRef<[u8]> + Send + Sync + 'static,
    {
        let items = NonNull::from(bytemuck::try_cast_slice((*owner).as_ref().get(range)?).ok()?);
        Some(Self { items, _owner: owner })
    }
}

impl<T: Send + Sync + 'static> From<Vec<T>> for Shared<T> {
    fn from(items: Vec<T>) -> Self {
        let owner = Arc::new(items);
        Self { items: NonNull::from(owner.as_slice()), _owner: owner }
    }
}

impl<T: Send + Sync + 'static> Default for Shared<T> {
    fn default() -> Self {
        Vec::new().into()
    }
}

impl<T> Deref for Shared<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        // SAFETY: the items were borrowed from the owner, which `self` keeps alive and in place,
        // and which nobody can borrow mutably while this `Arc` exists.
        unsafe { self.items.as_ref() }
    }
}

impl<T> fmt::Debug for Shared<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Shared({} items)", self.len())
    }
}
