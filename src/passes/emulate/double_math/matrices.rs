//! Determinants and inverses, by cofactors. A matrix is the list of its columns.

use spirv::Op;

use super::DOUBLE;
use super::basic::Math;
use crate::builder::Value;
use crate::module::{Module, Type};

/// The column type of a matrix of doubles, and the number of columns.
pub(super) fn shape(module: &Module, ty: Type) -> Option<(Type, u32)> {
    let def = module.def(ty.id).filter(|it| it.is(Op::TypeMatrix))?;
    Some((module.ty(def.operand(0)), def.operand(1))).filter(|it| it.0.kind == DOUBLE)
}

/// The entries of a square matrix of a size that shaders have.
fn entries(b: &Math, matrix: Value) -> Option<Vec<Vec<Value>>> {
    let (column, size) = shape(b.module, matrix.ty)?;
    (column.lanes == size && matches!(size, 2..=4))
        .then(|| (0..size).map(|index| b.lanes(b.extract(matrix, index))).collect())
}

fn without<T: Clone>(all: &[T], index: usize) -> Vec<T> {
    [&all[..index], &all[index + 1..]].concat()
}

fn cofactor(b: &Math, matrix: &[Vec<Value>], column: usize, row: usize) -> Value {
    let minor = Vec::from_iter(without(matrix, column).iter().map(|it| without(it, row)));
    let value = if minor.len() == 1 { minor[0][0] } else { expand(b, &minor) };
    if (column + row) % 2 == 1 { b.negate(value) } else { value }
}

/// Laplace's expansion along the first column.
fn expand(b: &Math, matrix: &[Vec<Value>]) -> Value {
    let term = |row| b.fmul(matrix[0][row], cofactor(b, matrix, 0, row));
    (1..matrix.len()).fold(term(0), |sum, row| b.fadd(sum, term(row)))
}

pub(super) fn determinant(b: &Math, matrix: Value) -> Option<Value> {
    Some(expand(b, &entries(b, matrix)?))
}

pub(super) fn inverse(b: &Math, matrix: Value) -> Option<Value> {
    let all = entries(b, matrix)?;
    let (determinant, size) = (expand(b, &all), all.len());
    let column = |i| {
        let lanes = (0..size).map(|j| b.fdiv(cofactor(b, &all, j, i), determinant));
        b.compose(b.member_type(matrix.ty, 0), lanes)
    };
    Some(b.compose(matrix.ty, (0..size).map(column)))
}
