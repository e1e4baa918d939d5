//! What a call gives back.

use std::ffi::{CString, c_char};

use mend::{Error, ErrorKind};

/// How a call ended. Later versions may add values; all but `SPIRV_MEND_STATUS_OK` are failures.
#[derive(Clone, Copy)]
#[repr(C)]
pub enum SpirvMendStatus {
    /// It worked. There may be warnings.
    Ok = 0,
    /// The words are not a whole SPIR-V module.
    Malformed = 1,
    /// The module holds something that cannot be lowered.
    Unsupported = 2,
    /// The module has a fault that remains.
    Invalid = 3,
    /// A rewrite made a valid module invalid.
    Rewrite = 4,
    /// An argument or an option makes no sense.
    Usage = 5,
    /// spirv-val is missing, or did not work.
    Tool = 6,
    /// spirv-mend has a bug. Please report it.
    Internal = 7,
}

impl SpirvMendStatus {
    pub(crate) fn of(error: &Error) -> Self {
        match error.kind() {
            ErrorKind::Malformed => Self::Malformed,
            ErrorKind::Unsupported => Self::Unsupported,
            ErrorKind::Invalid => Self::Invalid,
            ErrorKind::Rewrite => Self::Rewrite,
            ErrorKind::Usage => Self::Usage,
            ErrorKind::Tool => Self::Tool,
            _ => Self::Internal,
        }
    }
}

/// The outcome of one call. It owns all that its functions return.
pub struct SpirvMendResult {
    status: SpirvMendStatus,
    words: Vec<u32>,
    text: CString,
    json: CString,
}

impl SpirvMendResult {
    pub(crate) fn new(status: SpirvMendStatus, text: String, json: String) -> Self {
        // The library escapes every control character, so neither holds a zero byte.
        let [text, json] = [text, json].map(|it| CString::new(it).unwrap_or_default());
        Self { status, words: Vec::new(), text, json }
    }

    pub(crate) fn with_words(self, words: Vec<u32>) -> Self {
        Self { words, ..self }
    }

    pub(crate) fn failed(error: &Error, json: String) -> Self {
        Self::new(SpirvMendStatus::of(error), format!("{error:#}"), json)
    }

    pub(crate) fn panicked(cause: &str, report: fn(&Error) -> String) -> Self {
        let error = Error::usage(format!("spirv-mend has a bug, please report it: {cause}"));
        Self { status: SpirvMendStatus::Internal, ..Self::failed(&error, report(&error)) }
    }
}

/// How the call ended.
#[unsafe(no_mangle)]
pub extern "C" fn spirv_mend_result_status(result: Option<&SpirvMendResult>) -> SpirvMendStatus {
    result.map_or(SpirvMendStatus::Usage, |result| result.status)
}

/// The mended module, in the byte order of the input. Null unless `spirv_mend_fix` succeeded.
#[unsafe(no_mangle)]
pub extern "C" fn spirv_mend_result_words(result: Option<&SpirvMendResult>) -> *const u32 {
    result.filter(|it| !it.words.is_empty()).map_or(std::ptr::null(), |it| it.words.as_ptr())
}

/// The number of those words.
#[unsafe(no_mangle)]
pub extern "C" fn spirv_mend_result_word_count(result: Option<&SpirvMendResult>) -> usize {
    result.map_or(0, |result| result.words.len())
}

/// The errors and warnings for a reader, and what `spirv_mend_fix` did. It is never null, has no
/// newline at its end, and is safe to show in a terminal.
#[unsafe(no_mangle)]
pub extern "C" fn spirv_mend_result_text(result: Option<&SpirvMendResult>) -> *const c_char {
    result.map_or(c"", |result| &result.text).as_ptr()
}

/// The same as the command line's JSON report, in schema 1. It is never null.
#[unsafe(no_mangle)]
pub extern "C" fn spirv_mend_result_json(result: Option<&SpirvMendResult>) -> *const c_char {
    result.map_or(c"", |result| &result.json).as_ptr()
}

/// Releases a result, with its words and its strings.
#[unsafe(no_mangle)]
pub extern "C" fn spirv_mend_result_free(result: Option<Box<SpirvMendResult>>) {
    drop(result);
}
