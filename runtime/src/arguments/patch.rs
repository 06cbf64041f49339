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

use serde_json::{Map, Value};

pub(super) enum Patch {
    Replace(Value),
    Items(Vec<ItemPatch>),
    Fields(Vec<FieldPatch>),
}

pub(super) struct ItemPatch {
    pub(super) index: usize,
    pub(super) patch: Patch,
}

pub(super) struct FieldPatch {
    /// The key as it was sent.
    pub(super) key: String,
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
    pub(super) fn apply(self, value: &mut Value) {
        match (self, value) {
            (Self::Replace(repaired), value) => *value = repaired,
            (Self::Items(patches), Value::Array(items)) => {
                for ItemPatch { index, patch } in patches {
                    patch.apply(&mut items[index]);
                }
            }
            (Self::Fields(patches), Value::Object(fields)) => {
                for patch in patches {
                    patch.apply(fields);
                }
            }
            _ => {}
        }
    }
}

impl FieldPatch {
    fn apply(self, fields: &mut Map<String, Value>) {
        let Some(mut value) = fields.remove(&self.key) else {
            return;
        };
        if let FieldEdit::Keep { rename_to, patch } = self.edit {
            if let Some(patch) = patch {
                patch.apply(&mut value);
            }
            fields.insert(rename_to.unwrap_or(self.key), value);
        }
    }
}
