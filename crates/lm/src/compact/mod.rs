//! The compact layout: quantised weights in full buckets, with keys of about 16 bits.
//!
//! As in the exact layout, the words alone say in which bucket an n-gram lies, so that all orders
//! are fetched at once. Its first word and the bucket of its suffix are one number, which is
//! permuted and divided: the quotient is its own bucket, and only the remainder is stored, with the
//! suffix's lane (quotienting; Cleary, 1984). So a look-up is exact, and the words can be recovered.
//!
//! Words are in *bands* by the length of their id, and each band has its own buckets. The few
//! frequent words, which start most n-grams, thus leave short remainders.

#[cfg(feature = "write")]
mod build;
#[cfg(feature = "write")]
mod quantize;
mod table;

pub(crate) use table::CompactTable;
