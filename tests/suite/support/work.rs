//! A test's own folder, and the commands that run in it.

use std::cell::Cell;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::{INTEL, MEND, RUNTIME, counting, fixture, hex_words, repository, version_of, words};

pub struct Work(tempfile::TempDir, Cell<&'static str>);

pub struct Ran {
    pub status: Option<i32>,
    pub stdout: Vec<u8>,
    pub stderr: String,
}

impl Ran {
    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, Some(status), "{}{}", self.text(), self.stderr);
        self
    }

    #[track_caller]
    pub fn ok(self) -> Self {
        self.exits(0)
    }

    #[track_caller]
    pub fn says(self, words: &str) -> Self {
        assert!(self.stderr.contains(words), "`{words}` is not in:\n{}", self.stderr);
        self
    }

    #[track_caller]
    pub fn never_says(self, words: &str) -> Self {
        assert!(!self.stderr.contains(words), "`{words}` is in:\n{}", self.stderr);
        self
    }

    #[track_caller]
    pub fn prints(self, words: &str) -> Self {
        assert!(self.text().contains(words), "`{words}` is not in:\n{}", self.text());
        self
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.stdout).into()
    }

    pub fn json(&self) -> serde_json::Value {
        serde_json::from_slice(&self.stdout).unwrap()
    }

    /// A field of each finding in the report's first module.
    pub fn column(&self, field: &str) -> serde_json::Value {
        let report = self.json();
        report["modules"][0]["findings"]
            .as_array()
            .unwrap()
            .iter()
            .map(|it| it[field].clone())
            .collect()
    }
}

impl Work {
    pub fn new() -> Self {
        let work = Self(tempfile::tempdir().unwrap(), Cell::new(RUNTIME));
        for folder in ["tmp", "bin"] {
            std::fs::create_dir(work.path(folder)).unwrap();
        }
        std::os::unix::fs::symlink(MEND, work.path("bin/spirv-mend")).unwrap();
        work
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    /// Copies fixtures here, under their own file names.
    pub fn copy(&self, fixtures: &[&str]) {
        for name in fixtures {
            self.write(name.rsplit('/').next().unwrap(), std::fs::read(fixture(name)).unwrap());
        }
    }

    pub fn script(&self, name: &str, body: &str) {
        // Another thread's fork could hold a file open that this process wrote, and a file that is
        // open for writing cannot be run. So another process writes the one that is run.
        self.write("script", format!("#!/bin/sh\n{body}\n"));
        self.sh(&format!("install -D script '{name}'")).ok();
    }

    pub fn mode(&self, name: &str) -> u32 {
        self.path(name).metadata().unwrap().permissions().mode() & 0o777
    }

    /// A shell command that runs here, with `spirv-mend` on `PATH` and its own `TMPDIR`.
    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new("/bin/sh");
        let path = format!("{}:{}", self.path("bin").display(), std::env::var("PATH").unwrap());
        command.args(["-ec", line]).current_dir(self.path("")).env("PATH", path);
        command.env("TMPDIR", self.path("tmp")).env("LLVM_DISABLE_SYMBOLIZATION", "1");
        command.env_remove("SPIRV_VAL").env_remove("SPIRV_MEND_FLAGS").env_remove("CLICOLOR_FORCE");
        command
    }

    pub fn sh(&self, line: &str) -> Ran {
        let output = self.command(line).output().unwrap();
        let stderr = String::from_utf8_lossy(&output.stderr).into();
        Ran { status: output.status.code(), stdout: output.stdout, stderr }
    }

    /// Runs spirv-mend, which must leave no temporary file behind.
    #[track_caller]
    pub fn mend(&self, args: &str) -> Ran {
        let ran = self.sh(&format!("spirv-mend {args}"));
        self.assert_no_temporaries();
        ran.never_says("panicked")
    }

    #[track_caller]
    pub fn assert_no_temporaries(&self) {
        let all = [self.path("tmp"), self.path("")].map(|folder| folder.read_dir().unwrap());
        let names =
            all.into_iter().flatten().map(|entry| entry.unwrap().file_name().display().to_string());
        assert_eq!(names.filter(|name| name.contains("spirv-mend-")).collect::<Vec<_>>(), [""; 0]);
    }

    #[track_caller]
    pub fn dis(&self, module: &str) -> String {
        self.mend(&format!("dis {module}")).ok().text()
    }

    /// Assembles text with markers. spirv-as takes the marker set only under another name.
    #[track_caller]
    pub fn assemble(&self, name: &str, text: &str, version: &str) {
        const NAMES: [&str; 2] = ["spirv-mend.marker.1", "NonSemantic.marker1"];
        self.write("source.spvasm", text.replace(NAMES[0], NAMES[1]));
        self.sh(&format!("spirv-as --target-env spv{version} source.spvasm -o {name}")).ok();
        let mut module = self.read(name);
        if let Some(at) = module.windows(NAMES[1].len()).position(|it| it == NAMES[1].as_bytes()) {
            module[at..at + NAMES[0].len()].copy_from_slice(NAMES[0].as_bytes());
        }
        self.write(name, module);
    }

