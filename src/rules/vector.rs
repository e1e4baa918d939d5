//! Reductions and matrices, lane by lane.

use super::{Binary, Call, Effects, Lowering, Outcome, Rule, computed, float, rule};
use crate::builder::{Builder, Value};
use crate::module::Type;

pub(super) fn rules() -> Vec<Rule> {
    const INT: &str = "lane (I)";
    const FLOAT: &str = "lane (F)";
    const ORDERED: &str = "lane (lane, F)";
    const COLUMNS: &str = "LangRef: matrices are vectors in column-major order";
    vec![
        reduction("add", INT, |b, x, y| b.add(x, y)),
        reduction("mul", INT, |b, x, y| b.mul(x, y)),
        reduction("and", INT, |b, x, y| b.and(x, y)),
        reduction("or", INT, |b, x, y| b.or(x, y)),
        reduction("xor", INT, |b, x, y| b.xor(x, y)),
        reduction("smax", INT, |b, x, y| b.smax(x, y)),
        reduction("smin", INT, |b, x, y| b.smin(x, y)),
        reduction("umax", INT, |b, x, y| b.umax(x, y)),
        reduction("umin", INT, |b, x, y| b.umin(x, y)),
        reduction("fadd", ORDERED, |b, x, y| b.fadd(x, y)),
        reduction("fmul", ORDERED, |b, x, y| b.fmul(x, y)),
        reduction("fmax", FLOAT, float::maximum_number),
        reduction("fmin", FLOAT, float::minimum_number),
        reduction("fmaximum", FLOAT, float::maximum),
        reduction("fminimum", FLOAT, float::minimum),
        computed("llvm.experimental.cttz.elts", "int (I, const i1)", first_set).doc(
            "a select for each lane",
            "LangRef: counts the lanes before the first that is not zero",
        ),
        rule("llvm.matrix.transpose", "T (T, const i32, const i32)", transpose)
            .effects(Effects::CONST)
            .doc("a permutation of the lanes", COLUMNS),
        rule("llvm.matrix.multiply", "any (any, any, const i32, const i32, const i32)", multiply)
            .effects(Effects::CONST)
            .doc("a sum of products for each element", COLUMNS),
    ]
}

fn reduction(name: &str, signature: &str, operation: Binary) -> Rule {
    computed(&format!("llvm.vector.reduce.{name}"), signature, move |b, call| {
        let lanes: Vec<Value> = call.args.iter().flat_map(|&arg| b.lanes(arg)).collect();
        lanes[1..].iter().fold(lanes[0], |result, &lane| operation(b, result, lane))
    })
    .doc("the operation on each lane in turn", "LangRef: sequential order is always allowed")
}

fn first_set(b: &Builder, call: &Call) -> Value {
    let (lanes, number) = (b.lanes(call.args[0]), |it: usize| b.int(call.result_type, it as u128));
    let pick = |later, (index, &lane)| b.select(b.ne(lane, 0), number(index), later);
    lanes.iter().enumerate().rfold(number(lanes.len()), pick)
}

/// Checks that `vector` is a matrix of numbers with these dimensions.
fn expect_matrix(vector: Type, rows: usize, columns: usize) -> Result<(), String> {
    match vector.bits() > 0 && rows.checked_mul(columns) == Some(vector.lanes as usize) {
        true => Ok(()),
        false => Err(format!("expected a matrix of {rows} by {columns} numbers, found {vector}")),
    }
}

fn transpose(b: &Builder, call: &Call) -> Outcome {
    let [rows, columns] = [1, 2].map(|index| call.immediate(b, index) as usize);
    expect_matrix(call.result_type, rows, columns)?;
    let lanes = b.lanes(call.args[0]);
    let moved = (0..lanes.len()).map(|at| lanes[at % columns * rows + at / columns]);
    Ok(Lowering::Value(b.join_lanes(call.result_type, moved.collect())))
}

fn multiply(b: &Builder, call: &Call) -> Outcome {
    let ([left, right], ty) = (call.take(), call.result_type);
    let [rows, inner, columns] = [2, 3, 4].map(|index| call.immediate(b, index) as usize);
    expect_matrix(left.ty, rows, inner)?;
    expect_matrix(right.ty, inner, columns)?;
    expect_matrix(ty, rows, columns)?;
    if left.ty.kind != ty.kind || right.ty.kind != ty.kind {
        return Err(format!(
            "expected matrices of one element type, found {}, {} and {ty}",
            left.ty, right.ty
        ));
    }
    let (add, mul): (Binary, Binary) = match ty.is_float() {
        true => (|b, x, y| b.fadd(x, y), |b, x, y| b.fmul(x, y)),
        false => (|b, x, y| b.add(x, y), |b, x, y| b.mul(x, y)),
    };
    let (left, right) = (b.lanes(left), b.lanes(right));
    let element = |at: usize| {
        let term = |k: usize| mul(b, left[k * rows + at % rows], right[at / rows * inner + k]);
        (1..inner).fold(term(0), |sum, k| add(b, sum, term(k)))
    };
    Ok(Lowering::Value(b.join_lanes(ty, (0..rows * columns).map(element).collect())))
}
