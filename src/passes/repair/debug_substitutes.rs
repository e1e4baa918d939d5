//! Substitutes for faulty debug records, so that the records which refer to them can stay.
//!
//! The three debug instruction sets have the same numbers for the records that are handled here.

use spirv::{NonsemanticShaderDebuginfo100Op as ShaderDebug, Op, OpenclDebuginfo100Op as Debug};

use crate::module::{Edits, ExtSet, Id, Inst, Module, Section, Words, encode, string_words};

const TYPE_NAME: &str = "<unknown>";

pub(super) struct Substitutes<'m> {
    module: &'m Module,
    /// The type of the constants in debug records.
    integer: Option<Id>,
    /// The name of an unspecified type and the constant 0, once they are declared.
    declared: Option<(Id, Id)>,
}

impl<'m> Substitutes<'m> {
    pub(super) fn new(module: &'m Module) -> Self {
        let integer = module.find(Op::TypeInt).find(|it| it.width() == 32 && it.signedness() == 0);
        Self { module, integer: integer.map(Inst::id), declared: None }
    }

    /// Whether a global record has a substitute. A substitute has none, so that dropping terminates.
    /// A composite type has none either, because it is also a scope.
    pub(super) fn can_replace(&self, record: Inst) -> bool {
        use Debug::*;
        let module = self.module;
        match module.set_of(record).filter(|it| it.is_debug()).and(Debug::from_u32(record.number()))
        {
            Some(DebugTypeFunction) => {
                record.from(5).len() > 1 && record.from(6) != [record.type_id()]
            }
            Some(DebugTypeBasic) if module.string(record.word(5)).as_deref() == Some(TYPE_NAME) => {
                false
            }
            Some(DebugTypeBasic | DebugTypePointer | DebugTypeQualifier | DebugTypeArray)
            | Some(DebugTypeVector | DebugTypedef | DebugTypeEnum | DebugTypePtrToMember) => {
                self.integer.is_some()
            }
            _ => false,
        }
    }

    /// The substitute for a global record: a type without a size or an encoding, or a function type without parameters.
    pub(super) fn of(&mut self, record: Inst, edits: &mut Edits) -> Option<Words> {
        if !self.can_replace(record) {
            return None;
        }
        if record.number() == Debug::DebugTypeFunction as u32 {
            let flags_and_result = [record.word(5), record.type_id()];
            return Some(with_operands(record, record.number(), &flags_and_result));
        }
        let integer = self.integer?;
        let (name, zero) = *self.declared.get_or_insert_with(|| {
            let (name, zero) = (edits.fresh_id(), edits.fresh_id());
            let string = [vec![name], string_words(TYPE_NAME)].concat();
            edits.append(Section::Strings, &encode(Op::String, &string));
            edits.append(Section::Globals, &encode(Op::Constant, &[integer, zero, 0]));
            (name, zero)
        });
        let operands: &[u32] = match self.module.set_of(record) {
            Some(ExtSet::ShaderDebug) => &[name, zero, zero, zero],
            _ => &[name, zero, 0],
        };
        Some(with_operands(record, Debug::DebugTypeBasic as u32, operands))
    }

    /// Ends the previous scope or line, which would otherwise cover the code that follows.
    pub(super) fn in_function(record: Inst) -> Option<Words> {
        let end = match ShaderDebug::from_u32(record.number())? {
            ShaderDebug::DebugScope => ShaderDebug::DebugNoScope,
            ShaderDebug::DebugLine => ShaderDebug::DebugNoLine,
            _ => return None,
        };
        Some(with_operands(record, end as u32, &[]))
    }
}

fn with_operands(record: Inst, number: u32, operands: &[u32]) -> Words {
    let head = [record.type_id(), record.id(), record.set(), number];
    encode(Op::ExtInst, &[&head, operands].concat())
}
