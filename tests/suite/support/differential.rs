//! Runs many operations on many values in one launch, and compares each result with Rust's.

use std::fmt::Write;

use super::{KERNEL, TRIPLE, Work};

/// A scalar type of LLVM.
#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Scalar {
    Int(u32),
    Float(u32),
}

impl Scalar {
    pub fn bits(self) -> u32 {
        let (Self::Int(bits) | Self::Float(bits)) = self;
        bits
    }

    pub fn mask(self) -> u128 {
        u128::MAX >> (128 - self.bits())
    }

    pub fn name(self, lanes: usize) -> String {
        let scalar = match self {
            Self::Int(bits) => format!("i{bits}"),
            Self::Float(16) => "half".into(),
            Self::Float(32) => "float".into(),
            Self::Float(_) => "double".into(),
        };
        if lanes == 1 { scalar } else { format!("<{lanes} x {scalar}>") }
    }

    /// The type as it appears in the name of an intrinsic.
    pub fn suffix(self, lanes: usize) -> String {
        let letter = if matches!(self, Self::Int(_)) { 'i' } else { 'f' };
        format!(
            "{}{letter}{}",
            if lanes == 1 { String::new() } else { format!("v{lanes}") },
            self.bits()
        )
    }

    pub fn splat(self, lanes: usize, value: impl std::fmt::Display) -> String {
        let lane = format!("{} {value}", self.name(1));
        if lanes == 1 { value.to_string() } else { format!("<{}>", vec![lane; lanes].join(", ")) }
    }

    pub fn decode(self, bits: u128) -> f64 {
        match self.bits() {
            16 => half::f16::from_bits(bits as u16).into(),
            32 => f32::from_bits(bits as u32).into(),
            _ => f64::from_bits(bits as u64),
        }
    }

    pub fn encode(self, number: f64) -> u128 {
        match self.bits() {
            16 => half::f16::from_f64(number).to_bits().into(),
            32 => (number as f32).to_bits().into(),
            _ => number.to_bits().into(),
        }
    }

    /// Whether two results agree: to within `ulps`, and for NaN in any encoding.
    pub fn agree(self, a: u128, b: u128, ulps: u128) -> bool {
        let nans = [a, b].map(|bits| matches!(self, Self::Float(_)) && self.decode(bits).is_nan());
        if nans.contains(&true) { nans == [true; 2] } else { a.abs_diff(b) <= ulps }
    }
}

/// The operands of one lane, as bits.
pub type Operands = [u128; 3];

pub struct Operation {
    /// Lines of IR over `%a`, `%b` and `%c`. The last has no name and gives the result; `%_` in a
    /// name makes it unique.
    pub code: String,
    pub result: Scalar,
    pub ulps: u128,
    /// The result's bits, or `None` where any result is right.
    pub reference: Box<dyn Fn(Operands) -> Option<u128>>,
}

pub struct Batch {
    pub operands: [Scalar; 3],
    pub lanes: usize,
    pub operations: Vec<Operation>,
    /// IR for the module's top level, and for the kernel's start.
    pub declarations: Vec<String>,
    pub prelude: String,
}

/// The bytes for one value. Stores must touch no more of them than their type's size.
const SLOT: usize = 16;

impl Batch {
    pub fn new(operands: [Scalar; 3], lanes: usize) -> Self {
        Self {
            operands,
            lanes,
            operations: Vec::new(),
            declarations: Vec::new(),
            prelude: String::new(),
        }
    }

    pub fn add(
        &mut self,
        code: String,
        result: Scalar,
        reference: impl Fn(Operands) -> Option<u128> + 'static,
    ) -> &mut Operation {
        self.operations.push_mut(Operation {
            code,
            result,
            ulps: 0,
            reference: Box::new(reference),
        })
    }

    /// The IR that calls a placeholder, so that the rule is tested even where producers need none.
    pub fn call(&mut self, result: &str, name: &str, args: &[(&str, &str)]) -> String {
        let types: Vec<&str> = args.iter().map(|(ty, _)| *ty).collect();
        let declaration =
            format!("declare spir_func {result} @\"spirv-mend.1:{name}\"({})", types.join(", "));
        if !self.declarations.contains(&declaration) {
            self.declarations.push(declaration);
        }
        let args: Vec<String> = args.iter().map(|(ty, value)| format!("{ty} {value}")).collect();
        format!("call spir_func {result} @\"spirv-mend.1:{name}\"({})", args.join(", "))
    }

