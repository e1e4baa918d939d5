//! The known defects of each producer version, and their workarounds.
//!
//! Each row has a reproducer of the same name in `spirv-fixtures/quirks`. A test shows that exactly
//! the listed versions fail on it, so a row can be retired with evidence.

use std::fmt;

use crate::target::Target;

/// The extension for vectors of pointers, and for gathers and scatters through them.
pub(super) const GATHER_EXTENSION: &str = "_masked_gather_scatter";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Family {
    /// Khronos's `llvm-spirv`.
    Translator,
    /// LLVM's own, in `llc` or in clang.
    Backend,
}

/// A producer's family and major version.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ProducerVersion(pub(crate) Family, pub(crate) u32);

const T15: ProducerVersion = ProducerVersion(Family::Translator, 15);
const T19: ProducerVersion = ProducerVersion(Family::Translator, 19);
const T21: ProducerVersion = ProducerVersion(Family::Translator, 21);
const T22: ProducerVersion = ProducerVersion(Family::Translator, 22);
const B21: ProducerVersion = ProducerVersion(Family::Backend, 21);
const B22: ProducerVersion = ProducerVersion(Family::Backend, 22);
const B23: ProducerVersion = ProducerVersion(Family::Backend, 23);

/// The versions that every reproducer was tried on.
pub(crate) const MEASURED: &[ProducerVersion] = &[T15, T19, T21, T22, B21, B22, B23];

