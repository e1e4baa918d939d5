//! The C interface. It turns pointers into Rust values and back, and the library does the rest.

mod result;

use std::ffi::{CStr, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};

use mend::{Error, Settings, json};

use result::{SpirvMendResult, SpirvMendStatus};

/// The options and your own rules. They have the names and the defaults of the command line's.
#[derive(Clone)]
pub struct SpirvMendOptions(Result<Settings, Error>);

/// The version of the library, such as `0.1.0`.
#[unsafe(no_mangle)]
pub extern "C" fn spirv_mend_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// The default options. Release them with `spirv_mend_options_free`.
#[unsafe(no_mangle)]
pub extern "C" fn spirv_mend_options_new() -> Box<SpirvMendOptions> {
    Box::new(SpirvMendOptions(Ok(Settings::default())))
}

/// Does what `--NAME VALUE` does on the command line. Call it once for each value of a list.
///
/// | Name | Value |
/// |---|---|
/// | `erase`, `keep`, `trap-on` | The name of an intrinsic or an import |
/// | `fold`, `rename` | `NAME=CONSTANT`, `OLD=NEW` |
/// | `expand` | `copy-memory-sized`, `extended-arithmetic` or `integer-widths` |
/// | `strip` | `hints`, `nonsemantic` or `debug` |
/// | `math`, `trap` | `opencl` or `hipstdpar`; `report`, `stop` or `unreachable` |
/// | `no-repair` | The name of a repair, or `all` |
/// | `max-version`, `lower-version` | `1.0` to `1.6` |
/// | `forbid` | A capability or an extension |
/// | `validate` | `strict`, `new`, or `off`, with which no process is started |
/// | `spirv-val`, `target-env`, `spirv-val-timeout` | A program, an environment, seconds |
///
/// After a failure, every call with these options fails, and its result tells the reason.
///
/// # Safety
///
/// `name` and `value` must end in a zero byte.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spirv_mend_options_set(
    options: Option<&mut SpirvMendOptions>,
    name: *const c_char,
    value: *const c_char,
) -> SpirvMendStatus {
    let Some(SpirvMendOptions(state)) = options else { return SpirvMendStatus::Usage };
    guarded(|| {
        let set = |settings: &mut Settings| {
            // SAFETY: The caller promises that both are strings.
            let (name, value) = unsafe { (string(name)?, string(value)?) };
            settings.set(name, value)
        };
        if let Some(error) = state.as_mut().ok().and_then(|settings| set(settings).err()) {
            *state = Err(error);
        }
        state.as_ref().map_or_else(SpirvMendStatus::of, |_| SpirvMendStatus::Ok)
    })
    .unwrap_or(SpirvMendStatus::Internal)
}

/// Releases options. Results that were made with them stay valid.
#[unsafe(no_mangle)]
pub extern "C" fn spirv_mend_options_free(options: Option<Box<SpirvMendOptions>>) {
    drop(options);
}

/// Lowers the markers of a module and mends its defects, as `spirv-mend fix` does.
///
/// Null `options` are the defaults, with which spirv-val judges the result if it can be found. The
/// result is never null. Release it with `spirv_mend_result_free`.
///
/// # Safety
///
/// `words` must point to `word_count` words, which may be in either byte order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spirv_mend_fix(
    words: *const u32,
    word_count: usize,
    options: Option<&SpirvMendOptions>,
) -> Box<SpirvMendResult> {
    // SAFETY: The caller promises the same.
    let words = unsafe { slice(words, word_count) };
    let fix = || match words.and_then(|words| mend::fix(words, &settings(options)?.for_fix()?)) {
        Ok((words, report)) => {
            let (text, json) = (format!("{report:#}"), json::of_fix(Ok(&report)));
            SpirvMendResult::new(SpirvMendStatus::Ok, text, json).with_words(words)
        }
        Err(error) => SpirvMendResult::failed(&error, json::of_fix(Err(&error))),
    };
    Box::new(guarded(fix).unwrap_or_else(|cause| {
        SpirvMendResult::panicked(&cause, |error| json::of_fix(Err(error)))
    }))
}

/// Finds every fault of a module, as `spirv-mend check` does. If one is an error, the status is
/// `SPIRV_MEND_STATUS_INVALID`.
///
/// It needs spirv-val, unless the option `validate` is `off`. The rest is as for `spirv_mend_fix`.
///
/// # Safety
///
/// `words` must point to `word_count` words, which may be in either byte order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spirv_mend_check(
    words: *const u32,
    word_count: usize,
    options: Option<&SpirvMendOptions>,
) -> Box<SpirvMendResult> {
    // SAFETY: The caller promises the same.
    let words = unsafe { slice(words, word_count) };
    let check =
        || match words.and_then(|words| mend::check(words, &settings(options)?.for_check()?)) {
            Ok(checked) => {
                let status =
                    if checked.is_ok() { SpirvMendStatus::Ok } else { SpirvMendStatus::Invalid };
                SpirvMendResult::new(status, format!("{checked:#}"), json::of_check(Ok(&checked)))
            }
            Err(error) => SpirvMendResult::failed(&error, json::of_check(Err(&error))),
        };
    Box::new(guarded(check).unwrap_or_else(|cause| {
        SpirvMendResult::panicked(&cause, |error| json::of_check(Err(error)))
    }))
}

fn settings(options: Option<&SpirvMendOptions>) -> Result<Settings, Error> {
    options.map_or(Ok(Settings::default()), |options| options.0.clone())
}

/// Keeps a panic from reaching C, and gives its message.
fn guarded<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|payload| match payload.downcast::<String>() {
        Ok(message) => *message,
        Err(payload) => payload.downcast::<&str>().map_or(String::new(), |it| (*it).into()),
    })
}

/// # Safety
///
/// `text` is null, or a string that outlives the result.
unsafe fn string<'a>(text: *const c_char) -> Result<&'a str, Error> {
    // SAFETY: It is not null, and the caller promises the rest.
    let text = (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) }.to_str());
    text.and_then(Result::ok).ok_or_else(|| Error::usage("a name or a value is null, or not UTF-8"))
}

/// # Safety
///
/// If `words` can be a pointer to `count` words, it is one, and they outlive the result.
unsafe fn slice<'a>(words: *const u32, count: usize) -> Result<&'a [u32], Error> {
    if words.is_null() || !words.is_aligned() || count > isize::MAX as usize / 4 {
        return Err(Error::usage("the words are null, misaligned, or more than memory holds"));
    }
    // SAFETY: The conditions that can be tested hold, and the caller promises the rest.
    Ok(unsafe { std::slice::from_raw_parts(words, count) })
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;

    #[test]
    fn a_panic_becomes_a_message() {
        assert_eq!(guarded::<()>(|| panic!("plain")), Err("plain".into()));
        assert_eq!(guarded::<()>(|| panic!("{}", String::from("made"))), Err("made".into()));
    }

    #[test]
    fn the_header_is_what_cbindgen_writes() {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR"));
        let config = cbindgen::Config::from_file(folder.join("cbindgen.toml")).unwrap();
        let builder =
            cbindgen::Builder::new().with_config(config).with_src(folder.join("src/lib.rs"));
        let (mut header, path) = (Vec::new(), folder.join("include/spirv_mend.h"));
        builder.generate().unwrap().write(&mut header);
        if std::env::var_os("BLESS").is_some() {
            std::fs::write(&path, &header).unwrap();
        }
        assert!(std::fs::read(path).unwrap() == header, "BLESS=1 renews the header");
    }
}
