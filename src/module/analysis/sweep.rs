//! Removes the instructions that a rewrite has left unused.
//!
//! This is not general dead-code elimination. It starts from the ids whose uses a pass has removed,
//! so code that was already dead in the input stays. Those ids and their operands are assumed dead,
//! and each that a live instruction uses is then marked live again.

use spirv::{Decoration, FunctionControl, MemoryAccess, Op};

use crate::module::{Edits, ExtSet, Id, IdSet, Inst, Module, builtins};

impl Module {
    /// The edits that remove each of `maybe_unused`, and what it uses in turn, unless it is still
    /// needed or has an effect. The calls and functions in `removable` are known to have none.
    pub(crate) fn sweep(&self, maybe_unused: Vec<Id>, removable: &[Id]) -> Edits {
        let purity = Purity::new(self, removable);
        let mut dead = IdSet::new(self.bound);
        let mut candidates = Vec::new();
        let mut pending = maybe_unused;
        while let Some(id) = pending.pop() {
            if !dead.contains(id)
                && let Some(def) = self.def(id).filter(|def| purity.is_removable(*def))
            {
                dead.insert(id);
                candidates.push(def);
                self.for_each_use(def, |used| pending.push(used));
            }
        }

        // Assuming all candidates dead, and reviving those in use, also catches cycles of phis.
        let mut in_dead_function = false;
        for inst in self.range(0..if dead.is_empty() { 0 } else { self.len() }) {
            if inst.is(Op::Function) {
                in_dead_function = dead.contains(inst.id());
            }
            if !dead.contains_any(inst.from(1))
                || inst.result().is_some_and(|id| dead.contains(id))
                || (in_dead_function && inst.is(Op::FunctionParameter))
            {
                continue;
            }
            match inst.annotated() {
                // A constant that is a built-in has a meaning without any use.
                Some(_) if !inst.is(Op::DecorateId) && !inst.decorates(Decoration::BuiltIn) => {}
                _ if inst.is(Op::GroupDecorate) => {}
                _ => self.for_each_use(inst, |used| pending.push(used)),
            }
            while let Some(id) = pending.pop() {
                if let Some(def) = self.def(id).filter(|_| dead.remove(id)) {
                    self.for_each_use(def, |used| pending.push(used));
                    let parameters = self.function(id).into_iter().flat_map(|it| it.parameters());
                    pending.extend(parameters.map(|parameter| parameter.type_id()));
                }
            }
        }

        let mut edits = Edits::new(self);
        for def in candidates.iter().filter(|def| def.result().is_some_and(|id| dead.contains(id)))
        {
            match self.function(def.id()).filter(|_| def.is(Op::Function)) {
                Some(function) => function.insts().for_each(|inst| edits.remove(inst)),
                None => edits.remove(*def),
            }
        }
        edits
    }
}

struct Purity<'m> {
    module: &'m Module,
    removable: IdSet,
    pure_builtins: IdSet,
    /// A decoration can make a plain-looking load volatile.
    has_volatile_objects: bool,
}

impl<'m> Purity<'m> {
    fn new(module: &'m Module, removable: &[Id]) -> Self {
        let imports = module.imported_functions();
        let pure = imports.filter(|import| {
            let control = module.def(import.target()).map_or(0, |function| function.control());
            builtins::is_pure_function(&import.name(), FunctionControl::from_bits_truncate(control))
        });
        let volatile = Decoration::Volatile;
        Self {
            module,
            removable: IdSet::of(module.bound, removable.iter().copied()),
            pure_builtins: IdSet::of(module.bound, pure.map(|import| import.target())),
            has_volatile_objects: module.decorations(volatile).next().is_some()
                || module.find(Op::MemberDecorate).any(|inst| inst.decoration() == volatile as u32),
        }
    }

    fn is_removable(&self, inst: Inst) -> bool {
        use Op::*;
        let between = |first: Op, last: Op| (first..=last).contains(&inst.op());
        match inst.op() {
            _ if self.removable.contains(inst.id()) => true,
            Function => self.module.function(inst.id()).is_some_and(|it| !it.has_body()),
            FunctionCall => self.pure_builtins.contains(inst.callee()),
            ExtInst => {
                self.module.set_of(inst) == Some(ExtSet::OpenCl)
                    && builtins::is_pure_instruction(inst.number())
            }
            Load => {
                let plain = MemoryAccess::ALIGNED | MemoryAccess::NONTEMPORAL;
                !self.has_volatile_objects
                    && inst.memory_operands().first().is_none_or(|mask| mask & !plain.bits() == 0)
            }
            // A composite may continue in the next instruction, which has no id to follow.
            TypeStruct | ConstantComposite => inst.words.len() < 0xFFFF,
            TypeVoid
            | TypeBool
            | TypeInt
            | TypeFloat
            | TypeVector
            | TypeArray
            | TypeRuntimeArray
            | TypePointer
            | TypeFunction
            | TypeUntypedPointerKHR => true,
            ConstantTrue | ConstantFalse | Constant | ConstantNull | SpecConstantOp | Undef => true,
            String | ExtInstImport | Phi => true,
            _ if inst.is_access_chain() => true,
            // The composite, conversion, arithmetic, relational and bit instructions.
            _ => between(VectorExtractDynamic, Transpose) || between(ConvertFToU, BitCount),
        }
    }
}
