//! Rewrites one function of a cycle as a step. `recursion.rs` explains the scheme.

use rustc_hash::{FxHashMap, FxHashSet};

use super::frames::{self, CALLER, Frame, STATE, restore, save};
use super::spills;
use super::stack::{self, Stack};
use crate::ir::detect;
use crate::ir::memory::{dynamic_allocas, is_lifetime};
use crate::ir::signatures;
use crate::llvm::{Access, Block, Cursor, Ir, Place, Space, Value, opcode};

/// The functions of one cycle.
pub(super) struct Cycle<'ir> {
    pub(super) ir: &'ir Ir,
    pub(super) stack_size: u32,
    /// What each frame is aligned to.
    pub(super) align: u32,
    /// The state in which each function starts, and the layout of its parameters.
    pub(super) members: FxHashMap<Value<'ir>, (u32, Frame<'ir>)>,
    /// The step that handles each state.
    pub(super) states: Vec<Value<'ir>>,
}

/// The step takes over the function's debug information, since it gets the code.
pub(super) fn declare<'ir>(ir: &'ir Ir, function: Value<'ir>) -> Value<'ir> {
    let (name, word) = (function.name(), ir.int(32));
    let ty = word.function(&[ir.int(8).pointer(Space::PRIVATE), word, word], false);
    let step = ir.function_for(function, ty, function);
    ir.pass_name(step, function);
    ir.rename(step, &format!("{name}.step"));
    ir.make_internal(step);
    step.copy_attributes(Place::Function, function, Place::Function);
    signatures::drop_memory_attributes(step);
    ["optnone", "noinline", "noreturn"].iter().for_each(|it| step.set_attribute(it, false));
    step
}

/// A step while it is written.
struct Step<'ir> {
    stack: Stack<'ir>,
    /// The offset and the address of its frame.
    offset: Value<'ir>,
    address: Value<'ir>,
    /// The offset that follows the frame.
    end: Value<'ir>,
    /// The variable that holds the first free offset, if the function has dynamic allocas.
    top: Option<Value<'ir>>,
}

impl<'ir> Cycle<'ir> {
    /// Moves the code of a function into its step, and returns the size of its frame.
    pub(super) fn define_step(&mut self, function: Value<'ir>, step: Value<'ir>) -> u64 {
        let (ir, word) = (self.ir, self.ir.int(32));
        let mut frame = self.members[&function].1.clone();
        let dynamic = dynamic_allocas(function);
        ir.move_body(function, step);
        let code = Vec::from_iter(step.instructions());
        let start = code[0];

        // All that this block defines is there after a resumption too.
        let (entry, parameters) = (ir.define(step), Vec::from_iter(step.parameters()));
        let stack = Stack { ir, base: parameters[0], size: self.stack_size };
        let (offset, address) = (parameters[1], stack.address(&entry, parameters[1]));
        let end = entry.binary(opcode::ADD, offset, word.undef());
        let top = (!dynamic.is_empty()).then(|| entry.offset(address, frame.reserve_value(word)));
        let own = Step { stack, offset, address, end, top };
        let has_locals = move_locals(&entry, function, &code, &dynamic, &mut frame, address);
        let first = ir.append_block(step);
        let at = ir.at_end(first);
        top.into_iter().for_each(|top| at.store(end, top, 0, Access::aligned(4)));
        at.branch(start.block());
        match top {
            Some(top) => stack.allocate(step, &dynamic, top),
            None => stack::drop_saves(ir, step),
        }

        let mut resumptions = Vec::new();
        let calls = code
            .iter()
            .filter_map(|&it| Some((it, it.callee().filter(|it| self.members.contains_key(it))?)));
        let calls = Vec::from_iter(
            calls.map(|(call, callee)| (call, callee, !has_locals && is_tail_call(call))),
        );
        for (call, callee, is_tail) in calls {
            let resumption = (!is_tail).then_some(self.states.len() as u32);
            let next = self.lower_call(&own, call, callee, resumption);
            if let Some(state) = resumption {
                self.states.push(step);
                resumptions.push((state, next));
            }
        }
        for &ret in code.iter().filter(|it| it.has_opcode(opcode::RETURN)) {
            let at = ir.before(ret);
            for result in ret.operands() {
                save(&at, result, address, frames::result_offset(ir, result.ty()));
            }
            at.ret(Some(restore(&at, word, address, CALLER)));
            ir.erase(ret);
        }
        let cases =
            Vec::from_iter(resumptions.into_iter().map(|(state, next)| (state, next.block())));
        entry.switch(parameters[2], &cases, first);

        spills::spill(ir, step, &mut frame, address);
        let size = frame.size.next_multiple_of(self.align.into());
        ir.set_operand(end, 1, word.number(size));
        size
    }