    /// Assembles IR text into `k.bc`, for a producer to read.
    #[track_caller]
    pub fn bitcode(&self, ir: &str, producer: &str) {
        self.write("k.ll", ir);
        let version = version_of(producer);
        // clang 23 comes without an llvm-as, and reads older bitcode.
        self.sh(&format!("llvm-as-{} k.ll -o k.bc", version.min(22))).ok();
    }

    /// Builds IR into `k.spv`, from bitcode as real builds do. From text, the same is done.
    /// Arguments for the producer may follow its name.
    #[track_caller]
    pub fn emit(&self, ir: &str, producer: &str) -> Ran {
        let (producer, args) = producer.split_once(' ').unwrap_or((producer, ""));
        self.bitcode(ir, producer);
        let emitted = self.mend(&format!("emit k.bc --producer {producer} -o k.spv -- {args}"));
        let from_text =
            self.mend(&format!("emit k.ll --producer {producer} -o text.spv -- {args}"));
        assert_eq!(from_text.status, emitted.status, "{}{}", from_text.stderr, emitted.stderr);
        if emitted.status == Some(0) {
            assert_eq!(from_text.stderr.replace("k.ll", "k.bc"), emitted.stderr);
        }
        emitted
    }

    /// Runs the kernel `k`. Runtimes run some leftovers too, so first it checks that there are none.
    #[track_caller]
    pub fn launch(&self, module: &str, input: &[u8], out_size: usize, items: usize) -> Vec<u8> {
        self.sh(&format!("spirv-val {module}")).ok();
        let inspected = self.mend(&format!("inspect --json {module}")).ok().json();
        let imports = inspected["modules"][0]["imports"].as_array().unwrap().iter();
        let unresolved: Vec<_> =
            imports.filter(|it| it["called"] == true && it["supplier"].is_null()).collect();
        assert!(unresolved.is_empty(), "{unresolved:?}");
        assert!(!String::from_utf8_lossy(&self.read(module)).contains("spirv-mend."));

        self.execute(module, input, out_size, items).ok();
        self.read("out.bin")
    }

    /// Runs a compute shader on a buffer that starts with `input`, and gives the buffer's words.
    #[track_caller]
    pub fn dispatch(&self, module: &str, input: &[u8], words_in_all: usize) -> Vec<u32> {
        self.sh(&format!("spirv-val --target-env vulkan1.2 {module}")).ok();
        let mut buffer = input.to_vec();
        buffer.resize(4 * words_in_all, 0);
        self.write("in.bin", buffer);
        self.sh(&format!("'{}' {module} in.bin out.bin", repository("tools/run-shader").display()))
            .ok();
        words(&self.read("out.bin"))
    }

    pub fn run_on(&self, runtime: &'static str) {
        self.1.set(runtime);
    }

    /// Runs the kernel `k`, which leaves `out.bin`.
    pub fn execute(&self, module: &str, input: &[u8], out_size: usize, items: usize) -> Ran {
        self.write("in.bin", input);
        let is_untyped =
            String::from_utf8_lossy(&self.read(module)).contains("SPV_KHR_untyped_pointers");
        let platform = if is_untyped || self.1.get() == INTEL { "intel" } else { "portable" };
        if platform == "portable" {
            super::cache::fill(&self.path(module));
        }
        let runner = repository("tools/run-kernel");
        let shape = format!("--out-size {out_size} --items {items}");
        self.sh(&format!(
            "'{}' --platform {platform} {shape} {module} in.bin out.bin",
            runner.display()
        ))
    }

    /// Runs the kernel on `in[i] = i`, and compares the first words of `out` with these hex words.
    #[track_caller]
    pub fn assert_computes(&self, module: &str, expected: &str) {
        let expected = hex_words(expected);
        let actual = words(&self.launch(module, &counting(), 256, 1));
        assert!(
            actual.starts_with(&expected),
            "expected {expected:x?}, got {:x?}",
            &actual[..expected.len()]
        );
    }

    /// The module inside a container that holds one, as a file of its own.
    #[track_caller]
    pub fn extract_only(&self, container: &str) -> String {
        let listing = self.mend(&format!("extract '{container}' -o extracted")).ok().text();
        assert_eq!(listing.lines().count(), 1, "{listing}");
        listing.trim().into()
    }

    pub fn libllvm_of(&self, program: &str) -> String {
        let line = format!(
            "ldd $(readlink -f $(command -v {program})) | grep -o '/[^ ]*libLLVM[.-][^ ]*'"
        );
        self.sh(&line).ok().text().trim().into()
    }

    pub fn exists(&self, name: impl AsRef<Path>) -> bool {
        self.0.path().join(name).exists()
    }
}