pub(crate) enum Cure {
    /// A workaround that is harmless for a producer without the quirk.
    Safe(&'static str),
    /// A workaround that could break a working build, so it needs a version known to have the
    /// quirk.
    OnlyIfKnown(&'static str),
}

pub(crate) struct Quirk {
    flag: Quirks,
    pub(crate) name: &'static str,
    pub(crate) versions: &'static [ProducerVersion],
    pub(crate) fault: &'static str,
    pub(crate) cure: Cure,
    /// Whether the workaround needs no physical addresses, and so works in shaders too.
    in_shaders: bool,
    /// Whether it depends only on a value's type, so that type legalization avoids it.
    is_of_type: bool,
    /// When enabling an instruction's extension makes the workaround unnecessary.
    lifted: Option<Lifted>,
    /// The suffix of the name of an extension that covers the whole construct. If that is enabled by
    /// name, the producer does not count as having the quirk.
    extension: Option<&'static str>,
    /// How the producer's extensions are changed for an affected module.
    switch: Option<Switch>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Lifted {
    /// If the extension is on, even by `+all`.
    IfAllowed,
    /// Only if the user named the extension, since few runtimes have it.
    IfNamed,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Switch {
    AnyWidthOn,
    UntypedPointersOff,
}

/// The defaults for the fields that a row omits.
const PLAIN: Quirk = Quirk {
    flag: Quirks::empty(),
    name: "",
    versions: &[],
    fault: "",
    cure: Cure::Safe(""),
    in_shaders: false,
    is_of_type: false,
    lifted: None,
    extension: None,
    switch: None,
};

macro_rules! quirks {
    ($($flag:ident = $name:literal { $($field:ident: $value:expr,)* })*) => {
        #[expect(non_camel_case_types, clippy::upper_case_acronyms, reason = "it numbers the flags")]
        enum Bit { $($flag,)* }

        bitflags::bitflags! {
            /// A set of quirks: those that a producer has, or those that would affect some IR.
            #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
            pub(crate) struct Quirks: u128 { $(const $flag = 1 << Bit::$flag as u32;)* }
        }

        pub(crate) const QUIRKS: &[Quirk] =
            &[$(Quirk { flag: Quirks::$flag, name: $name, $($field: $value,)* ..PLAIN },)*];
    };
}

quirks! {
    BOOLEAN_ARITHMETIC = "boolean-arithmetic" {
        versions: MEASURED,
        fault: "Arithmetic on `i1` is invalid or wrong: `sitofp` of true gives +1.",
        cure: Cure::Safe("The instruction is marked."),
        in_shaders: true,
    }
    BOOLEAN_INTRINSICS = "boolean-intrinsics" {
        versions: MEASURED,
        fault: "An intrinsic on `i1` is refused, invalid or wrong.",
        cure: Cure::Safe("The call is marked."),
        in_shaders: true,
    }
    BOOLEAN_SWITCH = "boolean-switch" {
        versions: MEASURED,
        fault: "A `switch` on `i1` is invalid.",
        cure: Cure::Safe("It becomes branches."),
        in_shaders: true,
    }
    FREEZE = "freeze" {
        versions: &[T15],
        fault: "`freeze` is refused.",
        cure: Cure::Safe("The instruction is marked."),
    }
    ODD_VECTORS = "odd-vectors" {
        versions: MEASURED,
        fault: "A vector of a length that SPIR-V lacks is refused or invalid.",
        cure: Cure::Safe("Values are held as lanes, and memory as an array."),
        is_of_type: true,
    }
    ODD_WIDTHS = "odd-widths" {
        versions: MEASURED,
        fault: "An integer of a width that SPIR-V lacks is refused, or widened without wrapping.",
        cure: Cure::Safe("Values are held in standard types, and arithmetic is marked."),
        in_shaders: true,
        is_of_type: true,
        switch: Some(Switch::AnyWidthOn),
    }
    ODD_LANES = "odd-lanes" {
        versions: &[B21, B22, B23],
        fault: "A vector of such integers in a function's type is a crash.",
        cure: Cure::Safe("Values are held as lanes, and passed through memory."),
        is_of_type: true,
    }
    ODD_SWITCH = "odd-switch" {
        versions: &[T15, T19, T21, T22, B21, B22],
        fault: "A `switch` on such an integer is refused, or its cases are cut.",
        cure: Cure::Safe("It becomes branches."),
        in_shaders: true,
    }
    WIDE_INTEGERS = "wide-integers" {
        versions: &[B21],
        fault: "An integer of more than 64 bits is refused.",
        cure: Cure::OnlyIfKnown("It is held in two halves. If you enabled the extension for any width, it is an error."),
    }
    WIDE_CONSTANTS = "wide-constants" {
        versions: &[B21, B22],
        fault: "A constant of more than 64 bits is refused, or loses its high bits.",
        cure: Cure::OnlyIfKnown("It is held in two halves. If you enabled the extension for any width, it is an error outside code."),
    }
    LONG_INTEGERS = "long-integers" {
        versions: MEASURED,
        fault: "An integer of more than 128 bits, as clang makes of a long run of bit-fields, is refused.",
        cure: Cure::Safe("It is held as words, unless it is computed with."),
        is_of_type: true,
    }
    FP128 = "fp128" {
        versions: MEASURED,
        fault: "`fp128`, which is OpenCL C's `long double`, is refused or invalid.",
        cure: Cure::Safe("It is held in an integer, and computed in software."),
        is_of_type: true,
    }
    BFLOAT = "bfloat" {
        versions: MEASURED,
        fault: "`bfloat` is refused without an extension, or taken for `half`.",
        cure: Cure::Safe("It is held in an integer and computed in software, unless the extension is enabled by name."),
        extension: Some("_KHR_bfloat16"),
        is_of_type: true,
    }
    LOOP_WIDTHS = "loop-widths" {
        versions: &[B21, B22, B23],
        fault: "Its own loop optimizer turns a mask into an odd width, which then does not wrap.",
        cure: Cure::OnlyIfKnown("It gets the extension for any width, and the widths are replaced afterwards. For a shader, that optimizer is turned off."),
        in_shaders: true,
        switch: Some(Switch::AnyWidthOn),
    }
    ALTERA_EXTENSION = "altera-extension" {
        versions: &[B22, B23],
        fault: "The extension for any width is not known by its `SPV_INTEL_` name.",
        cure: Cure::OnlyIfKnown("The `SPV_ALTERA_` name is passed."),
        in_shaders: true,
    }
    POINTER_VECTORS = "pointer-vectors" {
        versions: MEASURED,
        fault: "A vector of pointers is refused or invalid.",
        cure: Cure::Safe("Values are held as lanes, unless the extension for gathers is enabled by name."),
        extension: Some(GATHER_EXTENSION),
        is_of_type: true,
    }
    MASKED_ACCESSES = "masked-accesses" {
        versions: &[T15, T19, T21, T22, B21, B22],
        fault: "The `llvm.masked` intrinsics are refused.",
        cure: Cure::Safe("They become a branch for each lane."),
    }
    EMPTY_ARRAYS = "empty-arrays" {
        versions: MEASURED,
        fault: "An array of length 0 is refused, or gets a size that moves what follows it.",
        cure: Cure::Safe("It is left out of types, and addresses are computed in bytes."),
        is_of_type: true,
    }
    AGGREGATE_CHOICES = "aggregate-choices" {
        versions: &[T15, T19, T21, T22, B21, B22],
        fault: "A `phi` or a `select` of structs or arrays is refused or invalid.",
        cure: Cure::Safe("Values are held as members."),
    }
    AGGREGATE_POINTERS = "aggregate-pointers" {
        versions: &[T19, T21, T22, B21, B22, B23],
        fault: "A pointer in a struct or an array value is invalid once it is used for another type.",
        cure: Cure::Safe("Values are held as members, and passed through memory."),
        is_of_type: true,
    }
    MEMBER_INDICES = "member-indices" {
        versions: &[B21, B22, B23],
        fault: "The index 0 of an `extractvalue` or an `insertvalue` sometimes becomes garbage.",
        cure: Cure::Safe("After an invalid result, these instructions are marked."),
        in_shaders: true,
    }
    NARROWED_EXTENSION = "narrowed-extension" {
        versions: &[B22],
        fault: "A `trunc` that is extended to a third width is sometimes invalid.",
        cure: Cure::Safe("After an invalid result, each `trunc` is marked."),
        in_shaders: true,
    }
    LEADING_POINTERS = "leading-pointers" {
        versions: &[B21, B22],
        fault: "A variable shrinks to the size of a pointer that is loaded from its start.",
        cure: Cure::Safe("The address for the load passes through a placeholder."),
    }
    LARGE_ALIGNMENTS = "large-alignments" {
        versions: &[B21, B22],
        fault: "A local variable loses an alignment of 256 or more.",
        cure: Cure::Safe("It gets that many more bytes, and its address is rounded up."),
    }
    POINTER_INITIALIZERS = "pointer-initializers" {
        versions: MEASURED,
        fault: "A pointer in an initializer is invalid, or its offset is applied to the wrong type.",
        cure: Cure::Safe("The variable gets integers, and the addresses are put in afterwards."),
    }
    VARIABLE_SPACES = "variable-spaces" {
        versions: MEASURED,
        fault: "A global variable in the private or the generic address space is refused or invalid.",
        cure: Cure::Safe("It moves to global memory."),
    }
    PRIVATE_CASTS = "private-casts" {
        versions: MEASURED,
        fault: "A private pointer that holds another kind of address is refused, or is cast as if it were private.",
        cure: Cure::Safe("Every private pointer of the module becomes generic."),
    }
    BY_VALUE_CASTS = "by-value-casts" {
        versions: MEASURED,
        fault: "The same goes for a pointer that is passed `byval`.",
        cure: Cure::Safe("The object is copied into private memory."),
    }
    ALIASES = "aliases" {
        versions: &[T15, T19, B21, B22, B23],
        fault: "An alias of a variable is a crash, or its offset is applied to the wrong type.",
        cure: Cure::Safe("Its uses get what it stands for. That of a function keeps its name as a function that calls the other."),
    }
    EMPTY_ASSEMBLY = "empty-assembly" {
        versions: MEASURED,
        fault: "Inline assembly is refused, even if it is empty.",
        cure: Cure::Safe("Empty assembly gives way to its inputs, and to a fence if it may touch memory, unless the extension is enabled by name."),
        extension: Some("_inline_assembly"),
        in_shaders: true,
    }
    LAZY_BINDING = "lazy-binding" {
        versions: &[B21, B22, B23],
        fault: "A function with the attribute `nonlazybind` is called through a null pointer.",
        cure: Cure::Safe("The attribute is removed."),
    }
    UNWINDING = "unwinding" {
        versions: &[T15, T19, T21, T22],
        fault: "`invoke` and landing pads are refused.",
        cure: Cure::Safe("They become calls, since nothing can throw."),
    }
    FUNCTION_ADDRESSES = "function-addresses" {
        versions: MEASURED,
        fault: "Without an extension, the address of a function is refused or compares as null.",
        cure: Cure::Safe("It becomes a number."),
    }
    INDIRECT_CALLS = "indirect-calls" {
        versions: MEASURED,
        fault: "An indirect call is refused, or needs an extension that few runtimes have.",
        cure: Cure::Safe("It becomes a switch over the program's functions, unless the extension is enabled by name."),
        extension: Some("_function_pointers"),
    }
    COMPUTED_GOTOS = "computed-gotos" {
        versions: MEASURED,
        fault: "The address of a label, and a jump to one, are refused.",
        cure: Cure::Safe("The label becomes a number, and the jump a switch."),
    }
    VARIADICS = "variadics" {
        versions: &[T15, T19, T21, T22, B21, B22],
        fault: "A variadic function is refused or invalid.",
        cure: Cure::Safe("Its arguments are passed in a private buffer, on every producer."),
    }
    RECURSION = "recursion" {
        versions: MEASURED,
        fault: "Recursion is translated as it is, although OpenCL forbids it.",
        cure: Cure::Safe("Each cycle of calls becomes a loop over an explicit stack."),
    }
    DYNAMIC_ALLOCAS = "dynamic-allocas" {
        versions: MEASURED,
        fault: "An `alloca` whose size is not constant is refused. One in a loop gives the same memory each time.",
        cure: Cure::Safe("It moves to an explicit stack, unless the extension is enabled by name."),
        extension: Some("_variable_length_array"),
    }
    WEAK_IMPORTS = "weak-imports" {
        versions: MEASURED,
        fault: "A weak function or variable that nothing defines stays an import, and may compare as defined.",
        cure: Cure::Safe("Its address becomes null. In a module for linking, a test of it is an error."),
    }
    HIDDEN_IMPORTS = "hidden-imports" {
        versions: &[B21, B22],
        fault: "A hidden function of another unit is a crash, and a hidden variable becomes a new one that reads 0.",
        cure: Cure::Safe("It gets the default visibility."),
    }
    HIDDEN_EXPORTS = "hidden-exports" {
        versions: &[B21, B22, B23],
        fault: "A hidden definition is not exported, so no other unit can link to it.",
        cure: Cure::Safe("It gets the default visibility, unless the module is a whole program."),
    }
    AVAILABLE_EXTERNALLY = "available-externally" {
        versions: &[T15, T19, T21, T22, B21, B22],
        fault: "An `available_externally` definition is invalid or a crash.",
        cure: Cure::Safe("It becomes a private copy, or an import."),
    }
    USED_VARIABLES = "used-variables" {
        versions: &[T15, T19, T21, T22, B21, B22],
        fault: "The cast of a variable in `llvm.used` is refused or invalid.",
        cure: Cure::Safe("The list is removed, and the variable stays."),
    }
    ANNOTATED_VARIABLES = "annotated-variables" {
        versions: &[T15, B21, B22],
        fault: "An annotation of a global variable is refused or invalid.",
        cure: Cure::OnlyIfKnown("The annotations of globals are removed, with a warning."),
    }
    DATA_ONLY = "data-only" {
        versions: &[B21, B22],
        fault: "A unit without a function loses its variables.",
        cure: Cure::Safe("It gets an empty function."),
    }
    KERNEL_CALLS = "kernel-calls" {
        versions: &[T22, B21, B22, B23],
        fault: "A call of a kernel is invalid.",
        cure: Cure::Safe("It is inlined."),
    }
    COUNTED_ALLOCAS = "counted-allocas" {
        versions: &[T15, T19, B21, B22, B23],
        fault: "An `alloca` with a constant count is refused.",
        cure: Cure::Safe("It allocates an array."),
    }
    NULL_CASTS = "null-casts" {
        versions: &[T15, T19, T21],
        fault: "A cast of null between two named address spaces is refused.",
        cure: Cure::Safe("It becomes null."),
    }
    LONG_ARRAYS = "long-arrays" {
        versions: MEASURED,
        fault: "An initializer with an array of more than 65,532 elements is refused.",
        cure: Cure::Safe("The array is split into rows."),
    }
    THREAD_LOCALS = "thread-locals" {
        versions: MEASURED,
        fault: "A `thread_local` variable is refused, invalid or shared by all work-items.",
        cure: Cure::Safe("Each kernel gets it as a local variable, and passes its address on."),
    }
    OWN_DEFINITIONS = "own-definitions" {
        versions: MEASURED,
        fault: "A function that the program defines is replaced by the built-in of its name, by the producer or by PoCL.",
        cure: Cure::Safe("Its callers get it under another name."),
    }
    OWN_PREFIXES = "own-prefixes" {
        versions: &[T15, T19, T21, T22],
        fault: "So is one whose name only starts like that of a built-in, such as `convert_index`.",
        cure: Cure::Safe("It has another name while the producer runs."),
    }
    DIMENSIONS = "dimensions" {
        versions: &[T15],
        fault: "`get_global_size` and its kin read past the third dimension.",
        cure: Cure::Safe("The dimension is tested first."),
    }
    CONSTRUCTORS = "constructors" {
        versions: MEASURED,
        fault: "A global constructor that is no kernel is dropped, refused or invalid.",
        cure: Cure::Safe("It is an error."),
    }
    ATOMIC_ACCESSES = "atomic-accesses" {
        versions: &[B21, B22],
        fault: "An atomic load or store becomes a plain one.",
        cure: Cure::Safe("The instruction is marked."),
    }
    ORDERINGS = "orderings" {
        versions: MEASURED,
        fault: "A `fence` or an ordered atomic instruction does not name all storage classes, so it orders too little.",
        cure: Cure::Safe("The instruction is marked. One that an extension translates gets marked fences around it."),
        in_shaders: true,
    }
    ATOMIC_OPERATIONS = "atomic-operations" {
        versions: MEASURED,
        fault: "An `atomicrmw` that SPIR-V has no instruction for, such as `nand`, is refused.",
        cure: Cure::Safe("The instruction is marked, unless an extension that has it is enabled by name."),
        lifted: Some(Lifted::IfNamed),
        in_shaders: true,
    }
    FLOAT_ATOMICS = "float-atomics" {
        versions: MEASURED,
        fault: "`fadd`, `fsub`, `fmax` and `fmin` are refused without their extension.",
        cure: Cure::Safe("The instruction is marked, unless the extension is enabled."),
        lifted: Some(Lifted::IfAllowed),
    }
    NARROW_ATOMICS = "narrow-atomics" {
        versions: MEASURED,
        fault: "An atomic on 8 or 16 bits is valid, but runtimes cannot link it.",
        cure: Cure::Safe("The instruction is marked, unless its extension is enabled by name."),
        lifted: Some(Lifted::IfNamed),
    }
    POINTER_ATOMICS = "pointer-atomics" {
        versions: &[T15, T19, T21, T22, B21, B22],
        fault: "An atomic on a pointer's value is invalid.",
        cure: Cure::Safe("The instruction is marked."),
    }
    PRIVATE_ATOMICS = "private-atomics" {
        versions: &[T15, T19, T21, T22],
        fault: "An atomic in private or constant memory is invalid, or Intel's runtime cannot link it.",
        cure: Cure::Safe("The instruction is marked."),
    }
    SIGN_TESTS = "sign-tests" {
        versions: &[B21, B22, B23],
        fault: "`any` and `all` are invalid, or test for zero and not the top bit.",
        cure: Cure::Safe("The call is marked."),
    }
    MIXED_OPERANDS = "mixed-operands" {
        versions: &[B21],
        fault: "`min`, `clamp` and their kin with a scalar beside a vector are a crash, or invalid.",
        cure: Cure::Safe("The call is marked."),
    }
    SCALAR_EXPONENT = "scalar-exponent" {
        versions: &[B21, B22],
        fault: "`ldexp` of a vector and a scalar is invalid.",
        cure: Cure::Safe("The call is marked."),
    }
    INTEGER_DOT = "integer-dot" {
        versions: &[T15, B21, B22, B23],
        fault: "`dot` of integers is invalid, or stays an import.",
        cure: Cure::Safe("The call is marked, unless the extension is enabled by name."),
        extension: Some("_integer_dot_product"),
    }
    BIT_FIELDS = "bit-fields" {
        versions: MEASURED,
        fault: "`bit_reverse` and the `bitfield` functions are refused without their extension, or need a graphics capability.",
        cure: Cure::Safe("The call is marked, unless the extension is enabled."),
        lifted: Some(Lifted::IfAllowed),
    }
    ALIGNED_HALVES = "aligned-halves" {
        versions: &[B21, B22, B23],
        fault: "`vloada_half3` steps by three halves, not four.",
        cure: Cure::Safe("The call is marked."),
    }
    EQUAL_CONVERSIONS = "equal-conversions" {
        versions: &[B21, B22, B23],
        fault: "A conversion between equal widths is invalid.",
        cure: Cure::Safe("The call is marked."),
    }
    WIDENING_CONVERSIONS = "widening-conversions" {
        versions: &[B21, B22],
        fault: "`convert_long` of an `int` extends with zeros, and `convert_uint` of a `uchar` with the sign.",
        cure: Cure::Safe("The call is marked."),
    }
    SATURATING_CONVERSIONS = "saturating-conversions" {
        versions: &[B21, B22, B23],
        fault: "`convert_char_sat` of an `int` takes it for unsigned, and the reverse.",
        cure: Cure::Safe("The call is marked."),
    }
    CHANNEL_TYPE = "channel-type" {
        versions: &[B21, B22, B23],
        fault: "`get_image_channel_data_type` gives SPIR-V's number and not OpenCL's, or stays an import.",
        cure: Cure::Safe("The call is marked."),
    }
    ATOMIC_ORDERS = "atomic-orders" {
        versions: &[B21, B22, B23],
        fault: "`atomic_fetch_add` and its kin default to relaxed and to the work-group. `atomic_load_explicit` takes its order for its scope.",
        cure: Cure::Safe("The call is marked."),
    }
    BARRIER_SCOPE = "barrier-scope" {
        versions: &[B21, B22, B23],
        fault: "`work_group_barrier` waits for its memory scope, and not for the work-group.",
        cure: Cure::Safe("The call is marked."),
    }
    FLOAT_EXCHANGE = "float-exchange" {
        versions: MEASURED,
        fault: "`atomic_compare_exchange` on a float is invalid, or Intel's runtime cannot link it.",
        cure: Cure::Safe("The call is marked."),
    }
    VARIABLE_ORDERS = "variable-orders" {
        versions: MEASURED,
        fault: "An order, a scope or fence flags that are no constant are refused or dropped.",
        cure: Cure::Safe("The call is marked, and gets the strongest."),
    }
    UNTYPED_BY_VALUE = "untyped-by-value" {
        versions: &[T21],
        fault: "With untyped pointers, which `+all` turns on, a struct that is passed by value loses its size.",
        cure: Cure::OnlyIfKnown("Untyped pointers are turned off for a module that passes one."),
        switch: Some(Switch::UntypedPointersOff),
    }
    CONTRACTION = "contraction" {
        versions: &[T15, T19, T21, T22],
        fault: "A call of an undefined function, such as a placeholder, turns off FMA for its kernels.",
        cure: Cure::OnlyIfKnown("The placeholders of intrinsics, instructions and built-ins get a body while it runs."),
    }
    DEBUG_EXPRESSIONS = "debug-expressions" {
        versions: &[T15, T19, T21, T22],
        fault: "The location that the optimizer gives some variables is a crash.",
        cure: Cure::Safe("After a failure, it gets only the line tables, with a warning."),
    }
}

/// The flags of the rows that have a property, as a constant.
macro_rules! rows_where {
    ($field:ident) => {{
        let (mut flags, mut rest) = (Quirks::empty(), QUIRKS);
        while let [row, others @ ..] = rest {
            flags = if row.$field { flags.union(row.flag) } else { flags };
            rest = others;
        }
        flags
    }};
}

impl Quirks {
    pub(crate) const OF_SHADERS: Self = rows_where!(in_shaders);
    pub(crate) const OF_TYPES: Self = rows_where!(is_of_type);

    /// The quirks that do not apply to an instruction whose extension is enabled in this way.
    pub(crate) fn lifted(how: Lifted) -> Self {
        Self::picked(|row| row.lifted.is_some_and(|needed| needed <= how))
    }

    /// The quirks of the constructs whose extension is enabled by name.
    pub(crate) fn left_to_producer(target: &Target) -> Self {
        Self::picked(|row| row.extension.is_some_and(|it| target.enables(it)))
    }

    /// Those whose cure needs this change to the producer's extensions.
    pub(crate) fn switching(switch: Switch) -> Self {
        Self::picked(|row| row.switch == Some(switch))
    }

    fn picked(picks: impl Fn(&Quirk) -> bool) -> Self {
        QUIRKS.iter().filter(|row| picks(row)).map(|row| row.flag).collect()
    }
}

impl ProducerVersion {
    /// A version that was not measured has the quirks of the nearest that was, and gets every cure
    /// that is safe.
    pub(crate) fn quirks(self) -> Quirks {
        let family = MEASURED.iter().rev().filter(|it| it.0 == self.0);
        let nearest = family.min_by_key(|it| it.1.abs_diff(self.1));
        let applies = |quirk: &&Quirk| {
            nearest.is_some_and(|nearest| quirk.versions.contains(nearest))
                || (nearest != Some(&self) && matches!(quirk.cure, Cure::Safe(_)))
        };
        QUIRKS.iter().filter(applies).map(|quirk| quirk.flag).collect()
    }

    /// Of each family, the newest other version that is known to have none of `quirks`.
    pub(crate) fn others_without(self, quirks: Quirks) -> impl Iterator<Item = Self> {
        let serves = move |other: &Self| *other != self && !other.quirks().intersects(quirks);
        let families = MEASURED.chunk_by(|a, b| a.0 == b.0);
        families.filter_map(move |family| family.iter().copied().rfind(serves))
    }
}

impl fmt::Display for ProducerVersion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Family::Translator => write!(f, "llvm-spirv {}", self.1),
            Family::Backend => write!(f, "LLVM {}", self.1),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_newer_version_gets_the_safe_cures_and_no_refusal_that_was_retired() {
        let newer = ProducerVersion(Family::Backend, 30).quirks();
        assert!(newer.contains(B23.quirks() | Quirks::FREEZE));
        assert!(!newer.intersects(Quirks::WIDE_INTEGERS | Quirks::WIDE_CONSTANTS));
        assert!(
            !ProducerVersion(Family::Translator, 30).quirks().contains(Quirks::ALTERA_EXTENSION)
        );
        assert!(!B23.quirks().contains(Quirks::FREEZE));
    }
}
