//! Definitions shared by the lowerings for physical and for logical pointers.

use crate::builder::{Access, Value};

/// Up to this many pieces of one size need no loop.
pub(super) const STRAIGHT_LINE: u128 = 4;

/// A block of memory, and the attributes of accesses to it.
#[derive(Clone, Copy)]
pub(crate) struct Region {
    pub(crate) start: Value,
    pub(crate) access: Access,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Direction {
    Up,
    Down,
}
