//! The validator in libSPIRV-Tools, as a worker process calls it.

#![allow(unsafe_code)]

use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::path::Path;
use std::ptr::null_mut;

use crate::target::Relax;

type Handle = *mut c_void;

/// Turns one of the validator's options on or off.
type Setter = unsafe extern "C" fn(Handle, bool);

/// `spv_const_binary_t`.
#[repr(C)]
struct Binary {
    words: *const u32,
    count: usize,
}

/// The start of `spv_diagnostic_t`.
#[repr(C)]
struct Message {
    line: usize,
    column: usize,
    instruction: usize,
    text: *const c_char,
}

/// The library, with the signatures that `libspirv.h` declares.
pub(super) struct Library {
    parse_environment: unsafe extern "C" fn(*const c_char, *mut c_int) -> bool,
    create_context: unsafe extern "C" fn(c_int) -> Handle,
    destroy_context: unsafe extern "C" fn(Handle),
    validate: unsafe extern "C" fn(Handle, Handle, *const Binary, *mut *mut Message) -> c_int,
    destroy_message: unsafe extern "C" fn(*mut Message),
    create_options: unsafe extern "C" fn() -> Handle,
    destroy_options: unsafe extern "C" fn(Handle),
    set_friendly_names: Setter,
    loaded: libloading::Library,
}

/// What the program's arguments mean to the library.
pub(super) struct Rules {
    environment: c_int,
    relaxed: Vec<Setter>,
}

impl Library {
    pub(super) fn load(path: &Path) -> Result<Self, libloading::Error> {
        // SAFETY: this is the code that the user's spirv-val runs, and the types are the header's.
        unsafe {
            let loaded = libloading::Library::new(path.as_os_str())?;
            Ok(Self {
                parse_environment: *loaded.get("spvParseTargetEnv")?,
                create_context: *loaded.get("spvContextCreate")?,
                destroy_context: *loaded.get("spvContextDestroy")?,
                validate: *loaded.get("spvValidateWithOptions")?,
                destroy_message: *loaded.get("spvDiagnosticDestroy")?,
                create_options: *loaded.get("spvValidatorOptionsCreate")?,
                destroy_options: *loaded.get("spvValidatorOptionsDestroy")?,
                set_friendly_names: *loaded.get("spvValidatorOptionsSetFriendlyNames")?,
                loaded,
            })
        }
    }

    /// `None` if the library does not know one of the arguments.
    pub(super) fn rules<'a>(&self, mut arguments: impl Iterator<Item = &'a str>) -> Option<Rules> {
        let (mut name, mut relaxed) = ("", Vec::new());
        while let Some(flag) = arguments.next() {
            if flag == "--target-env" {
                name = arguments.next()?;
                continue;
            }
            let setter = Relax::named(flag.strip_prefix("--")?)?.setter();
            // SAFETY: the header gives each of these functions this type.
            relaxed.push(*unsafe { self.loaded.get::<Setter>(setter) }.ok()?);
        }
        Some(Rules { environment: self.environment(name)?, relaxed })
    }

    /// The library's number for a target environment. Without a name, it is the program's
    /// default: the newest SPIR-V, for no client.
    fn environment(&self, name: &str) -> Option<c_int> {
        if name.is_empty() {
            return (0..10).rev().find_map(|minor| self.environment(&format!("spv1.{minor}")));
        }
        let (name, mut number) = (CString::new(name).ok()?, 0);
        // SAFETY: both pointers outlive the call.
        unsafe { (self.parse_environment)(name.as_ptr(), &raw mut number) }.then_some(number)
    }

    /// What the program would print after `error: `, or `None` for a valid module.
    pub(super) fn complaint(&self, words: &[u32], rules: &Rules) -> Option<String> {
        let (binary, mut message) =
            (Binary { words: words.as_ptr(), count: words.len() }, null_mut());
        // SAFETY: `binary` outlives the call, and the message is read before it is destroyed.
        unsafe {
            let context = (self.create_context)(rules.environment);
            let options = (self.create_options)();
            // Naming every id takes half of the program's time.
            (self.set_friendly_names)(options, false);
            rules.relaxed.iter().for_each(|set| set(options, true));
            let status = (self.validate)(context, options, &raw const binary, &raw mut message);
            let text = message.as_ref().map(|it: &Message| {
                format!("line {}: {}", it.instruction, CStr::from_ptr(it.text).to_string_lossy())
            });
            (self.destroy_message)(message);
            (self.destroy_options)(options);
            (self.destroy_context)(context);
            (status != 0).then(|| text.unwrap_or_default())
        }
    }
}
