//! Holds each value of some types as values of others, its parts.
//!
//! There is a scheme for aggregates, for vectors, for pointers and for widths. They run in that
//! order, and each may write what a later one takes apart.

pub(crate) mod aggregates;
mod bits;
mod driver;
pub(crate) mod pointers;
mod reductions;
pub(crate) mod vectors;
pub(crate) mod widths;
pub(crate) mod words;
