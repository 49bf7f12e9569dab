//! Rows of different lengths in one allocation.

use std::ops::{Index, Range};

/// A list of lists, stored flat: the sentences of a corpus, or their links.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rows<T> {
    items: Vec<T>,
    /// Starts with 0, and has one more entry than there are rows.
    bounds: Vec<usize>,
}

impl<T> Default for Rows<T> {
    fn default() -> Self {
        Self { items: Vec::new(), bounds: vec![0] }
    }
}

impl<T> Rows<T> {
    /// No rows.
    pub fn new() -> Self {
        Self::default()
    }

    /// The number of rows.
    #[inline]
    pub fn len(&self) -> usize {
        self.bounds.len() - 1
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Adds a row.
    #[inline]
    pub fn push(&mut self, row: impl IntoIterator<Item = T>) {
        self.items.extend(row);
        self.bounds.push(self.items.len());
    }

    /// The bytes that the rows take.
    pub fn bytes(&self) -> usize {
        size_of_val(&self.items[..]) + size_of_val(&self.bounds[..])
    }

    /// Adds all of `other`'s rows.
    pub fn append(&mut self, mut other: Self) {
        let offset = self.items.len();
        self.items.append(&mut other.items);
        self.bounds.extend(other.bounds[1..].iter().map(|end| end + offset));
    }

    /// Removes every row and keeps the memory.
    pub fn clear(&mut self) {
        self.items.clear();
        self.bounds.truncate(1);
    }

    /// Where a row lies within [`items`](Self::items).
    #[inline]
    pub fn range(&self, row: usize) -> Range<usize> {
        self.bounds[row]..self.bounds[row + 1]
    }

    /// All rows, end to end.
    #[inline]
    pub fn items(&self) -> &[T] {
        &self.items
    }

    /// All rows, end to end, for changing in place.
    pub fn items_mut(&mut self) -> &mut [T] {
        &mut self.items
    }

    /// The rows in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[T]> + DoubleEndedIterator + Clone {
        self.bounds.windows(2).map(|bounds| &self.items[bounds[0]..bounds[1]])
    }
}

impl<T> Index<usize> for Rows<T> {
    type Output = [T];

    #[inline]
    fn index(&self, row: usize) -> &[T] {
        &self.items[self.range(row)]
    }
}

impl<T, R: IntoIterator<Item = T>> FromIterator<R> for Rows<T> {
    fn from_iter<I: IntoIterator<Item = R>>(rows: I) -> Self {
        let mut all = Self::new();
        rows.into_iter().for_each(|row| all.push(row));
        all
    }
}
