//! Parses the mangled name of an OpenCL C function. Only the name says which integers are signed.

use super::symbol;

/// The scalar type of a parameter, of its lanes or of its pointee.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Element<'a> {
    Void,
    Signed(u32),
    Unsigned(u32),
    Float(u32),
    /// An enumeration, an image or the like, by its mangled name.
    Named(&'a str),
}

/// Each number type, by its name in OpenCL C and by its mangling.
const NUMBERS: [(&str, &str, Element); 13] = [
    ("char", "c", Element::Signed(8)),
    ("signed char", "a", Element::Signed(8)),
    ("uchar", "h", Element::Unsigned(8)),
    ("short", "s", Element::Signed(16)),
    ("ushort", "t", Element::Unsigned(16)),
    ("int", "i", Element::Signed(32)),
    ("uint", "j", Element::Unsigned(32)),
    ("long", "l", Element::Signed(64)),
    ("ulong", "m", Element::Unsigned(64)),
    ("half", "Dh", Element::Float(16)),
    ("_Float16", "DF16_", Element::Float(16)),
    ("float", "f", Element::Float(32)),
    ("double", "d", Element::Float(64)),
];

impl Element<'_> {
    /// The number type of this name in OpenCL C.
    pub(crate) fn named(name: &str) -> Option<Self> {
        NUMBERS.iter().find(|(known, ..)| *known == name).map(|(.., element)| *element)
    }

    pub(crate) fn is_signed(self) -> bool {
        matches!(self, Self::Signed(_))
    }

    pub(crate) fn is_float(self) -> bool {
        matches!(self, Self::Float(_))
    }

    pub(crate) fn is_int(self) -> bool {
        matches!(self, Self::Signed(_) | Self::Unsigned(_))
    }

    /// The width of a number; else 0.
    pub(crate) fn bits(self) -> u32 {
        match self {
            Self::Signed(bits) | Self::Unsigned(bits) | Self::Float(bits) => bits,
            Self::Void | Self::Named(_) => 0,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Parameter<'a> {
    pub(crate) element: Element<'a>,
    pub(crate) lanes: u32,
    pub(crate) is_pointer: bool,
    /// Whether a pointer points to an `_Atomic`.
    pub(crate) is_atomic: bool,
    /// Whether a pointer names its address space. A private one does not.
    pub(crate) has_address_space: bool,
}

impl Parameter<'_> {
    /// Whether this is a number or a vector of them.
    pub(crate) fn is_number(self) -> bool {
        !self.is_pointer && self.element.bits() > 0
    }
}

#[derive(Debug)]
pub(crate) struct Overload<'a> {
    pub(crate) name: &'a str,
    /// At least one, which is `void` in a function that takes none.
    pub(crate) parameters: Vec<Parameter<'a>>,
}

impl<'a> Overload<'a> {
    /// `None` unless the name is mangled, and has only types that OpenCL C's built-ins take.
    pub(crate) fn parse(symbol: &'a str) -> Option<Self> {
        let name = symbol::unmangled(symbol)?;
        let mut reader = Reader { rest: symbol.strip_prefix("_Z")?, earlier: Vec::new() };
        reader.name()?;
        let mut parameters = vec![reader.parameter()?];
        while !reader.rest.is_empty() {
            parameters.push(reader.parameter()?);
        }
        Some(Self { name, parameters })
    }

    pub(crate) fn first(&self) -> Parameter<'a> {
        self.parameters[0]
    }

    /// The indices of the parameters of this named type.
    pub(crate) fn positions(&self, name: &'a str) -> impl Iterator<Item = usize> {
        let numbered = self.parameters.iter().enumerate();
        numbered.filter(move |(_, it)| it.element == Element::Named(name)).map(|(index, _)| index)
    }
}

/// Reads the Itanium ABI's types, as clang writes them.
struct Reader<'a> {
    rest: &'a str,
    /// The substitution table: the types that `S_`, `S0_` and so on refer to.
    earlier: Vec<Parameter<'a>>,
}

impl<'a> Reader<'a> {
    fn skip(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    fn until_underscore(&mut self) -> Option<&'a str> {
        let (text, rest) = self.rest.split_once('_')?;
        self.rest = rest;
        Some(text)
    }