    /// Replaces a call with a return to the loop, and gives the instruction that then resumes. A call that
    /// has no `resumption` is a tail call.
    fn lower_call(
        &self,
        own: &Step<'ir>,
        call: Value<'ir>,
        callee: Value<'ir>,
        resumption: Option<u32>,
    ) -> Value<'ir> {
        let (ir, word, (state, frame)) = (self.ir, self.ir.int(32), &self.members[&callee]);
        let next_frame = |at: &Cursor<'ir>| match own.top {
            Some(top) => stack::aligned(at, at.load(word, top, 0, Access::aligned(4)), self.align),
            None => own.end,
        };
        let at = ir.before(call);
        let (mut offset, mut address) = (own.offset, own.address);
        if let Some(resumption) = resumption {
            offset = next_frame(&at);
            own.stack.check(call, offset);
            address = own.stack.address(&at, offset);
            save(&at, word.number(resumption), own.address, STATE);
            save(&at, own.offset, address, CALLER);
        }
        save(&at, word.number(*state), address, STATE);
        frame.pass(&at, address, &call.arguments());

        let next = call.next().expect("a call is no terminator");
        ir.split_before(next).ret(Some(offset));
        let at = ir.before(next);
        let address = own.stack.address(&at, next_frame(&at));
        ir.redirect(call, restore(&at, call.ty(), address, frames::result_offset(ir, call.ty())));
        next.block().start()
    }
}

/// Has a step find its parameters and its constant allocas in the frame at `address`. Tells whether
/// the program may hold an address in the frame.
fn move_locals<'ir>(
    at: &Cursor<'ir>,
    function: Value<'ir>,
    code: &[Value<'ir>],
    dynamic: &[Value<'ir>],
    frame: &mut Frame<'ir>,
    address: Value<'ir>,
) -> bool {
    let ir = at.ir;
    let place = |offset, old: Value<'ir>| at.reinterpret(at.offset(address, offset), old.ty());
    for (parameter, &(offset, object)) in function.parameters().zip(&frame.parameters) {
        let new = object.map_or_else(
            || restore(at, parameter.ty(), address, offset),
            |_| place(offset, parameter),
        );
        ir.redirect(parameter, new);
    }
    let dynamic = FxHashSet::from_iter(dynamic);
    let mut has_locals = frame.parameters.iter().any(|it| it.1.is_some());
    for &instruction in code {
        ir.drop_promises(instruction);
        let callee = instruction.callee().map(Value::name).unwrap_or_default();
        if is_lifetime(instruction) || callee == "llvm.experimental.noalias.scope.decl" {
            ir.erase(instruction);
        }
        let Some(ty) = instruction.object_type().filter(|_| instruction.has_opcode(opcode::ALLOCA))
        else {
            continue;
        };
        has_locals = true;
        if !dynamic.contains(&instruction) {
            let size = ir
                .size_of(ty)
                .saturating_mul(detect::alloca_count(instruction).unwrap_or(1).into());
            ir.redirect(
                instruction,
                place(frame.reserve(size, instruction.alignment()), instruction),
            );
        }
    }
    has_locals
}

/// Whether the function returns the call's result, and does nothing else after it.
fn is_tail_call(call: Value) -> bool {
    let Some(next) = call.next() else { return false };
    let (ret, result) = match call.block().successors()[..] {
        [block] if next.next().is_none() => {
            (block.start(), block.start().operands().next().map(|it| incoming(it, call.block())))
        }
        _ => (next, next.operands().next()),
    };
    ret.has_opcode(opcode::RETURN) && result.is_none_or(|it| it == call)
}

/// What a value is at the start of its block, if that is entered from `from`.
fn incoming<'ir>(value: Value<'ir>, from: Block<'ir>) -> Value<'ir> {
    let is_phi = value.has_opcode(opcode::PHI) && from.successors().contains(&value.block());
    let mut entries = value.operands().enumerate().filter(|_| is_phi);
    entries.find(|it| value.block_of_use(it.0) == from).map_or(value, |it| it.1)
}