    fn ir(&self) -> String {
        let (lanes, mut code) = (self.lanes, String::new());
        let address = |code: &mut String, name: &str, base: &str, slot: usize| {
            writeln!(
                code,
                "{name} = getelementptr i8, ptr addrspace(1) {base}, i64 {}",
                slot * SLOT
            )
            .unwrap();
        };
        for (index, (name, ty)) in ["%a", "%b", "%c"].into_iter().zip(self.operands).enumerate() {
            let (scalar, vector, mut partial) = (ty.name(1), ty.name(lanes), "undef".to_owned());
            for lane in 0..lanes {
                address(&mut code, &format!("{name}.p{lane}"), "%from", lane * 3 + index);
                let loaded = if lanes == 1 { name.into() } else { format!("{name}.{lane}") };
                writeln!(
                    code,
                    "{loaded} = load {scalar}, ptr addrspace(1) {name}.p{lane}, align 16"
                )
                .unwrap();
                if lanes > 1 {
                    let next =
                        if lane + 1 == lanes { name.into() } else { format!("{name}.v{lane}") };
                    writeln!(
                        code,
                        "{next} = insertelement {vector} {partial}, {scalar} {loaded}, i32 {lane}"
                    )
                    .unwrap();
                    partial = next;
                }
            }
        }
        code += &self.prelude;
        for (index, operation) in self.operations.iter().enumerate() {
            let text = operation.code.replace("%_", &format!("%t{index}."));
            let (steps, last) = text.rsplit_once('\n').unwrap_or(("", &text));
            writeln!(code, "{steps}\n%r{index} = {last}").unwrap();
            for lane in 0..lanes {
                let (mut value, mut ty) = (format!("%r{index}"), operation.result.name(1));
                if lanes > 1 {
                    writeln!(
                        code,
                        "{value}.{lane} = extractelement {} {value}, i32 {lane}",
                        operation.result.name(lanes)
                    )
                    .unwrap();
                    value = format!("{value}.{lane}");
                }
                if operation.result == Scalar::Int(1) {
                    writeln!(code, "{value}.byte = zext i1 {value} to i8").unwrap();
                    (value, ty) = (format!("{value}.byte"), "i8".into());
                }
                address(
                    &mut code,
                    &format!("%p{index}.{lane}"),
                    "%to",
                    lane * self.operations.len() + index,
                );
                writeln!(code, "store {ty} {value}, ptr addrspace(1) %p{index}.{lane}, align 16")
                    .unwrap();
            }
        }
        let (reads, writes) = (SLOT * lanes * 3, SLOT * lanes * self.operations.len());
        format!(
            "{TRIPLE}\n{}\ndeclare spir_func i64 @_Z13get_global_idj(i32)\n{KERNEL} {{\nentry:
             %item = call spir_func i64 @_Z13get_global_idj(i32 0)
             %read = mul i64 %item, {reads}\n%written = mul i64 %item, {writes}
             %from = getelementptr i8, ptr addrspace(1) %in, i64 %read
             %to = getelementptr i8, ptr addrspace(1) %out, i64 %written\n{code}ret void\n}}",
            self.declarations.join("\n")
        )
    }

    /// Builds the batch into `k.spv`.
    pub fn emit(&self, work: &Work, producer: &str) -> super::Ran {
        work.emit(&self.ir(), producer)
    }

    /// Runs `k.spv` on the cases.
    pub fn compare(&self, work: &Work, cases: &[Operands]) {
        let cases = &cases[..cases.len() / self.lanes * self.lanes];
        // Bytes past a value's own are filled, so that a load that takes too many shows.
        let padded =
            |bits: u128, ty: Scalar| bits | u128::MAX.unbounded_shl(ty.bits().next_multiple_of(8));
        let input = cases.iter().flat_map(|case| {
            (0..3).flat_map(|it| padded(case[it], self.operands[it]).to_le_bytes())
        });
        let size = cases.len() * self.operations.len() * SLOT;
        let output =
            work.launch("k.spv", &input.collect::<Vec<u8>>(), size, cases.len() / self.lanes);
        let results = output.as_chunks::<SLOT>().0;
        let mismatches = self.operations.iter().enumerate().filter_map(|(index, operation)| {
            cases.iter().zip(results[index..].iter().step_by(self.operations.len())).find_map(
                |(&case, &actual)| {
                    let expected = (operation.reference)(case)? & operation.result.mask();
                    let actual = u128::from_le_bytes(actual);
                    let agree = operation.result.agree(actual, expected, operation.ulps);
                    (!agree).then(|| {
                        format!(
                            "{}\n    on {case:x?}: {actual:x}, not {expected:x}",
                            operation.code
                        )
                    })
                },
            )
        });
        let mismatches: Vec<String> = mismatches.collect();
        assert!(mismatches.is_empty(), "{}", mismatches.join("\n"));
    }
}
