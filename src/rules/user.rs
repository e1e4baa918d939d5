//! The rules that a user can give by name alone.

use spirv::FunctionControl;

use super::{Lowering, Rule, built_in, rule};
use crate::builder::{Builder, Value};
use crate::diagnostic::{Error, Result};
use crate::module::{Kind, Type};

const ANY: &str = "any (...)";

impl Rule {
    /// Removes each call of `name`. A call that has a result is an error.
    pub fn erase(name: &str) -> Self {
        let erased = rule(name, ANY, |_, call| match call.result_type {
            ty if ty.is_void() => Ok(Lowering::Erase),
            ty => Err(format!("returns {ty}, so it cannot be erased; fold it to a value instead")),
        });
        Self { option: Some("--erase"), ..erased }
    }

    /// Replaces each call of `name` with a constant: an integer (decimal or `0x`), a floating-point
    /// number, `true`, `false` or `null`. A call whose result cannot hold it is an error.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::Usage`](crate::ErrorKind::Usage) if `value` is none of these.
    pub fn fold(name: &str, value: &str) -> Result<Self> {
        let literal = Literal::parse(value).ok_or_else(|| {
            Error::usage(format!("`{value}` is not a number, `true`, `false` or `null`"))
        })?;
        let value = value.to_owned();
        let folded = rule(name, ANY, move |b, call| {
            let ty = call.result_type;
            let constant = literal.of_type(b, ty).map(Lowering::Value);
            constant.ok_or_else(|| format!("returns {ty}, which cannot hold the value {value}"))
        });
        Ok(Self { option: Some("--fold"), ..folded })
    }

    /// Turns each call of `old` into a call of `new`: a function of the module, one that has a
    /// built-in rule, or else a new import.
    pub fn rename(old: &str, new: &str) -> Self {
        let (target, row) = (new.to_owned(), built_in(new));
        let effects = row.map_or(super::Effects::empty(), |row| row.effects);
        let renamed = rule(old, ANY, move |b, call| match row.filter(|_| !b.defines(&target)) {
            Some(row) => {
                row.signature.check(b, call.result_type, call.args)?;
                row.lower(b, call)
            }
            None => Ok(call.forward(b, &target, FunctionControl::NONE)),
        });
        Self { effects, imports: Some(new.into()), option: Some("--rename"), ..renamed }
    }

    /// Leaves each call of `name` for the runtime to resolve.
    pub fn keep(name: &str) -> Self {
        Self { imports: Some(name.into()), ..rule(name, ANY, |_, _| Ok(Lowering::Keep)) }
    }
}

#[derive(Clone, Copy)]
enum Literal {
    Null,
    Bool(bool),
    Integer { is_negative: bool, magnitude: u128 },
    Float(f64),
}

impl Literal {
    fn parse(text: &str) -> Option<Self> {
        let digits = text.strip_prefix('-');
        let (is_negative, digits) = (digits.is_some(), digits.unwrap_or(text));
        let magnitude = match digits.strip_prefix("0x") {
            Some(hex) => u128::from_str_radix(hex, 16),
            None => digits.parse(),
        };
        let integer = magnitude.ok().map(|magnitude| Self::Integer { is_negative, magnitude });
        integer
            .or_else(|| text.parse().ok().map(Self::Bool))
            .or_else(|| text.parse().ok().map(Self::Float))
            .or((text == "null").then_some(Self::Null))
    }

    fn of_type(self, b: &Builder, ty: Type) -> Option<Value> {
        match (self, ty.kind) {
            (
                Self::Null | Self::Integer { magnitude: 0, .. },
                Kind::Pointer(_) | Kind::Struct | Kind::Array,
            ) => Some(b.null(ty)),
            (Self::Bool(truth), Kind::Bool) => Some(b.int(ty, truth.into())),
            (Self::Integer { is_negative: true, magnitude }, Kind::Int(_)) => {
                (magnitude <= ty.signed_min()).then(|| b.int(ty, magnitude.wrapping_neg()))
            }
            (Self::Integer { is_negative: false, magnitude }, Kind::Int(_) | Kind::Bool) => {
                (magnitude <= ty.unsigned_max()).then(|| b.int(ty, magnitude))
            }
            (Self::Integer { is_negative, magnitude }, Kind::Float(_)) => {
                Self::Float(magnitude as f64 * if is_negative { -1.0 } else { 1.0 }).of_type(b, ty)
            }
            (Self::Float(number), Kind::Float(bits)) => {
                let largest = match bits {
                    16 => ::half::f16::MAX.into(),
                    32 => f32::MAX.into(),
                    _ => f64::MAX,
                };
                (!number.is_finite() || number.abs() <= largest).then(|| b.float(ty, number))
            }
            _ => None,
        }
    }
}
