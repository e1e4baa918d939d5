//! Gives an access chain the type that its indices reach.
//!
//! A shader's pointer cannot be cast, so the base and the indices leave no choice. A load or a store
//! whose object differs from the memory only in its decorations then copies logically.
//!
//! ```text
//! before                                   after
//! %p = OpAccessChain %ptr_array %a %i      %p = OpAccessChain %ptr_uint %a %i
//! ```

use super::pointers::{self, Retyped};
use crate::builder::Builder;
use crate::passes::repair::{Context, Repair};

pub(crate) const REPAIR: Repair = Repair {
    name: "chain-types",
    defect: "a shader's access chain, load or store has another type than the memory that it reaches",
    cure: "the chain gets that type; an object that differs only in its layout is copied logically",
    basis: "SPIR-V: the result of an access chain points to the type that its indices reach, in the storage class of its base.",
    run,
};

fn run(cx: &mut Context) {
    let module = cx.module;
    if !cx.target.is_shader() || cx.target.has_addresses() {
        return;
    }
    let mut retyped = Retyped::default();
    let chains = pointers::infer(module, &mut retyped);
    let pointee = |pointer| Some(pointers::class_and_pointee(module, &retyped, pointer)?.1);
    let accesses = Vec::from_iter(pointers::mismatched_accesses(module, pointee));
    if chains.is_empty() && accesses.is_empty() {
        return;
    }
    let b = Builder::new(module, cx.target);
    pointers::retype(&b, &retyped, &chains);
    for chain in chains {
        cx.repaired(chain, "an access chain has another type than its indices reach");
    }
    for site in module.sites(accesses.into_iter()) {
        if pointers::convert_access(&b, site, pointee).is_some() {
            cx.repaired(site.inst, "an object has another layout than the memory that holds it");
        }
    }
    cx.rewritten = Some(b.finish());
}
