//! `#[serde(alias)]`, which schemars leaves out of a schema.
//!
//! When a call fails its check, each key and word in it that the schema does not know is put to
//! serde. If it is an alias, it is renamed, and the call is then held to the rules of that name.
//! Where serde cannot say, the word stays, and is refused as unknown.

mod ask;
mod walk;

use std::borrow::Cow;

use self::ask::WHOLE_DECODING;
use self::walk::{Renaming, StandIn, Walk};
use super::{Repair, Slot, place, size};
use crate::Limits;
use crate::json::Json;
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
        arguments: &Json,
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
    pub(super) fn rename(&mut self, arguments: &mut Json, repairs: &mut Vec<Repair>) -> bool {
        let mut has_renamed = false;
        for slot in self.slots.iter().filter(|slot| slot.decoder.has_names) {
            let Some(value) = self.value_with_unknown_keys(slot, arguments) else {
                continue;
            };
            let renaming = &mut self.renaming;
            let walk = Walk::new(self.checker, slot, &value, self.limits, renaming, repairs);
            let Some(patch) = walk.find() else {
                continue;
            };
            let sent = match slot.name() {
                Some(name) => arguments.get_mut(name),
                None => Some(&mut *arguments),
            };
            if let Some(sent) = sent {
                patch.apply(sent);
            }
            has_renamed = true;
        }
        has_renamed
    }

    /// Puts back the aliases that only serde itself can resolve, once the arguments have passed.
    pub(super) fn restore_stand_ins(self, arguments: &mut Json) {
        for StandIn { path, alias } in self.renaming.stand_ins {
            if let Some(value) = place::follow(arguments, &path) {
                *value = alias.into();
            }
        }
    }

    /// What was sent for the parameter. A key that no parameter takes may be an alias in any that
    /// is flattened.
    fn value_with_unknown_keys<'v>(
        &self,
        slot: &Slot,
        arguments: &'v Json,
    ) -> Option<Cow<'v, Json>> {
        if let Some(name) = slot.name() {
            return arguments.get(name).map(Cow::Borrowed);
        }
        let may_be_its_own =
            |key: &str| slot.takes(key) || !self.slots.iter().any(|it| it.takes(key));
        let fields = arguments.as_object()?.with_keys(may_be_its_own);
        Some(Cow::Owned(Json::Object(fields)))
    }
}
