//! What is known about a generic pointer: a set that only grows during inference.

use std::ops::BitOr;

use spirv::StorageClass::{self, CrossWorkgroup, Function, Workgroup};

use crate::module::Type;

/// The storage classes that a pointer may point into, and how it is held.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, Debug)]
pub(super) struct Classes(u8);

impl Classes {
    pub(super) const GLOBAL: Self = Self(1);
    pub(super) const LOCAL: Self = Self(2);
    pub(super) const PRIVATE: Self = Self(4);
    /// It may come from a carrier, as a null constant or a pointer in memory does.
    pub(super) const CARRIED: Self = Self(8);
    /// It may have been cast from the null pointer of its class.
    pub(super) const NULLABLE: Self = Self(16);

    /// Global memory comes last: it has no tag to test for.
    const NAMED: [(Self, StorageClass); 3] =
        [(Self::PRIVATE, Function), (Self::LOCAL, Workgroup), (Self::GLOBAL, CrossWorkgroup)];

    /// The class of a pointer type that can be cast to a generic one.
    pub(super) fn of(pointer: Type) -> Option<Self> {
        Self::NAMED.iter().find(|it| pointer.points_into(it.1)).map(|it| it.0)
    }

    pub(super) fn has(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub(super) fn may_be_tagged(self) -> bool {
        self.has(Self::LOCAL | Self::PRIVATE)
    }

    pub(super) fn named(self) -> Vec<StorageClass> {
        Self::NAMED.iter().filter(|it| self.has(it.0)).map(|it| it.1).collect()
    }

    /// The class of the pointer type that holds this value, unless a carrier does.
    pub(super) fn exact(self) -> Option<StorageClass> {
        match Self(self.0 & !Self::NULLABLE.0) {
            Self::LOCAL => Some(Workgroup),
            Self::PRIVATE => Some(Function),
            _ => None,
        }
    }

    /// Only what makes a difference to the accesses of a function that gets this argument.
    pub(super) fn as_argument(self) -> Self {
        match self.exact() {
            Some(_) => self | Self::NULLABLE,
            None if self.may_be_tagged() => self | Self::NULLABLE | Self::CARRIED,
            None => Self::GLOBAL,
        }
    }
}

impl BitOr for Classes {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}
