//! Strings and lists, as LLVM's C API passes them.

use std::ffi::{CStr, CString, c_uint};

use super::functions::{Ref, Text};

pub(super) fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "")).unwrap_or_default()
}

/// Copies a C string. Null gives an empty one.
///
/// # Safety
///
/// `text` is null, or points to a live string that ends with a NUL.
pub(super) unsafe fn terminated(text: Text) -> String {
    // SAFETY: the caller promises this for a pointer that is not null.
    let text = (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) });
    text.unwrap_or_default().to_string_lossy().into()
}

/// Copies `length` bytes. Null gives `None`.
///
/// # Safety
///
/// `text` is null, or points to that many live bytes.
pub(super) unsafe fn sized(text: Text, length: usize) -> Option<Vec<u8>> {
    // SAFETY: the caller promises this for a pointer that is not null.
    (!text.is_null()).then(|| unsafe { std::slice::from_raw_parts(text.cast(), length) }.to_vec())
}

/// Copies the string from a function that stores its length through a pointer.
///
/// # Safety
///
/// `get` returns null, or a pointer to as many live bytes as it stores for the length.
pub(super) unsafe fn counted(get: impl FnOnce(*mut c_uint) -> Text) -> Option<String> {
    let mut length = 0;
    let text = get(&raw mut length);
    // SAFETY: the caller promises this.
    unsafe { sized(text, length as usize) }.map(|bytes| String::from_utf8_lossy(&bytes).into())
}

/// A list that LLVM hands out one element at a time.
pub(super) fn chain(first: Ref, next: impl Fn(Ref) -> Ref) -> impl Iterator<Item = Ref> {
    let non_null = |element: Ref| (!element.is_null()).then_some(element);
    std::iter::successors(non_null(first), move |&element| non_null(next(element)))
}
