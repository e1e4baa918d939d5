//! The kinds of finding. Their names are part of the JSON schema, and the reference page lists them.

macro_rules! codes {
    ($($variant:ident = $name:literal: $meaning:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Code {
            $(#[doc = $meaning] $variant,)*
        }

        impl Code {
            /// Each code, with what it means.
            pub(crate) const ALL: &[(Self, &str)] = &[$((Self::$variant, $meaning),)*];

            pub(crate) fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }
        }
    };
}

codes! {
    Leftover = "leftover": "A marker, or a call of an import that has a rule, is in the module.",
    NoRule = "no-rule": "An intrinsic has no rule.",
    Signature = "signature": "A call does not fit the signature of its rule.",
    Unsupported = "unsupported": "A call or an instruction cannot be lowered in this module.",
    Defect = "defect": "The module has a defect that a repair mends.",
    NotRepaired = "not-repaired": "The module has a defect that cannot be mended safely.",
    Invalid = "invalid": "spirv-val refuses the module. The notes have its words and its version, or the cause if those would mislead.",
    Validator = "validator": "spirv-val crashed on the module, or gave no verdict in time.",
    Forbidden = "forbidden": "The module declares a capability or an extension that `--forbid` names.",
    Device = "device": "The module needs something that the `--device` lacks.",
    Emulation = "emulation": "A use of something that the consumer lacks cannot be emulated.",
    Unknown = "unknown": "The module needs something that the description of the `--device` is silent on.",
    Dropped = "dropped": "`--drop-unsupported` removed a kernel, or found none to keep.",
    Version = "version": "The module needs a newer SPIR-V than `--max-version` or `--lower-version` allows.",
    Import = "import": "An import is used that no runtime is known to supply.",
    Type = "type": "SPIR-V lacks a type that the program uses.",
    Width = "width": "An integer of an odd width cannot be carried or replaced.",
    Address = "address": "The types of a constant address do not add up.",
    Assembly = "assembly": "The program has inline assembly.",
    Indirect = "indirect": "The program calls or jumps through a pointer, or takes the address of code.",
    Variadic = "variadic": "The program has a function with a variable number of arguments.",
    Constructor = "constructor": "The program has a global constructor or destructor.",
    ConstantCast = "constant-cast": "A pointer is cast from or to the constant address space.",
    Recursion = "recursion": "A function calls itself, directly or not.",
    Trap = "trap": "A trap cannot stop every caller.",
    Caveat = "caveat": "A rewrite was made, and has a limit.",
    DebugInfo = "debug-info": "Debug records were dropped.",
    Malformed = "malformed": "The input is not a whole module.",
    Marker = "marker": "A marker is malformed, or of a newer format.",
    Limit = "limit": "The input or the result is past a limit.",
    Usage = "usage": "The options make no sense.",
    Tool = "tool": "Another program is missing or did not work.",
    Alloca = "alloca": "The size of a private or a shared array is not a constant.",
    Producer = "producer": "The producer failed for a reason of its own.",
    NoLibllvm = "no-libllvm": "There is no libLLVM of the producer's version to prepare the IR with.",
    OutOfReach = "out-of-reach": "A command makes SPIR-V in a way that `cc` cannot mend.",
    Substitute = "substitute": "A program that the command asks for was left out or replaced.",
    SaveTemps = "save-temps": "Some files for `-save-temps` could not be made.",
    Damaged = "damaged": "A member of a container is damaged.",
    Unopened = "unopened": "A package or a member is encrypted, or in a format that is not read.",
    Bitcode = "bitcode": "LLVM bitcode stands where SPIR-V was looked for.",
    NoSpirv = "no-spirv": "A file holds no SPIR-V.",
    NoMatch = "no-match": "No kernel or call has the name that was asked for.",
    NoRoom = "no-room": "A mended module cannot go back into its container.",
    Io = "io": "A file cannot be read or written.",
}
