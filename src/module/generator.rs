//! The tool that wrote a module, as its header names it.

use super::Module;

/// Tools from Khronos's registry of generators: the number, the name, and the flag that has the
/// tool record source lines.
const TOOLS: &[(u16, &str, Option<&str>)] = &[
    (6, "Khronos LLVM/SPIR-V Translator", CLANG_LINES),
    (7, "Khronos SPIR-V Tools Assembler", None),
    (8, "Khronos Glslang", Some("-g")),
    (13, "Google Shaderc", Some("-g")),
    (14, "Google spiregg", Some("-Zi")),
    (15, "Google rspirv", None),
    (17, "Khronos SPIR-V Tools Linker", None),
    (18, "Wine vkd3d", None),
    (21, "Google Clspv", Some("-g")),
    (22, "LLVM MLIR", None),
    (23, "Google Tint", None),
    (24, "Google ANGLE", None),
    (27, "Rust GPU", None),
    (NAGA, "Naga", None),
    (31, "Google Skia", None),
    (32, "TornadoVM", None),
    (36, "Taichi", None),
    (40, "Khronos Slang", Some("-g1")),
    (41, "Zig", None),
    (43, "LLVM SPIR-V Backend", CLANG_LINES),
];

const NAGA: u16 = 28;
const CLANG_LINES: Option<&str> = Some(crate::diagnostic::CLANG_LINE_FLAG);

impl Module {
    /// The name of the tool that wrote the module.
    pub(crate) fn producer(&self) -> String {
        match (self.tool(), self.generator().0) {
            (Some((_, name, _)), _) => (*name).into(),
            // Halide and Taichi 1.7 are among the tools that write 0.
            (None, 0) => "an unnamed tool".into(),
            (None, number) => format!("tool {number}"),
        }
    }

    /// The flag that has the producer record source lines, if it is known.
    pub(crate) fn line_flag(&self) -> Option<&'static str> {
        self.tool()?.2
    }

    fn tool(&self) -> Option<&'static (u16, &'static str, Option<&'static str>)> {
        let number = match self.generator() {
            // Naga writes its number where the version belongs.
            (0, NAGA) => NAGA,
            (number, _) => number,
        };
        TOOLS.iter().find(|it| it.0 == number)
    }
}
