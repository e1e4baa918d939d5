//! Signatures, written much as the LangRef writes them: `{I, mask} (I, I)`.
//!
//! `docs/library.md` lists the notation.

use std::fmt;

use smallvec::SmallVec;

use crate::builder::{Builder, Value};
use crate::diagnostic::counted;
use crate::module::{Kind, Type};
use crate::target::Target;

/// Rules compute their constants in 128 bits.
const MAX_BITS: u32 = Target::WIDEST;

#[derive(Clone, Debug)]
enum Pattern {
    /// One type, such as `void`, `i32` or `v4i32`.
    Exact(Kind, u32),
    /// `int`: any scalar integer.
    Int,
    Pointer,
    Any,
    /// A capital letter, which stands for the same type wherever it occurs.
    Variable(char),
    /// `lane`: a scalar of the first variable's kind.
    Lane,
    /// `mask`: a boolean for each lane of the first variable.
    Mask,
    Pair(Box<[Pattern; 2]>),
}

#[derive(Clone, Debug)]
struct Parameter {
    pattern: Pattern,
    is_const: bool,
}

#[derive(Clone, Debug)]
struct Form {
    result: Pattern,
    parameters: Vec<Parameter>,
    is_variadic: bool,
}

/// One or more forms, with `|` between them.
#[derive(Clone, Debug)]
pub(crate) struct Signature {
    text: String,
    forms: Vec<Form>,
}

impl Signature {
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let forms = text.split('|').map(Form::parse).collect::<Option<_>>()?;
        Some(Self { text: text.into(), forms })
    }

    /// Fails with what was expected and what was found.
    pub(crate) fn check(&self, b: &Builder, result: Type, args: &[Value]) -> Result<(), String> {
        let mut mismatch = None;
        for form in self.forms.iter().filter(|form| form.takes(args.len())) {
            match form.check(b, result, args) {
                Ok(()) => return Ok(()),
                Err(reason) => mismatch = mismatch.or(Some(reason)),
            }
        }
        Err(mismatch.unwrap_or_else(|| {
            let expected = self.forms.iter().map(|it| counted(it.parameters.len(), "argument"));
            let mut expected: Vec<String> = expected.collect();
            expected.dedup();
            format!("expected {}, found {}", expected.join(" or "), args.len())
        }))
    }

    /// Whether each lane of the result depends on that lane of the arguments alone.
    pub(crate) fn is_by_lane(&self) -> bool {
        use Pattern::*;
        let is_by_lane = |form: &Form| {
            matches!(form.result, Variable('I' | 'J' | 'F' | 'G') | Mask | Pair(_) | Pointer)
        };
        self.forms.iter().all(is_by_lane)
    }

    /// The signature that a call really has.
    pub(crate) fn of_call(b: &Builder, result: Type, args: &[Value]) -> String {
        let args: Vec<String> = args.iter().map(|arg| spell(b, arg.ty)).collect();
        format!("{} ({})", spell(b, result), args.join(", "))
    }
}

impl fmt::Display for Signature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

fn spell(b: &Builder, ty: Type) -> String {
    match members(b, ty) {
        Some([first, second]) => format!("{{{first}, {second}}}"),
        None => ty.to_string(),
    }
}

/// The members of a struct that has two.
fn members(b: &Builder, ty: Type) -> Option<[Type; 2]> {
    let is_pair = ty.kind == Kind::Struct && b.module.def(ty.id)?.operands().len() == 2;
    is_pair.then(|| [0, 1].map(|index| b.member_type(ty, index)))
}

impl Form {
    fn parse(text: &str) -> Option<Self> {
        let (result, list) = text.trim().strip_suffix(')')?.split_once('(')?;
        let mut list: Vec<&str> =
            list.split(',').map(str::trim).filter(|it| !it.is_empty()).collect();
        let is_variadic = list.pop_if(|last| *last == "...").is_some();
        let parameters = list.into_iter().map(|text| {
            let bare = text.strip_prefix("const ");
            Some(Parameter {
                pattern: Pattern::parse(bare.unwrap_or(text))?,
                is_const: bare.is_some(),
            })
        });
        let parameters = parameters.collect::<Option<_>>()?;
        Some(Self { result: Pattern::parse(result)?, parameters, is_variadic })
    }

    fn takes(&self, count: usize) -> bool {
        count == self.parameters.len() || (self.is_variadic && count > self.parameters.len())
    }

