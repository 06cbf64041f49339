//! `#[serde(alias)]`, which schemars leaves out of a schema.
//!
//! When a call fails its check, each key and word in it that the schema does not know is put to
//! serde. If it is an alias, it is renamed, and the call is then held to the rules of that name.
//! Where serde cannot say, the word stays, and is refused as unknown.

mod ask;
mod walk;

use std::borrow::Cow;

use serde_json::Value;

use self::ask::WHOLE_DECODING;
use self::walk::{Renaming, StandIn, Walk};
use super::{Repair, Slot, size};
use crate::Limits;
use crate::schema::Checker;

/// A question may decode all the arguments, so a call gets as many decodings as fit in this.
const MOST_BYTES: usize = 16 << 20;
const FEWEST_DECODINGS: usize = 16;
const MOST_DECODINGS: usize = 1000;

/// Renames the aliases of one call.
pub(super) struct Aliases<'s> {
    checker: &'s Checker,
    slots: &'s [Slot],
    limits: &'s Limits,
    renaming: Renaming,
}

impl<'s> Aliases<'s> {
    pub(super) fn new(
        checker: &'s Checker,
        slots: &'s [Slot],
        limits: &'s Limits,
        arguments: &Value,
    ) -> Self {
        let decodings =
            (MOST_BYTES / size::bytes(arguments)).clamp(FEWEST_DECODINGS, MOST_DECODINGS);
        Self {
            checker,
            slots,
            limits,
            renaming: Renaming {
                budget: (decodings * WHOLE_DECODING).into(),
                stand_ins: Vec::new(),
            },
        }
    }

    /// Says whether it found any. What lies beside a variant's alias is seen only by the next call
    /// of this.
    pub(super) fn rename(&mut self, arguments: &mut Value, repairs: &mut Vec<Repair>) -> bool {
        let mut has_renamed = false;
        for slot in self.slots {
            let Some(value) = self.value_with_unknown_keys(slot, arguments) else {
                continue;
            };
            let renaming = &mut self.renaming;
            let walk = Walk::new(self.checker, slot, &value, self.limits, renaming, repairs);
            let Some(patch) = walk.find() else {
                continue;
            };
            match slot.name() {
                Some(name) => patch.apply(&mut arguments[name]),
                None => patch.apply(arguments),
            }
            has_renamed = true;
        }
        if has_renamed {
            // With serde_json's `preserve_order`, renaming a key moves others.
            arguments.sort_all_objects();
        }
        has_renamed
    }

    /// Puts back the aliases that only serde itself can resolve, once the arguments have passed.
    pub(super) fn restore_stand_ins(self, arguments: &mut Value) {
        for StandIn { pointer, alias } in self.renaming.stand_ins {
            if let Some(value) = arguments.pointer_mut(&pointer) {
                *value = alias.into();
            }
        }
    }

    /// What was sent for the parameter. A key that no parameter takes may be an alias in any that
    /// is flattened.
    fn value_with_unknown_keys<'v>(
        &self,
        slot: &Slot,
        arguments: &'v Value,
    ) -> Option<Cow<'v, Value>> {
        if let Some(name) = slot.name() {
            return arguments.get(name).map(Cow::Borrowed);
        }
        let mut fields = arguments.as_object()?.clone();
        fields.retain(|key, _| slot.takes(key) || !self.slots.iter().any(|it| it.takes(key)));
        Some(Cow::Owned(fields.into()))
    }
}
