//! Calls, new functions and local variables.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use spirv::{Capability, Decoration, FunctionControl, LinkageType, Op, StorageClass};

use super::splice::Cursor;
use super::{Builder, Value};
use crate::module::{Id, Section, Type, Words, encode, string_words};

#[derive(Default)]
pub(super) struct Functions {
    shared: FxHashMap<(String, Id), Id>,
    /// By linkage name: a function and the words of its type, from the result type on.
    linked: Option<FxHashMap<String, (Id, Words)>>,
    /// By function: the variables to declare in it.
    variables: BTreeMap<Id, Vec<Value>>,
    /// Whether the calls that are written now may go if their results are unused.
    are_calls_removable: bool,
    /// The removable calls, and the helper functions.
    pub(super) removable: Vec<Id>,
}

impl Builder<'_> {
    pub(crate) fn function_type(
        &self,
        result: Type,
        parameters: impl IntoIterator<Item = Id>,
    ) -> Id {
        self.intern(Op::TypeFunction, &[result.id].into_iter().chain(parameters).collect::<Words>())
    }

    pub(crate) fn call(&self, function: Id, result: Type, args: &[Value]) -> Value {
        let operands = [function].into_iter().chain(args.iter().map(|arg| arg.id));
        let call = self.define(Op::FunctionCall, result, operands);
        // A function that the module defines may have side effects, whatever its name.
        let is_modules_own = self.module.function(function).is_some_and(|it| it.has_body());
        let mut functions = self.functions.borrow_mut();
        if functions.are_calls_removable && !is_modules_own {
            functions.removable.push(call.id);
        }
        call
    }

    /// Sets whether the calls that are written from now on are free of side effects.
    pub(crate) fn set_calls_removable(&self, are_removable: bool) {
        self.functions.borrow_mut().are_calls_removable = are_removable;
    }

    /// Calls a helper that `body` defines once for each list of types, so that a long expansion
    /// is not repeated at every use. The helper gets no `OpName`: runtimes take two functions with
    /// one name for the same, even after modules are linked.
    pub(crate) fn shared<const N: usize>(
        &self,
        name: &str,
        result: Type,
        args: [Value; N],
        body: impl FnOnce([Value; N]) -> Value,
    ) -> Value {
        self.shared_with(FunctionControl::NONE, name, result, args, body)
    }

    /// [`shared`](Self::shared), with a hint on inlining.
    pub(crate) fn shared_with<const N: usize>(
        &self,
        control: FunctionControl,
        name: &str,
        result: Type,
        args: [Value; N],
        body: impl FnOnce([Value; N]) -> Value,
    ) -> Value {
        let key = (name.to_owned(), self.function_type(result, args.map(|arg| arg.ty.id)));
        let known = self.functions.borrow().shared.get(&key).copied();
        let function = known.unwrap_or_else(|| {
            let id = self.fresh_id();
            let code = self.function_code(id, control.bits(), result, &args.map(Value::ty), |it| {
                body(std::array::from_fn(|index| it[index]))
            });
            self.append(Section::Definitions, &code);
            let mut functions = self.functions.borrow_mut();
            functions.shared.insert(key, id);
            functions.removable.push(id);
            id
        });
        self.call(function, result, &args)
    }

    /// The code of a function that returns what `body` gives for its parameters.
    pub(crate) fn function_code(
        &self,
        id: Id,
        control: u32,
        result: Type,
        parameters: &[Type],
        body: impl FnOnce(&[Value]) -> Value,
    ) -> Vec<u32> {
        self.aside(id, || {
            let parameters = self.function_head(id, control, result, parameters);
            self.start_block(self.fresh_id());
            let entry = self.cursor.borrow().code.len();
            match body(&parameters) {
                _ if result.is_void() => self.emit(Op::Return, &[]),
                value => self.emit(Op::ReturnValue, &[value.id]),
            }
            self.emit(Op::FunctionEnd, &[]);
            let variables = self.functions.borrow_mut().variables.remove(&id).unwrap_or_default();
            self.cursor.borrow_mut().code.splice(entry..entry, declarations(&variables));
        })
    }

    /// Runs `write` for another function and returns its code. The current position is kept.
    fn aside(&self, function: Id, write: impl FnOnce()) -> Vec<u32> {
        let waiting = self.cursor.replace(Cursor { function, ..Cursor::default() });
        write();
        self.cursor.replace(waiting).code
    }

    fn function_head(&self, id: Id, control: u32, result: Type, parameters: &[Type]) -> Vec<Value> {
        let ty = self.function_type(result, parameters.iter().map(|ty| ty.id));
        self.emit(Op::Function, &[result.id, id, control, ty]);
        parameters.iter().map(|&ty| self.op(Op::FunctionParameter, ty, &[])).collect()
    }

    /// Gives each of `parameters` the decorations of its counterpart in `function`. They say how
    /// an argument is passed.
    pub(crate) fn pass_like(&self, function: Id, parameters: &[Value]) {
        let counterparts =
            self.module.function(function).into_iter().flat_map(|it| it.parameters());
        for (old, new) in counterparts.map(|inst| inst.id()).zip(parameters) {
            for decoration in self.module.decorations_of(old) {
                self.append(Section::Annotations, &decoration.with_target(new.id));
            }
        }
    }

    /// Calls the function of this linkage name in place of `replaced`. Unless the module has
    /// that function, it is imported.
    pub(crate) fn call_linked(
        &self,
        name: &str,
        replaced: Id,
        control: FunctionControl,
        result: Type,
        args: &[Value],
    ) -> Value {
        let (function, types) = self.linked(name).unwrap_or_else(|| {
            let types = [result.id].into_iter().chain(args.iter().map(|arg| arg.ty.id)).collect();
            let import = (self.import(name, replaced, control, result, args), types);
            let mut functions = self.functions.borrow_mut();
            functions.linked.get_or_insert_default().insert(name.into(), Clone::clone(&import));
            import
        });
        let types: Vec<Type> = types.iter().map(|&id| self.ty(id)).collect();
        let converted = || {
            let (&returned, parameters) =
                types.split_first().filter(|it| it.1.len() == args.len())?;
            let args = args.iter().zip(parameters).map(|(&arg, &ty)| self.coerce(arg, ty));
            self.coerce(self.call(function, returned, &args.collect::<Option<Vec<_>>>()?), result)
        };
        converted().unwrap_or_else(|| {
            self.refuse("would call a function that the module declares with other types");
            self.undef(result)
        })
    }

    /// Whether the module has a body for the function of this linkage name.
    pub(crate) fn defines(&self, name: &str) -> bool {
        self.linked(name)
            .and_then(|(id, _)| self.module.function(id))
            .is_some_and(|it| it.has_body())
    }

    fn linked(&self, name: &str) -> Option<(Id, Words)> {
        let by_name = || {
            let functions = self.module.linkages().filter_map(|linkage| {
                let function =
                    self.module.def(linkage.target()).filter(|it| it.is(Op::Function))?;
                let types =
                    Words::from_slice(self.module.def(function.function_type())?.operands());
                Some((linkage.name(), (linkage.target(), types)))
            });
            functions.collect()
        };
        self.functions.borrow_mut().linked.get_or_insert_with(by_name).get(name).cloned()
    }

    fn import(
        &self,
        name: &str,
        replaced: Id,
        control: FunctionControl,
        result: Type,
        args: &[Value],
    ) -> Id {
        self.require(Capability::Linkage);
        let id = self.fresh_id();
        let code = self.aside(id, || {
            let parameters: Vec<Type> = args.iter().map(|arg| arg.ty).collect();
            self.pass_like(replaced, &self.function_head(id, control.bits(), result, &parameters));
            self.emit(Op::FunctionEnd, &[]);
        });
        let linkage = [id, Decoration::LinkageAttributes as u32];
        let linkage = [&linkage, &string_words(name)[..], &[LinkageType::Import as u32]].concat();
        self.append(Section::Declarations, &code);
        self.append(Section::Annotations, &encode(Op::Decorate, &linkage));
        id
    }

    /// A local variable for a value of type `ty`. All callers in one function get the same one,
    /// so each must read it before it asks for another.
    pub(crate) fn scratch(&self, ty: Type) -> Value {
        let ty = self.pointer_type(StorageClass::Function as u32, ty);
        let mut functions = self.functions.borrow_mut();
        let variables = functions.variables.entry(self.cursor.borrow().function).or_default();
        variables.iter().copied().find(|variable| variable.ty == ty).unwrap_or_else(|| {
            variables.push(Value { id: self.fresh_id(), ty });
            variables[variables.len() - 1]
        })
    }

    pub(super) fn declare_variables(&self) {
        for (&function, variables) in &self.functions.borrow().variables {
            if let Some(function) = self.module.function(function) {
                self.insert_after(function.body_start(), &declarations(variables));
            }
        }
    }
}

fn declarations(variables: &[Value]) -> Vec<u32> {
    let class = StorageClass::Function as u32;
    variables.iter().flat_map(|it| encode(Op::Variable, &[it.ty.id, it.id, class])).collect()
}
