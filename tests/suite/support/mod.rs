//! What the tests share.

mod cache;
pub mod differential;
pub mod fuzz;
pub mod shader;
mod work;

use std::path::{Path, PathBuf};

use libtest_mimic::Trial;
pub use work::{Ran, Work};

pub const MEND: &str = env!("CARGO_BIN_EXE_spirv-mend");

/// Stands for PoCL in a list of tools.
pub const RUNTIME: &str = "pocl";

/// Stands for Intel's CPU runtime. Unlike PoCL, it reads untyped pointers.
pub const INTEL: &str = "intel";

/// Stands for a Vulkan driver, which is lavapipe where `tools/test` installs it.
pub const VULKAN: &str = "vulkan";

/// llvm-spirv 21 and 22 as HIP runs them, as far as pointers go.
pub const UNTYPED: [&str; 2] = [
    "llvm-spirv-21 --spirv-ext=+SPV_KHR_untyped_pointers",
    "llvm-spirv-22 --spirv-ext=+SPV_KHR_untyped_pointers",
];

pub fn runtime_of(producer: &str) -> &'static str {
    if UNTYPED.contains(&producer) { INTEL } else { RUNTIME }
}

/// The runtime for what a program writes under `+all`.
pub fn runtime_for_all_extensions(program: &str) -> &'static str {
    if version_of(program) >= 21 { INTEL } else { RUNTIME }
}

/// Each producer's clang, and the program that `emit` uses for its version.
pub const LANES: [(&str, &str); 5] = [
    ("clang-15", "llvm-spirv-15"),
    ("clang-19", "llvm-spirv-19"),
    ("clang-21", "llc-21"),
    ("clang-22", "llc-22"),
    ("clang-23", "clang-23"),
];

/// The producers that take IR with opaque pointers.
pub const PRODUCERS: [&str; 6] =
    ["llvm-spirv-19", "llvm-spirv-21", "llvm-spirv-22", "llc-21", "llc-22", "clang-23"];

/// What `tools/toolchains unstable intel` installs. A test that lacks one is ignored, even in CI.
const OPTIONAL: [&str; 5] =
    ["llvm-spirv-21", "llvm-spirv-22", "llvm-offload-binary-23", "clang-offload-bundler-23", INTEL];

/// The LLVM version in a program's name.
pub fn version_of(program: &str) -> u32 {
    program.rsplit('-').next().unwrap().parse().unwrap()
}

/// LLVM 15 has typed pointers, which some fixtures are not for.
pub fn takes_pointers_of(program: &str, fixture: &str) -> bool {
    version_of(program) > 15 || headers(fixture, "pointers") != ["opaque"]
}

pub const OPENCL: &str = "--target=spirv64 -cl-std=CL2.0";
pub const KERNEL: &str = "define spir_kernel void @k(ptr addrspace(1) %in, ptr addrspace(1) %out)";
pub const TRIPLE: &str = "target triple = \"spir64-unknown-unknown\"";

#[derive(Default)]
pub struct Suite {
    pub trials: Vec<Trial>,
}

impl Suite {
    /// Adds a test that runs in a folder of its own and needs these tools.
    pub fn add(
        &mut self,
        name: impl Into<String>,
        tools: &[&str],
        test: impl FnOnce(&Work) + Send + 'static,
    ) {
        // A producer may come with its arguments.
        let tools: Vec<&str> = tools.iter().filter_map(|tool| tool.split(' ').next()).collect();
        let missing = tools.iter().find(|tool| !is_installed(tool)).map(|tool| tool.to_string());
        let lacks_optional =
            tools.iter().any(|tool| OPTIONAL.contains(tool) && !is_installed(tool));
        let is_ignored = lacks_optional || (missing.is_some() && std::env::var_os("CI").is_none());
        let trial = Trial::test(name, move || match missing {
            Some(tool) => Err(format!("{tool} is missing; tools/test installs it").into()),
            None => {
                test(&Work::new());
                Ok(())
            }
        });
        self.trials.push(trial.with_ignored_flag(is_ignored));
    }
}

/// Adds test functions under their own names.
macro_rules! add {
    ($suite:expr, $tools:expr, $($test:ident),+ $(,)?) => {$(
        $suite.add(format!("{}::{}", &module_path!()["suite::".len()..], stringify!($test)), &$tools, $test);
    )+};
}
pub(crate) use add;

fn is_installed(tool: &str) -> bool {
    if tool == VULKAN {
        return std::env::var_os("VK_DRIVER_FILES").is_some()
            || Path::new("/usr/share/vulkan/icd.d").exists();
    }
    if ![RUNTIME, INTEL].contains(&tool) {
        return which::which(tool).is_ok();
    }
    let vendors = std::env::var_os("OCL_ICD_VENDORS").unwrap_or("/etc/OpenCL/vendors".into());
    let mut files = Path::new(&vendors).read_dir().into_iter().flatten().flatten();
    files.any(|file| file.file_name().to_string_lossy().starts_with(tool))
}

pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub fn fixture(path: &str) -> PathBuf {
    repository("spirv-fixtures").join(path)
}

/// The fixtures in a folder that have this extension, each with its stem.
pub fn fixtures(folder: &str, extension: &str) -> Vec<(String, PathBuf)> {
    let paths = fixture(folder).read_dir().unwrap().map(|entry| entry.unwrap().path());
    let paths = paths.filter(|path| path.extension().is_some_and(|it| it == extension));
    let mut named: Vec<_> =
        paths.map(|path| (path.file_stem().unwrap().display().to_string(), path)).collect();
    assert!(!named.is_empty(), "no fixture in {folder}");
    named.sort();
    named
}

pub fn text_of(path: impl AsRef<Path>) -> String {
    std::fs::read_to_string(path).unwrap()
}

/// The value of each `; key: value` or `// key: value` line.
pub fn headers<'a>(text: &'a str, key: &str) -> Vec<&'a str> {
    let comments =
        text.lines().filter_map(|line| line.strip_prefix("; ").or(line.strip_prefix("// ")));
    comments.filter_map(|comment| comment.strip_prefix(key)?.strip_prefix(": ")).collect()
}

/// The input of the fixtures that state what they `expect`: `in[i] = i`.
pub fn counting() -> Vec<u8> {
    (0..=255).collect()
}

pub fn words(bytes: &[u8]) -> Vec<u32> {
    bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect()
}

pub fn hex_words(text: &str) -> Vec<u32> {
    text.split_whitespace().map(|word| u32::from_str_radix(word, 16).unwrap()).collect()
}

pub fn bytes(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

pub fn assert_snapshot(path: &Path, actual: &str) {
    if std::env::var_os("BLESS").is_some() {
        std::fs::write(path, actual).unwrap();
    }
    let expected = std::fs::read_to_string(path).unwrap_or_default();
    let diff = similar::TextDiff::from_lines(expected.as_str(), actual);
    assert!(
        expected == actual,
        "{} differs; BLESS=1 accepts this:\n{}",
        path.display(),
        diff.unified_diff()
    );
}
