//! The names and the help of the values that flags choose from.

use clap::ValueEnum;
use clap::builder::PossibleValue;

use crate::driver::settings::{Math, Validate};
use crate::options::{Expand, Strip, Trap};

macro_rules! values {
    ($($ty:ident { $($variant:ident = $name:literal: $help:literal,)* })*) => {$(
        impl ValueEnum for $ty {
            fn value_variants<'a>() -> &'a [Self] {
                &[$(Self::$variant),*]
            }

            fn to_possible_value(&self) -> Option<PossibleValue> {
                Some(match self {
                    $(Self::$variant => PossibleValue::new($name).help($help),)*
                })
            }
        }
    )*};
}

values! {
    Expand {
        CopyMemorySized = "copy-memory-sized": "OpCopyMemorySized",
        ExtendedArithmetic = "extended-arithmetic": "OpIAddCarry, OpISubBorrow, OpUMulExtended and OpSMulExtended",
        IntegerWidths = "integer-widths": "Integers of any width but 8, 16, 32 and 64, even if the module enables them",
    }
    Strip {
        Hints = "hints": "Assume, expect, alias scopes, loop controls, optnone, and the no-wrap and fast-math extensions",
        Nonsemantic = "nonsemantic": "Every NonSemantic instruction set",
        Debug = "debug": "Names, sources, line information and debug records",
        Unused = "unused": "Functions, variables, types and imports that no kernel and no export needs",
    }
    Trap {
        Report = "report": "A kernel prints a line that tells the host, and the work-item stops",
        Stop = "stop": "The work-item stops, without a word",
        Unreachable = "unreachable": "OpUnreachable, which lets the runtime delete the check that leads to the trap",
    }
    Validate {
        Strict = "strict": "Fail on any spirv-val error",
        New = "new": "Fail only if the module was valid before the rewrite",
        Off = "off": "Run only the built-in checks",
    }
    Math {
        Opencl = "opencl": "OpenCL.std instructions",
        Hipstdpar = "hipstdpar": "Calls of the __hipstdpar_* functions",
    }
}
