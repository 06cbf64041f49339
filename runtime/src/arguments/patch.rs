//! The changes that repair makes to a value, written down before any is made.
//!
//! The validator remembers its verdicts by the address of each value, and the branch of a union is
//! chosen from the object as it was sent. An edit made during the search would spoil both. So
//! repair only reads the arguments, and builds a tree with the same shape that holds just the parts
//! to change. Then it applies that tree.
//!
//! Say that `user` is an alias of `name`, `ids` is a list of integers, and `limit` is an optional
//! integer:
//!
//! ```text
//! sent     {"ids": [1, "2"], "limit": "", "user": "a"}
//! patch    Fields ─┬─ ids:   Keep, with Items ── 1: Replace(2)
//!                  ├─ limit: Remove
//!                  └─ user:  Keep, renamed to `name`
//! result   {"ids": [1, 2], "name": "a"}
//! ```

use crate::json::{Fields, Json, Text};

pub(super) enum Patch {
    Replace(Json),
    Items(Vec<ItemPatch>),
    Fields(Vec<FieldPatch>),
}

pub(super) struct ItemPatch {
    pub(super) index: usize,
    pub(super) patch: Patch,
}

pub(super) struct FieldPatch {
    /// The key as it was sent.
    pub(super) key: Text,
    pub(super) edit: FieldEdit,
}

pub(super) enum FieldEdit {
    Remove,
    Keep {
        rename_to: Option<String>,
        patch: Option<Patch>,
    },
}

impl Patch {
    /// `value` must be the one that the patch was made for.
    pub(super) fn apply(self, value: &mut Json) {
        match (self, value) {
            (Self::Replace(repaired), value) => *value = repaired,
            (Self::Items(patches), Json::Array(items)) => {
                for ItemPatch { index, patch } in patches {
                    patch.apply(&mut items[index]);
                }
            }
            (Self::Fields(patches), Json::Object(fields)) => {
                *fields = patched(std::mem::take(fields), patches);
            }
            _ => {}
        }
    }
}

/// The patches are in the order of their keys, as the fields are.
fn patched(fields: Fields, patches: Vec<FieldPatch>) -> Fields {
    let mut patches = patches.into_iter().peekable();
    let mut members = fields.into_members();
    members.retain_mut(|(key, value)| {
        let Some(FieldPatch { edit, .. }) = patches.next_if(|it| it.key == *key) else {
            return true;
        };
        let FieldEdit::Keep { rename_to, patch } = edit else {
            return false;
        };
        if let Some(patch) = patch {
            patch.apply(value);
        }
        if let Some(name) = rename_to {
            *key = name.into();
        }
        true
    });
    Fields::new(members)
}
