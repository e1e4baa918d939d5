//! Turns each cycle of the call graph into a loop over an explicit stack.
//!
//! A function of the cycle becomes a *step*, which runs until it calls within the cycle or returns.
//! It then gives the offset of the frame that is to go on, whose *state* says where. The function
//! itself keeps its type: it holds the stack, writes the first frame and runs the loop.
//!
//! ```text
//! int f(int n) {                  int f.step(stack, frame, state) {
//!   if (n == 0) return 1;           if (state == 1) goto resume;
//!   return n * f(n - 1);            if (frame.n == 0) { frame.result = 1; return frame.caller; }
//! }                                 frame.state = 1; next = {frame, 0, frame.n - 1}; return next;
//!                                 resume:
//!                                   frame.result = frame.n * next.result; return frame.caller;
//!                                 }
//! ```
//!
//! Frames never move, so a local keeps its address. A tail call reuses the frame, unless that has
//! locals. The stack has room for one frame past its size, so a call checks only where the next begins.

use rustc_hash::{FxHashMap, FxHashSet};

use super::frames::{self, CALLER, Frame, STATE, restore, save};
use super::stack::Stack;
use super::steps::{self, Cycle};
use crate::diagnostic::{Code, Diagnostic, Error, Result, demangle};
use crate::ir::context::{IrContext, at_first_instruction};
use crate::ir::detect;
use crate::ir::pass::Pass;
use crate::ir::quirks::Quirks;
use crate::llvm::{Access, Ir, Space, Value};
use crate::module::Graph;

/// Moves locals into registers, and turns calls into loops where that needs no stack.
pub(crate) const TAIL_CALLS: Pass = Pass::prepare(
    "tail-calls",
    |cx| cx.is_affected_by(Quirks::RECURSION),
    |ir, cx| {
        let is_recursive = |it: Value| cx.affects_function(it, Quirks::RECURSION);
        ir.run_passes(&[c"sroa,simplifycfg,tailcallelim"], is_recursive);
        Ok(())
    },
);

pub(crate) const PASS: Pass =
    Pass::prepare("recursion", |cx| cx.is_affected_by(Quirks::RECURSION), run);

/// The caller of the first frame.
const NO_FRAME: u32 = u32::MAX;

/// Parts of the names of the built-ins that all work-items of a group must reach together.
const COLLECTIVE: [&str; 5] = ["barrier", "Barrier", "work_group_", "sub_group_", "__spirv_Group"];

fn run(ir: &Ir, cx: &IrContext) -> Result<()> {
    let graph = ir.call_graph();
    let collective = reaching_collectives(ir, &graph);
    let mut steps = FxHashSet::default();
    // The judge reports a cycle that stays.
    for functions in graph.cycles(ir.definitions()).iter().filter(|it| can_lower(ir, it)) {
        if collective.contains(&functions[0]) {
            cx.say(collective_warning(functions[0]));
        }
        steps.extend(lower(ir, functions, cx.stack_size)?);
    }
    // What followed a tail call is unreachable now.
    ir.run_passes(&[c"unreachableblockelim", c"simplifycfg"], |it| steps.contains(&it));
    Ok(())
}

fn can_lower(ir: &Ir, functions: &[Value]) -> bool {
    let members = FxHashSet::from_iter(functions);
    functions.iter().all(|&function| {
        let is_as_declared = |call: Value| {
            call.callee()
                .is_none_or(|it| !members.contains(&it) || call.called_type() == it.object_type())
        };
        let values = function.parameters().chain(function.instructions());
        let mut types = values.flat_map(|it| [it.ty(), it.object_type().unwrap_or(it.ty())]);
        !function.is_kernel()
            && !detect::is_variadic(function)
            && types.all(|ty| frames::can_hold(ir, ty))
            && function.instructions().all(is_as_declared)
    })
}

fn reaching_collectives<'ir>(ir: &'ir Ir, graph: &Graph<Value<'ir>>) -> FxHashSet<Value<'ir>> {
    let is_collective =
        |it: &Value| !it.has_body() && COLLECTIVE.iter().any(|part| it.name().contains(part));
    graph.reaching(
        ir.functions().filter(is_collective).flat_map(Value::users).filter_map(Value::function),
    )
}

