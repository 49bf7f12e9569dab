//! Holds no code: it makes `cargo test` run the programs in the manual.

#[cfg(doctest)]
#[doc = include_str!("crates.md")]
struct UsingTheCrates;

#[cfg(doctest)]
#[doc = include_str!("recipes.md")]
struct Recipes;

#[cfg(doctest)]
#[doc = include_str!("normalize.md")]
struct Normalising;
