//! The attributes of functions and of calls. Other values have none.

use std::ffi::c_uint;
use std::ptr::null_mut;

use super::functions::Ref;
use super::types::Type;
use super::value::{Kind, Value};

const WITH_POINTEE: [&str; 3] = ["byval", "sret", "byref"];

/// What an attribute is attached to.
#[derive(Clone, Copy)]
pub(crate) enum Place {
    Function,
    Result,
    Parameter(usize),
}

impl Place {
    fn index(self) -> c_uint {
        match self {
            Self::Function => c_uint::MAX,
            Self::Result => 0,
            Self::Parameter(index) => index as c_uint + 1,
        }
    }
}

/// Calls the first function on a function, and the second on a call.
macro_rules! on_either {
    ($value:expr, $function:ident | $call:ident($($argument:expr),*)) => {
        match $value.kind() {
            Kind::Function => Some(llvm!($value.llvm, $function($value.raw, $($argument),*))),
            _ if $value.is_call() => Some(llvm!($value.llvm, $call($value.raw, $($argument),*))),
            _ => None,
        }
    };
}

impl<'ir> Value<'ir> {
    fn attribute(self, place: Place, name: &str) -> Option<Ref> {
        let kind = self.llvm.attribute_kind(name)?;
        on_either!(self, GetEnumAttributeAtIndex | GetCallSiteEnumAttribute(place.index(), kind))
            .filter(|attribute| !attribute.is_null())
    }

    fn add(self, place: Place, attribute: Ref) {
        on_either!(self, AddAttributeAtIndex | AddCallSiteAttribute(place.index(), attribute));
    }

    pub(crate) fn has_attribute(self, name: &str) -> bool {
        self.attribute(Place::Function, name).is_some()
    }

    /// Adds or removes a function attribute. One that is added takes no value.
    pub(crate) fn set_attribute(self, name: &str, present: bool) {
        let (place, Some(kind)) = (Place::Function, self.llvm.attribute_kind(name)) else { return };
        if present {
            self.add(place, llvm!(self.llvm, CreateEnumAttribute(self.ty().context(), kind, 0)));
        } else {
            on_either!(
                self,
                RemoveEnumAttributeAtIndex | RemoveCallSiteEnumAttribute(place.index(), kind)
            );
        }
    }

    /// The `align` attribute of a parameter or an argument.
    pub(crate) fn alignment_of(self, index: usize) -> Option<u32> {
        let attribute = self.attribute(Place::Parameter(index), "align")?;
        llvm!(self.llvm, GetEnumAttributeValue(attribute)).try_into().ok()
    }

    /// The type that a parameter or an argument is said to point to, by `byval` or the like.
    pub(crate) fn pointee_of(self, index: usize, name: &str) -> Option<Type<'ir>> {
        assert!(WITH_POINTEE.contains(&name));
        let attribute = self.attribute(Place::Parameter(index), name)?;
        Some(self.other_type(llvm!(self.llvm, GetTypeAttributeValue(attribute))))
    }

    /// Each [pointee](Self::pointee_of), with its index and its attribute.
    pub(crate) fn pointees(self) -> Vec<(usize, &'static str, Type<'ir>)> {
        let all = if self.is_call() { self.arguments() } else { self.parameters().collect() };
        let pointers = (0..all.len()).filter(|&index| all[index].ty().space().is_some());
        let pointee = |index, name| Some((index, name, self.pointee_of(index, name)?));
        pointers.flat_map(|index| WITH_POINTEE.map(|name| pointee(index, name))).flatten().collect()
    }

    pub(crate) fn set_pointee_of(self, index: usize, name: &str, pointee: Type, align: u32) {
        assert!(WITH_POINTEE.contains(&name));
        let (llvm, context) = (self.llvm, self.ty().context());
        if let [Some(kind), Some(alignment)] = [name, "align"].map(|it| llvm.attribute_kind(it)) {
            let place = Place::Parameter(index);
            self.add(place, llvm!(llvm, CreateTypeAttribute(context, kind, pointee.raw)));
            self.add(place, llvm!(llvm, CreateEnumAttribute(context, alignment, align.into())));
        }
    }

    /// Adds at `place` the attributes that `model` has at `from`.
    pub(crate) fn copy_attributes(self, place: Place, model: Self, from: Place) {
        let count =
            on_either!(model, GetAttributeCountAtIndex | GetCallSiteAttributeCount(from.index()));
        let mut all = vec![null_mut(); count.unwrap_or(0) as usize];
        on_either!(
            model,
            GetAttributesAtIndex | GetCallSiteAttributes(from.index(), all.as_mut_ptr())
        );
        all.into_iter().for_each(|attribute| self.add(place, attribute));
    }
}