fn collective_warning(function: Value) -> Diagnostic {
    let name = demangle(&function.name());
    let message = format!("the recursive `{name}` reaches a barrier or a function of a group");
    Diagnostic::warning(Code::Caveat, message)
        .at(function.location())
        .note("the recursion became a loop, so all work-items of the group must make the same recursive calls")
}

/// Returns the steps.
fn lower<'ir>(ir: &'ir Ir, functions: &[Value<'ir>], stack_size: u32) -> Result<Vec<Value<'ir>>> {
    let mut cycle = Cycle {
        ir,
        stack_size,
        align: functions.iter().map(|&it| frames::alignment(ir, it)).fold(1, u32::max),
        members: (0..)
            .zip(functions)
            .map(|(state, &it)| (it, (state, Frame::of(ir, it))))
            .collect(),
        states: functions.iter().map(|&it| steps::declare(ir, it)).collect(),
    };
    let (steps, mut largest) = (cycle.states.clone(), 0);
    for (&function, &step) in functions.iter().zip(&steps) {
        largest = largest.max(cycle.define_step(function, step));
    }
    let Some(size) = i32::try_from(largest + u64::from(stack_size)).ok().map(i32::cast_unsigned)
    else {
        let error = Diagnostic::error(
            Code::Recursion,
            "a recursive function has more than 1 GiB of locals",
        );
        return Err(Error::unsupported(at_first_instruction(
            error,
            &Vec::from_iter(steps[0].instructions()),
        )));
    };
    let run = cycle.define_loop(&steps);
    functions.iter().for_each(|&function| cycle.define_entry(function, run, size));
    Ok(steps)
}

impl<'ir> Cycle<'ir> {
    /// Defines the function that runs steps until the first frame has returned.
    fn define_loop(&self, steps: &[Value<'ir>]) -> Value<'ir> {
        let (ir, word, access) = (self.ir, self.ir.int(32), Access::aligned(4));
        let function =
            ir.internal_function("recursion.loop", ir.void(), &[ir.int(8).pointer(Space::PRIVATE)]);
        function.set_attribute("convergent", steps.iter().any(|it| it.has_attribute("convergent")));
        let base = function.parameters().next().unwrap_or(function);
        let at = ir.define(function);
        let (current, header) = (at.alloca(word, 4), ir.append_block(function));
        at.store(word.null(), current, 0, access);
        at.branch(header);

        let top = ir.at_end(header);
        let offset = top.load(word, current, 0, access);
        let address = Stack { ir, base, size: self.stack_size }.address(&top, offset);
        let state = restore(&top, word, address, STATE);
        let blocks = FxHashMap::from_iter(steps.iter().map(|&it| (it, ir.append_block(function))));
        let cases = (0..)
            .zip(&self.states)
            .filter(|it| *it.1 != steps[0])
            .map(|(state, step)| (state, blocks[step]));
        top.switch(state, &Vec::from_iter(cases), blocks[&steps[0]]);

        let (latch, exit) = (ir.append_block(function), ir.append_block(function));
        for step in steps {
            let at = ir.at_end(blocks[step]);
            at.store(at.call(*step, &[base, offset, state]), current, 0, access);
            at.branch(latch);
        }
        let at = ir.at_end(latch);
        at.branch_if(
            at.equals(at.load(word, current, 0, access), word.number(NO_FRAME)),
            exit,
            header,
        );
        ir.at_end(exit).ret(None);
        function
    }

    /// Gives a function of the cycle a new body, for the calls from outside.
    fn define_entry(&self, function: Value<'ir>, run: Value<'ir>, size: u32) {
        let (ir, word, (state, frame)) = (self.ir, self.ir.int(32), &self.members[&function]);
        let at = ir.define(function);
        let base = at.offset(at.alloca(ir.int(8).array(size), self.align), 0);
        save(&at, word.number(NO_FRAME), base, CALLER);
        save(&at, word.number(*state), base, STATE);
        frame.pass(&at, base, &Vec::from_iter(function.parameters()));
        at.call(run, &[base]);
        let ty = frames::result_type(function);
        at.ret(Some(restore(&at, ty, base, frames::result_offset(ir, ty))));
        if !function.is_visible() {
            ir.erase_unused(function);
        }
    }
}
