//! The modules in the files and folders that a command is given.

mod input;
mod inventory;

pub(crate) use input::Input;
pub(crate) use inventory::{Found, Inventory};
