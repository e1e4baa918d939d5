//! Turns a lack of memory into an error message. Rust's own answer is SIGABRT.

#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};

/// The system's allocator, which ends the process with status 2 when it has no memory left.
pub struct Allocator;

fn or_abandon(block: *mut u8, size: usize) -> *mut u8 {
    if block.is_null() {
        super::give_up(format_args!("there is not enough memory: cannot allocate {size} bytes"), 2);
    }
    block
}

// SAFETY: each method passes its arguments to the system's allocator, and none unwinds.
unsafe impl GlobalAlloc for Allocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller promises the same.
        or_abandon(unsafe { System.alloc(layout) }, layout.size())
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller promises the same.
        or_abandon(unsafe { System.alloc_zeroed(layout) }, layout.size())
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller promises the same.
        or_abandon(unsafe { System.realloc(block, layout, size) }, size)
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller promises the same.
        unsafe { System.dealloc(block, layout) }
    }
}
