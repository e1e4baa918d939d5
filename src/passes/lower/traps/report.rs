//! Reports a trap to the host: prints one line with `printf`, and sets chipStar's abort flag.
//!
//! ```text
//! trap in `scale` at k.cl:4, work-item (7, 0, 0): assertion `i < length` failed
//! ```
//!
//! OpenCL's `%s` takes only literals in constant memory, so all text goes into the format.

use rustc_hash::FxHashSet;
use spirv::{BuiltIn, FunctionControl, Op, StorageClass};

use super::strings::possible_literals;
use crate::builder::{Access, Builder, Value};
use crate::diagnostic::{demangle, printable, shortened};
use crate::marker::{self, Callee};
use crate::module::{Id, Site, Symbols};
use crate::names::opencl_c;
use crate::options::{Options, Strip};
use crate::rules::RuleSet;

/// chipStar's runtime reads this variable after each kernel, and aborts if it is set.
const ABORT_FLAG: &str = "__chipspv_abort_called";
/// chipStar's passes replace a variable with one of this prefix, which holds its address.
const ADDRESS_PREFIX: &str = "__chip_var_";

/// The most characters of a name or an assertion.
const MAX_TEXT: usize = 400;

pub(super) struct Reporter<'b, 'm> {
    b: &'b Builder<'m>,
    symbols: Symbols<'m>,
    /// If debug information is being stripped, the functions that keep their names.
    public_names: Option<FxHashSet<Id>>,
    global_id: Option<Value>,
    /// The variable, and whether it only holds the flag's address.
    abort_flag: Option<(Value, bool)>,
}

impl<'b, 'm> Reporter<'b, 'm> {
    pub(super) fn new(b: &'b Builder<'m>, options: &Options) -> Self {
        let (module, symbols) = (b.module, Symbols::new(b.module));
        let linked = module.linkages().map(|it| it.target());
        let public = linked.chain(module.entry_points().map(|it| it.function()));
        let abort_flag = module.variables().find_map(|variable| {
            let value = b.value(variable.id())?;
            value.ty.points_into(StorageClass::CrossWorkgroup).then_some(())?;
            let name = symbols.name(value.id)?;
            let indirect = name.strip_prefix(ADDRESS_PREFIX);
            (indirect.unwrap_or(&name) == ABORT_FLAG).then_some((value, indirect.is_some()))
        });
        // Runtimes refuse the two variables for one built-in that linking could leave.
        let global_id = b.built_in(BuiltIn::GlobalInvocationId).or_else(|| {
            let ty = b.type_of(b.size_type().kind, 3);
            (!awaits_linking(b, &options.rules))
                .then(|| b.declare_built_in(BuiltIn::GlobalInvocationId, ty))
        });
        let public_names = options.strip.contains(&Strip::Debug).then(|| public.collect());
        Self { b, symbols, public_names, global_id, abort_flag }
    }

    pub(super) fn write(&self, trap: Site, callee: &Callee) {
        let place = self.source_line(trap, callee);
        match (callee.name.as_str(), trap.inst.arguments()) {
            ("__assert_fail", &[.., text, file, line, _]) => {
                self.assertion(trap, [text, file, line])
            }
            ("llvm.trap", _) => {
                let cause = callee.facts.metadata.first().map(|it| format!(": {}", escaped(it)));
                self.print(trap, place, &cause.unwrap_or_default())
            }
            ("llvm.ubsantrap", _) => self.print(trap, place, ": a sanitizer's check failed"),
            (name, _) => {
                self.print(trap, place, &format!(": {} was called", quoted(&demangle(name))))
            }
        }
        self.set_abort_flag();
    }

    fn source_line(&self, trap: Site, callee: &Callee) -> Place {
        let location = callee.facts.location.clone().or_else(|| self.b.module.location(trap));
        let location = location.filter(|_| self.public_names.is_none())?;
        Some((location.file, self.b.word(location.line)))
    }

