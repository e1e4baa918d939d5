//! Applies a legalization scheme to a function.
//!
//! One walk rewrites each instruction that uses or defines an illegal value, and maps that value to
//! its parts. A use that comes before its definition gets temporary parts, which are replaced
//! later.
//!
//! An instruction that the scheme cannot rewrite stays: its operands are joined before it, and its
//! result is split after it. So the code is always correct, and at worst the producer refuses it.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use crate::llvm::{Cursor, Ir, Kind, Type, Value, opcode};

pub(super) type Parts<'ir> = Vec<Value<'ir>>;

/// Describes how one kind of type is split. The methods accept any type: a value that cannot be
/// split is its own single part.
pub(super) trait Scheme<'ir> {
    /// Whether values of this type must be replaced.
    fn splits(&self, ty: Type<'ir>) -> bool;

    fn part_types(&self, ty: Type<'ir>) -> Vec<Type<'ir>>;

    fn split(&self, at: &Cursor<'ir>, whole: Value<'ir>) -> Parts<'ir>;

    fn join(&self, at: &Cursor<'ir>, ty: Type<'ir>, parts: &[Value<'ir>]) -> Value<'ir>;

    /// Emits the replacement of an instruction and returns the parts of its result. `None` keeps
    /// it.
    fn rewrite(&self, site: &Site<'_, 'ir>) -> Option<Parts<'ir>>;
}

/// An instruction that uses or defines an illegal value.
pub(super) struct Site<'a, 'ir> {
    pub(super) instruction: Value<'ir>,
    /// The insertion point before the instruction.
    pub(super) at: Cursor<'ir>,
    driver: &'a Driver<'a, 'ir>,
}

impl<'ir> Site<'_, 'ir> {
    pub(super) fn parts(&self, value: Value<'ir>) -> Parts<'ir> {
        self.driver.parts(&self.at, value)
    }

    /// The parts of one of the instruction's operands.
    pub(super) fn operand(&self, index: usize) -> Parts<'ir> {
        self.parts(self.instruction.operand(index))
    }

    /// Replaces each `extractvalue` of a call's result with what `member` writes for its index.
    /// `None` if the result has any other use.
    pub(super) fn for_each_member(
        &self,
        member: impl Fn(u32, Type<'ir>) -> Parts<'ir>,
    ) -> Option<Parts<'ir>> {
        let users = self.instruction.users();
        users.iter().all(|user| user.indices().len() == 1 && user.operands().count() == 1).then(
            || {
                for user in users {
                    self.driver.replace(&self.at, user, member(user.indices()[0], user.ty()));
                }
                Vec::new()
            },
        )
    }
}

struct Driver<'a, 'ir> {
    scheme: &'a dyn Scheme<'ir>,
    start: Cursor<'ir>,
    parts: RefCell<FxHashMap<Value<'ir>, Parts<'ir>>>,
    /// The visited instructions, and whether each was kept.
    stays: RefCell<FxHashMap<Value<'ir>, bool>>,
}

pub(super) fn run<'ir>(ir: &'ir Ir, function: Value<'ir>, scheme: &dyn Scheme<'ir>) {
    let touches =
        |it: &Value<'ir>| scheme.splits(it.ty()) || it.operands().any(|it| scheme.splits(it.ty()));
    let code = Vec::from_iter(function.instructions().filter(touches));
    // Nothing can be written after a terminator.
    if code.iter().any(|it| it.next().is_none() && scheme.splits(it.ty())) {
        return;
    }
    let driver = Driver {
        scheme,
        start: ir.at_start(function),
        parts: RefCell::default(),
        stays: RefCell::default(),
    };
    for instruction in code {
        if driver.stays.borrow().contains_key(&instruction) {
            continue;
        }
        let site = Site { instruction, at: ir.before(instruction), driver: &driver };
        match driver.rewrite_per_part(&site).or_else(|| scheme.rewrite(&site)) {
            Some(parts) => driver.replace(&site.at, instruction, parts),
            None => driver.keep(&site),
        }
    }
}

impl<'ir> Driver<'_, 'ir> {
    fn parts(&self, at: &Cursor<'ir>, value: Value<'ir>) -> Parts<'ir> {
        if !self.scheme.splits(value.ty()) {
            return self.scheme.split(at, value);
        }
        let mut parts = self.parts.borrow_mut();
        let known = parts.entry(value).or_insert_with(|| match value.kind() {
            // A forward reference. `define` replaces these temporaries.
            Kind::Instruction => {
                let types = self.scheme.part_types(value.ty()).into_iter();
                types.map(|ty| self.start.freeze(ty.undef())).collect()
            }
            _ => self.scheme.split(&self.start, value),
        });
        known.clone()
    }

    fn define(&self, value: Value<'ir>, parts: Parts<'ir>) {
        let early = self.parts.borrow_mut().insert(value, parts.clone()).unwrap_or_default();
        early.into_iter().zip(parts).for_each(|(early, part)| self.start.ir.replace(early, part));
    }

    fn replace(&self, at: &Cursor<'ir>, old: Value<'ir>, parts: Parts<'ir>) {
        self.stays.borrow_mut().insert(old, false);
        if self.scheme.splits(old.ty()) || parts.is_empty() {
            at.ir.erase(old);
            self.define(old, parts);
        } else {
            at.ir.replace(old, self.scheme.join(at, old.ty(), &parts));
        }
    }

    fn keep(&self, &Site { instruction, ref at, .. }: &Site<'_, 'ir>) {
        for (index, operand) in instruction.operands().enumerate() {
            let may_go =
                operand.is(Kind::Instruction) && self.stays.borrow().get(&operand) != Some(&true);
            if may_go && self.scheme.splits(operand.ty()) {
                at.ir.set_operand(
                    instruction,
                    index,
                    self.scheme.join(at, operand.ty(), &self.parts(at, operand)),
                );
            }
        }
        self.stays.borrow_mut().insert(instruction, true);
        // Variables stay together at the start of their function.
        let is_variable = |it: &Value| it.has_opcode(opcode::ALLOCA) && it.operand(0).is_constant();
        let mut later = std::iter::successors(instruction.next(), |it| it.next());
        if let Some(next) =
            later.find(|it| !is_variable(it)).filter(|_| self.scheme.splits(instruction.ty()))
        {
            self.define(instruction, self.scheme.split(&at.ir.before(next), instruction));
        }
    }

    /// Rewrites `phi`, `select` and `freeze`, which apply to each part separately in every scheme.
    fn rewrite_per_part(
        &self,
        site @ &Site { instruction, ref at, .. }: &Site<'_, 'ir>,
    ) -> Option<Parts<'ir>> {
        let types = self.scheme.part_types(instruction.ty()).into_iter().enumerate();
        let of =
            |skipped| Vec::from_iter(instruction.operands().skip(skipped).map(|it| site.parts(it)));
        Some(match instruction.opcode()? {
            opcode::PHI => {
                let incoming = of(0);
                let phi = |(index, ty)| {
                    at.phi(
                        instruction,
                        ty,
                        &Vec::from_iter(incoming.iter().map(|it: &Parts| it[index])),
                    )
                };
                types.map(phi).collect()
            }
            opcode::SELECT if instruction.operand(0).ty().lanes().is_none() => {
                let arms = of(1);
                types
                    .map(|(index, _)| {
                        at.select(instruction.operand(0), arms[0][index], arms[1][index])
                    })
                    .collect()
            }
            opcode::FREEZE => site
                .operand(0)
                .into_iter()
                .map(|it| if it.is(Kind::Undefined) { it.ty().null() } else { at.freeze(it) })
                .collect(),
            _ => return None,
        })
    }
}
