//! Type legalization: replaces each value of an illegal type with values of other types, its parts.
//!
//! `driver.rs` holds the algorithm, and a scheme describes one kind of type. The schemes run in the
//! order aggregates, vectors, long integers, floats, pointers, odd widths. Each may create values
//! that a later one replaces.

pub(crate) mod aggregates;
mod bits;
mod driver;
pub(crate) mod floats;
pub(crate) mod limbs;
pub(crate) mod pointers;
mod reductions;
pub(crate) mod vectors;
pub(crate) mod widths;
