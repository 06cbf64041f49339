//! `#[serde(alias)]`, which schemars leaves out of a schema.
//!
//! Under `flatten` or a tag, serde hands out no list of its names, so aliases cannot be collected in advance. When a
//! call fails its schema, each key and member that the schema does not know is put to the type as a probe. If it is
//! an alias, it is renamed, and the call is then held to the rules of the name that it stands for.
//!
//! `walk` goes through the arguments. `field`, `variant` and `same_value` ask the questions,
//! and `stand_in` covers an alias whose variant stays in doubt.

mod absence;
mod field;
mod same_value;
mod stand_in;
mod variant;
mod walk;

use serde_json::Value;

pub(super) use self::absence::has_none;
use self::stand_in::StandIn;
use self::walk::Scope;
use super::probe::{Fuel, Prober};
use super::{Repair, Signature};
use crate::schema::Checker;

/// The work that one call may spend on probes for aliases.
const FUEL: usize = 200_000;

/// Renames the aliases of one call.
pub(super) struct Aliases<'s> {
    checker: &'s Checker,
    prober: Prober<'s>,
    pub(super) stand_ins: Vec<StandIn>,
}

impl<'s> Aliases<'s> {
    pub(super) fn new(signature: &'s Signature) -> Self {
        Self {
            checker: &signature.checker,
            prober: Prober {
                slots: &signature.slots,
                fuel: Fuel(FUEL),
            },
            stand_ins: Vec::new(),
        }
    }

    /// Says whether it found any. What lies beside a variant's alias is seen only by the next call of this.
    pub(super) fn rename(&mut self, arguments: &mut Value, repairs: &mut Vec<Repair>) -> bool {
        self.rename_in(Scope::Failing, arguments, repairs)
    }

    /// As `rename`, for the aliases that pass as keys of a flattened map.
    pub(super) fn rename_beside_maps(
        &mut self,
        arguments: &mut Value,
        repairs: &mut Vec<Repair>,
    ) -> bool {
        self.rename_in(Scope::Everything, arguments, repairs)
    }

    /// Whether the arguments would pass, if stand-ins did not make distinct items look the same.
    pub(super) fn fails_only_by_stand_ins(&self, arguments: &Value) -> bool {
        !self.stand_ins.is_empty()
            && stand_in::passes_as_sent(self.checker, &self.stand_ins, arguments)
    }

    fn rename_in(
        &mut self,
        scope: Scope,
        arguments: &mut Value,
        repairs: &mut Vec<Repair>,
    ) -> bool {
        if self.prober.slots.is_empty() {
            return false;
        }
        let Some(patch) = walk::find(self, scope, arguments, repairs) else {
            return false;
        };
        patch.apply(arguments);
        // With serde_json's `preserve_order`, renaming a key moves others.
        arguments.sort_all_objects();
        true
    }
}