    fn name(&mut self) -> Option<&'a str> {
        let (length, rest) = self.rest.split_at(self.rest.find(|c: char| !c.is_ascii_digit())?);
        let (name, rest) = rest.split_at_checked(length.parse().ok()?)?;
        self.rest = rest;
        Some(name)
    }

    fn remember(&mut self, ty: Parameter<'a>) -> Parameter<'a> {
        self.earlier.push(ty);
        ty
    }

    fn parameter(&mut self) -> Option<Parameter<'a>> {
        if !self.skip("P") {
            return self.value();
        }
        let has_address_space = !self.rest.starts_with("U7_Atomic") && self.skip("U");
        if has_address_space {
            self.name()?;
        }
        while ["r", "V", "K"].iter().any(|qualifier| self.skip(qualifier)) {}
        let is_atomic = self.skip("U7_Atomic");
        let pointee = self.value().filter(|it| !it.is_pointer)?;
        let pointee = Parameter { is_atomic: is_atomic || pointee.is_atomic, ..pointee };
        // The pointee with its address space counts too, even if that is private and not spelled.
        self.earlier.extend(std::iter::repeat_n(pointee, 1 + usize::from(is_atomic)));
        Some(self.remember(Parameter { is_pointer: true, has_address_space, ..pointee }))
    }

    fn value(&mut self) -> Option<Parameter<'a>> {
        let scalar = |element| Parameter {
            element,
            lanes: 1,
            is_pointer: false,
            is_atomic: false,
            has_address_space: false,
        };
        if self.skip("S") {
            let index = match self.until_underscore()? {
                "" => 0,
                digits => usize::from_str_radix(digits, 36).ok()?.checked_add(1)?,
            };
            self.earlier.get(index).copied()
        } else if self.skip("Dv") {
            let lanes = self.until_underscore()?.parse().ok().filter(|it| (2..=16).contains(it))?;
            let element = self.number()?;
            Some(self.remember(Parameter { lanes, ..scalar(element) }))
        } else if self.skip("v") {
            Some(scalar(Element::Void))
        } else if let Some(number) = self.number() {
            Some(scalar(number))
        } else {
            let name = self.name()?;
            Some(self.remember(scalar(Element::Named(name))))
        }
    }

    fn number(&mut self) -> Option<Element<'a>> {
        NUMBERS.iter().find(|(_, code, _)| self.skip(code)).map(|(.., element)| *element)
    }
}

#[cfg(test)]
mod tests {
    use super::Element::*;
    use super::*;

    fn parameters(symbol: &str) -> Vec<(Element<'_>, u32, bool)> {
        let overload = Overload::parse(symbol).unwrap();
        overload.parameters.iter().map(|it| (it.element, it.lanes, it.is_pointer)).collect()
    }

    #[test]
    fn substitutions_count_as_clang_counts_them() {
        let vector = (Unsigned(8), 4, false);
        assert_eq!(parameters("_Z3dotDv4_hS_"), [vector, vector]);
        let exchange = "_Z39atomic_compare_exchange_strong_explicit\
            PU3AS4VU7_AtomiciPU3AS4ii12memory_orderS4_12memory_scope";
        assert_eq!(parameters(exchange)[..2], [(Signed(32), 1, true); 2]);
        assert_eq!(parameters(exchange)[3..5], [(Named("memory_order"), 1, false); 2]);
    }

    #[test]
    fn a_private_pointee_counts_although_it_has_no_qualifier() {
        let exchange =
            "_Z37atomic_compare_exchange_weak_explicitPU3AS1VU7_AtomicfPff12memory_orderS4_";
        assert_eq!(parameters(exchange)[4], (Named("memory_order"), 1, false));
    }

    #[test]
    fn other_names_are_no_overloads() {
        for symbol in
            ["min", "_Z3min", "_ZN3std3minEii", "_Z3minPPi", "_Z3minS_", "_Z3minRi", "_Z9é"]
        {
            assert!(Overload::parse(symbol).is_none(), "{symbol}");
        }
    }
}