    fn assertion(&self, trap: Site, [text, file, line]: [Id; 3]) {
        let b = self.b;
        let place = match &possible_literals(b.module, file)[..] {
            [(_, file)] => b.value(line).map(|line| (file.clone(), line)),
            _ => None,
        };
        let print = |text: Option<&str>| {
            let subject =
                text.map_or("an assertion".into(), |it| format!("assertion {}", quoted(it)));
            self.print(trap, place.clone(), &format!(": {subject} failed"));
        };
        match (&possible_literals(b.module, text)[..], b.value(text)) {
            ([(variable, text_there)], _) if variable.id == b.module.uncast(text) => {
                print(Some(text_there))
            }
            (literals, Some(pointer)) => self.choose(pointer, literals, &print),
            (_, None) => print(None),
        }
    }

    /// Calls `print` with the text of the literal that `pointer` points to at run time.
    fn choose(&self, pointer: Value, literals: &[(Value, String)], print: &dyn Fn(Option<&str>)) {
        let b = self.b;
        let Some(((variable, text), others)) = literals.split_first() else { return print(None) };
        let variable = b.use_variable(*variable);
        let start =
            if variable.ty.kind == pointer.ty.kind { variable } else { b.generic(variable) };
        let found = || {
            print(Some(text));
            []
        };
        let go_on = || {
            self.choose(pointer, others, print);
            []
        };
        b.if_else(b.eq(b.address(pointer), b.address(start)), found, go_on);
    }

    /// `cause` must already be escaped for a format string.
    fn print(&self, trap: Site, place: Place, cause: &str) {
        let b = self.b;
        let (mut format, mut args) = (String::from("trap"), Vec::new());
        let is_named = self.public_names.as_ref().is_none_or(|it| it.contains(&trap.function));
        if let Some(name) = self.symbols.name(trap.function).filter(|_| is_named) {
            format += &format!(" in {}", quoted(&demangle(&name)));
        }
        if let Some((file, line)) = place {
            format += &format!(" at {}:%u", escaped(&file));
            args.push(line);
        }
        if let Some(variable) = self.global_id {
            let ty =
                b.module.pointee(variable.ty).unwrap_or_else(|| b.type_of(b.size_type().kind, 3));
            let number = if ty.bits() == 64 { "%lu" } else { "%u" };
            format += &format!(", work-item ({number}, {number}, {number})");
            // Intel's runtime stops vectorizing a kernel that itself reads the other dimensions.
            let variable = b.use_variable(variable);
            let read = |[]: [Value; 0]| b.op(Op::Load, ty, &[variable]);
            args.extend(b.lanes(b.shared_with(
                FunctionControl::DONT_INLINE,
                "global_id",
                ty,
                [],
                read,
            )));
        }
        b.printf(&format!("{format}{cause}\n"), &args);
    }

    fn set_abort_flag(&self) {
        let (b, Some((variable, is_indirect))) = (self.b, self.abort_flag) else { return };
        let (word, mut flag) = (b.int_type(32), b.use_variable(variable));
        if is_indirect {
            let size = b.size_type();
            let address = b.load(size, b.pointer_to(flag, size), Access::aligned(size.bits() / 8));
            let pointer = b.pointer_type(StorageClass::CrossWorkgroup as u32, word);
            flag = b.op(Op::ConvertUToPtr, pointer, &[address]);
        }
        b.store(b.pointer_to(flag, word), b.word(1), Access::aligned(4));
    }
}

/// A file and a line in it.
type Place = Option<(String, Value)>;

/// Whether the module is a library, or calls a function that neither a rule nor a runtime supplies.
fn awaits_linking(b: &Builder, rules: &RuleSet) -> bool {
    let is_foreign = |callee: &Callee| {
        rules.get(&callee.name).is_none()
            && !opencl_c::is_built_in(&callee.name)
            && b.target.supplier(&callee.name).is_none()
    };
    let calls = marker::find(b.module, is_foreign).unwrap_or_default();
    !b.module.has(Op::EntryPoint) || calls.iter().any(|call| is_foreign(&call.callee))
}

/// Escapes text from the module for a format string, so that it prints on one line.
fn escaped(text: &str) -> String {
    printable(&shortened(text, MAX_TEXT)).replace('%', "%%")
}

fn quoted(text: &str) -> String {
    format!("`{}`", escaped(text))
}
