//! Named accessors for operands, so that each operand's position is written down once.
//!
//! An accessor returns 0 or an empty slice if the instruction has no such operand or is truncated.

use spirv::{Decoration, Op, StorageClass};

use super::{Id, Inst, Words};

/// Defines a method for each operand: its position for some opcodes, then that for others.
macro_rules! operands {
    ($read:ident -> $result:ty {
        $($(#[$doc:meta])* $name:ident: $($($op:ident)|+ => $index:literal),+;)*
    }) => {
        impl<'m> Inst<'m> {$(
            $(#[$doc])*
            #[inline]
            pub(crate) fn $name(self) -> $result {
                $(if $(self.is(Op::$op))||+ {
                    return self.$read($index);
                })+
                Default::default()
            }
        )*}
    };
}

operands!(word -> u32 {
    capability: Capability => 1;
    /// What is named or decorated, or the entry point that has a mode.
    target: Name | MemberName | ExecutionMode | ExecutionModeId => 1,
        Decorate | DecorateId | DecorateString | MemberDecorate | MemberDecorateString => 1;
    mode: ExecutionMode | ExecutionModeId => 2;
    decoration: Decorate | DecorateId | DecorateString => 2, MemberDecorate | MemberDecorateString => 3;
    /// The first parameter of a decoration.
    decoration_value: Decorate => 3, MemberDecorate => 4;
    member: MemberName | MemberDecorate => 2;

    width: TypeInt | TypeFloat => 2;
    signedness: TypeInt => 3;
    element_type: TypeVector | TypeArray => 2;
    lanes: TypeVector => 3;
    pointee: TypePointer => 3;
    dimension: TypeImage => 3;
    depth: TypeImage => 4;
    arrayed: TypeImage => 5;
    multisampled: TypeImage => 6;
    /// 1 for an image that is sampled, 2 for one that is read and written.
    sampled: TypeImage => 7;
    storage_class: TypePointer | TypeUntypedPointerKHR => 2, Variable | UntypedVariableKHR => 3;
    initializer: Variable => 4, UntypedVariableKHR => 5;
    /// The type that an instruction on untyped pointers takes the memory to have.
    data_type: UntypedVariableKHR => 4, UntypedAccessChainKHR | UntypedInBoundsAccessChainKHR => 3,
        UntypedPtrAccessChainKHR | UntypedInBoundsPtrAccessChainKHR => 3;
    /// The opcode that a specialization constant applies.
    operation: SpecConstantOp => 3;

    /// The mask of hints.
    control: Function | LoopMerge => 3;
    function_type: Function => 4;
    callee: FunctionCall => 3;
    /// The import of an extended instruction's set.
    set: ExtInst | ExtInstWithForwardRefsKHR => 3;
    /// Which instruction of its set this is.
    number: ExtInst | ExtInstWithForwardRefsKHR => 4;

    /// The memory that is read or written; the target of a copy.
    pointer: Load => 3, Store | CopyMemory | CopyMemorySized | LifetimeStart | LifetimeStop => 1;
    stored_value: Store => 2;
    copy_source: CopyMemory | CopyMemorySized => 2;
    copy_size: CopyMemorySized => 3;

    selector: Switch => 1;
    merge_block: LoopMerge | SelectionMerge => 1;
    continue_target: LoopMerge => 2;
});

operands!(from -> &'m [u32] {
    arguments: FunctionCall => 4, ExtInst | ExtInstWithForwardRefsKHR => 5;
    mode_operands: ExecutionMode | ExecutionModeId => 3;
    memory_operands: Store | CopyMemory => 3, Load | CopyMemorySized => 4;
});

impl<'m> Inst<'m> {
    /// The result id.
    #[inline]
    pub(crate) fn id(self) -> Id {
        self.result().unwrap_or(0)
    }

    /// The type of the result.
    #[inline]
    pub(crate) fn type_id(self) -> Id {
        self.result_type().unwrap_or(0)
    }

    /// The words after the result id.
    pub(crate) fn operands(self) -> &'m [u32] {
        self.from(usize::from(self.shape().result_word) + 1)
    }

    /// One of the [`operands`](Self::operands), from 0.
    pub(crate) fn operand(self, index: usize) -> u32 {
        self.operands().get(index).copied().unwrap_or(0)
    }

    /// The id that this instruction only names or decorates.
    pub(crate) fn annotated(self) -> Option<Id> {
        let is_mode = self.is(Op::ExecutionMode) || self.is(Op::ExecutionModeId);
        Some(self.target()).filter(|&target| target != 0 && !is_mode)
    }

    /// The storage class of a variable or of a pointer type.
    pub(crate) fn class(self) -> Option<StorageClass> {
        let has_one =
            self.is_variable() || matches!(self.op(), Op::TypePointer | Op::TypeUntypedPointerKHR);
        StorageClass::from_u32(self.storage_class()).filter(|_| has_one)
    }

    /// The members of a struct, or the element of an array, a matrix or a vector.
    pub(crate) fn member_types(self) -> &'m [Id] {
        match self.op() {
            Op::TypeStruct => self.operands(),
            Op::TypeArray | Op::TypeRuntimeArray | Op::TypeMatrix | Op::TypeVector => {
                self.operands().get(..1).unwrap_or_default()
            }
            _ => &[],
        }
    }

    /// The index of the word with the memory scope of an atomic or a barrier. The semantics follow it.
    pub(crate) fn scope_word(self) -> Option<usize> {
        use Op::*;
        match self.op() {
            MemoryBarrier => Some(1),
            ControlBarrier | AtomicStore | AtomicFlagClear => Some(2),
            AtomicFAddEXT | AtomicFMinEXT | AtomicFMaxEXT | AtomicFlagTestAndSet => Some(4),
            op => (AtomicLoad..=AtomicXor).contains(&op).then_some(4),
        }
    }

    pub(crate) fn is_variable(self) -> bool {
        self.is(Op::Variable) || self.is(Op::UntypedVariableKHR)
    }

    pub(crate) fn is_storage_image(self) -> bool {
        self.sampled() == 2
    }

    /// Whether this is an access chain, on a typed or an untyped pointer.
    pub(crate) fn is_access_chain(self) -> bool {
        use Op::*;
        matches!(
            self.op(),
            AccessChain | InBoundsAccessChain | PtrAccessChain | InBoundsPtrAccessChain
        ) || matches!(self.op(), UntypedAccessChainKHR | UntypedInBoundsAccessChainKHR)
            || matches!(self.op(), UntypedPtrAccessChainKHR | UntypedInBoundsPtrAccessChainKHR)
    }

    /// Whether this is `OpDecorate` with the given decoration.
    pub(crate) fn decorates(self, decoration: Decoration) -> bool {
        self.is(Op::Decorate) && self.decoration() == decoration as u32
    }

    /// A copy of an instruction that has a result, under another id.
    pub(crate) fn with_id(self, id: Id) -> Words {
        self.with_word(self.shape().result_word.into(), id)
    }

    /// A copy of an `OpPhi`, with each parent block replaced as `new_for` says.
    pub(crate) fn with_parents(self, new_for: impl Fn(Id) -> Option<Id>) -> Words {
        let mut words = Words::from_slice(self.words);
        for parent in words.iter_mut().skip(4).step_by(2) {
            *parent = new_for(*parent).unwrap_or(*parent);
        }
        words
    }

    /// A copy of a decoration, for another [`target`](Self::target).
    pub(crate) fn with_target(self, target: Id) -> Words {
        self.with_word(1, target)
    }
}
