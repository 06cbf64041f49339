//! How often serde may read the same part of a recursive type.
//!
//! An untagged, internally tagged or flattened type copies its whole input before it looks at it. If
//! the type is recursive, what lies n levels deep is copied n times. Worse, with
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

/// How many readers may each copy the next level of an argument. It is 0 unless the type is
/// recursive.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Rereading {
    /// For a value that passed the schema. The rule holds this to 1, unless it was waived.
    pub(crate) of_checked: usize,
    /// For any value. One with the keys of several variants leads serde into them all.
    pub(crate) of_unchecked: usize,
}

impl Rereading {
    pub(crate) fn of(checker: &Checker, node: Id) -> Self {
        let mut rereading = Self::default();
        for id in checker.with_parts_of(node) {
            let logic = checker[id].logic.as_deref();
            let mut readers = usize::from(logic.is_some_and(|logic| logic.reference.is_some()));
            let mut checked_readers = readers;
            if let Some(variants) = untagged_variants(checker, id) {
                let mut variants = variants.to_vec();
                variants.retain(|variant| leads_to(checker, &[*variant], id));
                readers = readers.max(variants.len());
                if any_two_recurse_in_one_place(checker, id, &variants) {
                    checked_readers = readers;
                }
            }
            rereading.of_checked = rereading.of_checked.max(checked_readers);
            rereading.of_unchecked = rereading.of_unchecked.max(readers);
        }
        rereading
    }
}

fn any_two_recurse_in_one_place(checker: &Checker, holder: Id, variants: &[Id]) -> bool {
    for (index, &later) in variants.iter().enumerate() {
        for &earlier in &variants[..index] {
            if checker[later].variant_name.is_some()
                && both_recurse_in_one_place(checker, holder, earlier, later)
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
    let recurses_in_a_list = |form: &Form| match form.types {
        Types::ARRAY => recurses(&form.items()),
        _ => form.is_struct() && !form.is_struct_variant() && recurses(&[form.id]),
    };
    for a in forms(checker, a) {
        for b in forms(checker, b) {
            let both_do = match (a.types, b.types) {
                (Types::OBJECT, Types::OBJECT) => keys_of_both(&a, &b)
                    .into_iter()
                    .any(|key| recurses(&a.values(key)) && recurses(&b.values(key))),
                (Types::ARRAY, _) | (_, Types::ARRAY) => {
                    recurses_in_a_list(&a) && recurses_in_a_list(&b)
                }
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