    fn check(&self, b: &Builder, result: Type, args: &[Value]) -> Result<(), String> {
        let mut bound = Bindings::default();
        let mut numbered: SmallVec<[_; 8]> = (1..).zip(self.parameters.iter().zip(args)).collect();
        // `lane` and `mask` refer to a variable, which may come later in the list.
        numbered.sort_by_key(|(_, (it, _))| matches!(it.pattern, Pattern::Lane | Pattern::Mask));
        for (number, (parameter, &arg)) in numbered {
            if !bound.accept(b, &parameter.pattern, arg.ty) {
                let (expected, found) = (bound.describe(&parameter.pattern), spell(b, arg.ty));
                return Err(format!("expected {expected} as argument {number}, found {found}"));
            }
            if parameter.is_const && b.constant(arg).is_none() {
                return Err(format!(
                    "expected a constant as argument {number}, found a non-constant value"
                ));
            }
        }
        if bound.accept(b, &self.result, result) {
            return Ok(());
        }
        Err(format!(
            "expected {} as the result, found {}",
            bound.describe(&self.result),
            spell(b, result)
        ))
    }
}

impl Pattern {
    fn parse(text: &str) -> Option<Self> {
        let text = text.trim();
        if let Some(pair) = text.strip_prefix('{') {
            let (first, second) = pair.strip_suffix('}')?.split_once(',')?;
            return Some(Self::Pair(Box::new([Self::parse(first)?, Self::parse(second)?])));
        }
        Some(match text {
            "void" => Self::Exact(Kind::Void, 1),
            "i1" => Self::Exact(Kind::Bool, 1),
            "half" => Self::Exact(Kind::Float(16), 1),
            "float" => Self::Exact(Kind::Float(32), 1),
            "double" => Self::Exact(Kind::Float(64), 1),
            "v4i32" => Self::Exact(Kind::Int(32), 4),
            "int" => Self::Int,
            "ptr" => Self::Pointer,
            "any" => Self::Any,
            "lane" => Self::Lane,
            "mask" => Self::Mask,
            "I" | "J" | "F" | "G" | "S" | "T" => Self::Variable(text.chars().next()?),
            _ => Self::Exact(Kind::Int(text.strip_prefix('i')?.parse().ok()?), 1),
        })
    }
}

/// The types that are bound to a signature's variables so far.
#[derive(Default)]
struct Bindings(SmallVec<[(char, Type); 2]>);

impl Bindings {
    fn get(&self, variable: char) -> Option<Type> {
        self.0.iter().find(|(name, _)| *name == variable).map(|(_, ty)| *ty)
    }

    /// The one type that `pattern` allows, if there is only one.
    fn exact(&self, pattern: &Pattern) -> Option<Type> {
        let first = self.0.first().map(|(_, ty)| *ty);
        match *pattern {
            Pattern::Exact(kind, lanes) => Some(Type { id: 0, kind, lanes }),
            Pattern::Variable(name) => self.get(name),
            Pattern::Lane => Some(Type { lanes: 1, ..first? }),
            Pattern::Mask => Some(Type { kind: Kind::Bool, ..first? }),
            _ => None,
        }
    }

    fn accept(&mut self, b: &Builder, pattern: &Pattern, ty: Type) -> bool {
        if let Some(exact) = self.exact(pattern) {
            return (exact.kind, exact.lanes) == (ty.kind, ty.lanes);
        }
        let is_int = ty.is_int() && ty.bits() <= MAX_BITS;
        match pattern {
            Pattern::Int => is_int && ty.lanes == 1,
            Pattern::Pointer => ty.is_pointer(),
            Pattern::Any => true,
            Pattern::Pair(patterns) => members(b, ty).is_some_and(|members| {
                patterns.iter().zip(members).all(|(pattern, ty)| self.accept(b, pattern, ty))
            }),
            &Pattern::Variable(name) => {
                let fits = self.0.first().is_none_or(|(_, first)| first.lanes == ty.lanes)
                    && match name {
                        'I' | 'J' => is_int,
                        'F' | 'G' => ty.is_float(),
                        'S' => ty.is_float() && ty.lanes == 1,
                        _ => !ty.is_void(),
                    };
                self.0.extend(fits.then_some((name, ty)));
                fits
            }
            _ => false,
        }
    }

    fn describe(&self, pattern: &Pattern) -> String {
        if let Some(exact) = self.exact(pattern) {
            return exact.to_string();
        }
        let class = match pattern {
            Pattern::Pair(pair) => {
                return format!("{{{}, {}}}", self.describe(&pair[0]), self.describe(&pair[1]));
            }
            Pattern::Int => return format!("a scalar integer of at most {MAX_BITS} bits"),
            Pattern::Pointer => return "a pointer (ptr)".into(),
            Pattern::Variable('I' | 'J') => format!("an integer of at most {MAX_BITS} bits"),
            Pattern::Variable('F' | 'G') => "a half, float or double".into(),
            Pattern::Variable('S') => return "a scalar half, float or double".into(),
            _ => return "a value".into(),
        };
        match self.0.first() {
            Some((_, first)) => format!("{class} with {}", counted(first.lanes as usize, "lane")),
            None => class,
        }
    }
}
