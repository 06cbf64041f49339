//! How often serde may read the same part of a recursive type.
//!
//! An untagged, internally tagged or flattened type copies its whole input before it looks at it.
//! If the type is recursive, what lies n levels deep is copied n times. Worse, with
//!
//! ```text
//! #[serde(untagged)]
//! enum Twice { A { kid: Box<Twice>, x: u32 }, B { kid: Box<Twice>, y: u32 }, Leaf(u32) }
//! ```
//!
//! `A` decodes all of `kid` before it finds that `x` is missing, and `B` then decodes it again. The
//! work doubles with each level, so half a kilobyte would never be answered.

use super::form::{Form, forms, keys_of_both, untagged_variants};
use crate::schema::{Checker, Id, Types};

/// How many variants may each copy the next level of an argument. It is 0 unless the type is
/// recursive.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Branching {
    /// For a value that passed the schema. It is nearly always 1, unless the rule was waived.
    pub(crate) of_checked: usize,
    /// For any value. One with the keys of several variants leads serde into them all.
    pub(crate) of_unchecked: usize,
}

impl Branching {
    pub(crate) fn of(checker: &Checker, node: Id) -> Self {
        let mut branching = Self::default();
        for id in checker.with_parts_of(node) {
            let logic = checker[id].logic.as_deref();
            let mut of_unchecked =
                usize::from(logic.is_some_and(|logic| logic.reference.is_some()));
            let mut of_checked = of_unchecked;
            if let Some(variants) = untagged_variants(checker, id) {
                let mut variants = variants.to_vec();
                variants.retain(|variant| leads_to(checker, &[*variant], id));
                of_unchecked = of_unchecked.max(variants.len());
                if any_two_read_one_value(checker, id, &variants) {
                    of_checked = of_unchecked;
                }
            }
            branching.of_checked = branching.of_checked.max(of_checked);
            branching.of_unchecked = branching.of_unchecked.max(of_unchecked);
        }
        branching
    }
}

fn any_two_read_one_value(checker: &Checker, holder: Id, variants: &[Id]) -> bool {
    for (index, &later) in variants.iter().enumerate() {
        for &earlier in &variants[..index] {
            // A struct reads a list's items as its fields, though it may well refuse the first.
            let is_list_or_struct = |list: Id, other: Id| {
                let is_struct = |form: &Form| form.is_struct() && !form.is_struct_variant();
                checker[list].allowed_types.has_any(Types::ARRAY)
                    && forms(checker, other).iter().any(is_struct)
            };
            if checker[later].variant_name.is_some()
                && (both_recurse_in_one_place(checker, holder, earlier, later)
                    || is_list_or_struct(earlier, later)
                    || is_list_or_struct(later, earlier))
            {
                return true;
            }
        }
    }
    false
}

/// Whether two variants of the enum `holder` would both decode one value as that enum.
pub(super) fn both_recurse_in_one_place(checker: &Checker, holder: Id, a: Id, b: Id) -> bool {
    let recurses = |ids: &[Id]| leads_to(checker, ids, holder);
    for a in forms(checker, a) {
        for b in forms(checker, b) {
            let both_do = match (a.types, b.types) {
                (Types::OBJECT, Types::OBJECT) => keys_of_both(&a, &b)
                    .into_iter()
                    .any(|key| recurses(&a.values(key)) && recurses(&b.values(key))),
                (Types::ARRAY, Types::ARRAY) => recurses(&a.items()) && recurses(&b.items()),
                _ => false,
            };
            if both_do {
                return true;
            }
        }
    }
    false
}

fn leads_to(checker: &Checker, ids: &[Id], target: Id) -> bool {
    ids.iter()
        .any(|id| checker.with_parts_of(*id).contains(&target))
}
