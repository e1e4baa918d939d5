//! Lowers the control flow and the stack of C and C++ to what SPIR-V has: direct calls without a
//! cycle, fixed parameters, and variables of a constant size.

mod addresses;
pub(super) mod allocas;
mod frames;
pub(super) mod function_pointers;
pub(super) mod labels;
pub(super) mod recursion;
mod spills;
mod stack;
mod steps;
mod traps;
pub(super) mod variadics;
