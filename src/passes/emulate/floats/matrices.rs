//! Matrices, as arrays of their columns. Indexing and construction are the same for both.

use rustc_hash::FxHashMap;
use spirv::{Decoration, Op};

use super::exact::{arithmetic, dot};
use super::operation::Floats;
use crate::builder::{Builder, Value};
use crate::module::{Edits, Id, IdSet, Inst, Kind, Module, Section, encode};

/// The number of columns, if `ty` is a matrix of floats of this width.
pub(super) fn columns(module: &Module, ty: Id, bits: u32) -> Option<u32> {
    let matrix = module.def(ty).filter(|it| it.is(Op::TypeMatrix))?;
    let is_replaced = module.ty(matrix.operand(0)).kind == Kind::Float(bits);
    Some(matrix.operand(1)).filter(|count| is_replaced && (2..=4).contains(count))
}

/// The decorations of this kind on members that hold such matrices, each with the matrix type.
fn layouts(module: &Module, bits: u32, kind: Decoration) -> impl Iterator<Item = (Inst<'_>, Id)> {
    let decorations =
        module.find(Op::MemberDecorate).filter(move |it| it.decoration() == kind as u32);
    decorations.filter_map(move |it| {
        let member = module.member_at(it.target(), &[it.member()])?;
        let matrix = module.without_arrays(member).0?.id();
        columns(module, matrix, bits).map(|_| (it, matrix))
    })
}

/// The decorations that ask for a layout which one array type cannot have.
pub(super) fn unlike_arrays(module: &Module, bits: u32) -> impl Iterator<Item = Inst<'_>> {
    let mut strides = FxHashMap::default();
    let conflicts = layouts(module, bits, Decoration::MatrixStride).filter(move |&(it, matrix)| {
        *strides.entry(matrix).or_insert(it.decoration_value()) != it.decoration_value()
    });
    layouts(module, bits, Decoration::RowMajor).chain(conflicts).map(|it| it.0)
}

/// Moves the stride of each matrix from the members that hold it to its type.
pub(super) fn with_array_strides(module: &Module, bits: u32) -> Edits {
    let (mut edits, mut done) = (Edits::new(module), IdSet::new(module.bound()));
    for (stride, matrix) in layouts(module, bits, Decoration::MatrixStride) {
        edits.remove(stride);
        if done.insert(matrix) {
            let operands = [matrix, Decoration::ArrayStride as u32, stride.decoration_value()];
            edits.append(Section::Annotations, &encode(Op::Decorate, &operands));
        }
    }
    for (order, _) in layouts(module, bits, Decoration::ColMajor) {
        edits.remove(order);
    }
    edits
}

pub(super) fn redefine(b: &Builder, matrix: Inst) {
    let [word, length] = std::array::from_fn(|_| b.fresh_id());
    b.insert(matrix.at, &encode(Op::TypeInt, &[word, 32, 0]));
    b.insert(matrix.at, &encode(Op::Constant, &[word, length, matrix.operand(1)]));
    b.replace(matrix, &encode(Op::TypeArray, &[matrix.id(), matrix.operand(0), length]));
}

/// Whether `inst` computes with such a matrix.
pub(super) fn is_operation(module: &Module, inst: Inst, bits: u32) -> bool {
    use Op::*;
    let values = match inst.op() {
        ExtInst if !module.is_debug(inst) => inst.arguments(),
        Transpose | OuterProduct | MatrixTimesScalar => inst.operands(),
        VectorTimesMatrix | MatrixTimesVector | MatrixTimesMatrix => inst.operands(),
        _ => return false,
    };
    let mut types = values.iter().chain(inst.from(2).first()).filter_map(|&it| module.type_of(it));
    types.any(|ty| columns(module, ty.id, bits).is_some())
}

/// The result of such an instruction. `None` for a determinant or an inverse.
pub(super) fn compute<const BITS: u32>(b: &Builder, inst: Inst) -> Option<Value> {
    // The numbers of an operand, by column. A vector or a scalar is one column.
    let read = |index| {
        let x = b.value(inst.operand(index))?;
        let parts = match columns(b.module, x.ty.id, BITS) {
            Some(count) => (0..count).map(|it| b.extract(x, it)).collect(),
            None => (x.ty.kind == Kind::Float(BITS)).then(|| vec![x])?,
        };
        Some(Vec::from_iter(parts.into_iter().map(|it| b.lanes(Floats::<BITS>::held(b, it)))))
    };
    let product = |rows: &[Vec<Value>], right: &[Vec<Value>]| -> Option<Vec<Vec<Value>>> {
        right.iter().map(|column| rows.iter().map(|row| dot(b, row, column)).collect()).collect()
    };
    let left = read(0)?;
    let result = match inst.op() {
        Op::Transpose => transposed(&left),
        Op::MatrixTimesScalar => {
            let factor = read(1)?[0][0];
            let scale = |&x: &Value| arithmetic(b, Op::FMul, x, factor);
            left.iter().map(|column| column.iter().map(scale).collect()).collect()
        }
        Op::MatrixTimesVector | Op::MatrixTimesMatrix => product(&transposed(&left), &read(1)?)?,
        Op::VectorTimesMatrix => transposed(&product(&left, &read(1)?)?),
        Op::OuterProduct => product(&transposed(&left), &transposed(&read(1)?))?,
        _ => return None,
    };
    let mut vectors =
        result.into_iter().map(|it| b.join_lanes(b.int_lanes(BITS, it.len() as u32), it));
    match columns(b.module, inst.type_id(), BITS) {
        Some(_) => Some(b.compose(b.ty(inst.type_id()), vectors)),
        None => vectors.next(),
    }
}

fn transposed(columns: &[Vec<Value>]) -> Vec<Vec<Value>> {
    (0..columns[0].len()).map(|row| columns.iter().map(|column| column[row]).collect()).collect()
}
