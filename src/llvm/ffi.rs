//! Strings and lists, as LLVM's C API passes them.

use std::ffi::{CStr, CString, c_uint};

use super::functions::{Ref, Text};

pub(super) fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "")).unwrap_or_default()
}

pub(super) fn terminated(text: Text) -> String {
    // SAFETY: LLVM gave this pointer as a C string, and has not freed it.
    let text = (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) });
    text.unwrap_or_default().to_string_lossy().into()
}

pub(super) fn sized(text: Text, length: usize) -> Option<Vec<u8>> {
    // SAFETY: LLVM gave this pointer together with this length, and has not freed it.
    (!text.is_null()).then(|| unsafe { std::slice::from_raw_parts(text.cast(), length) }.to_vec())
}

/// The string from a function that stores its length through a pointer.
pub(super) fn counted(get: impl FnOnce(*mut c_uint) -> Text) -> Option<String> {
    let mut length = 0;
    let text = get(&raw mut length);
    sized(text, length as usize).map(|bytes| String::from_utf8_lossy(&bytes).into())
}

/// A list that LLVM hands out one element at a time.
pub(super) fn chain(first: Ref, next: impl Fn(Ref) -> Ref) -> impl Iterator<Item = Ref> {
    let non_null = |element: Ref| (!element.is_null()).then_some(element);
    std::iter::successors(non_null(first), move |&element| non_null(next(element)))
}
