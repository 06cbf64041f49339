//! The quick way through for a good call to an ordinary tool: each value is checked against the
//! schema of its own parameter, and decoded.
//!
//! It repairs and explains nothing. At the first doubt it gives up, and the arguments go the
//! general way.

use super::{Arguments, Slot, Values};
use crate::Limits;
use crate::schema::{Checker, Id};

/// The most parameters for which searching them in turn is quick.
const MOST_PARAMETERS: usize = 32;

/// The parameters of a tool that the quick way suits, in the order of its slots.
#[derive(Debug)]
pub(crate) struct QuickWay(Vec<Parameter>);

#[derive(Debug)]
struct Parameter {
    name: &'static str,
    /// Its schema as a property of the root, which may be stricter than its slot's.
    node: Id,
}

impl QuickWay {
    /// `None` unless all that the tool asks is that each parameter's value passes its schema, and
    /// decodes.
    pub(super) fn of(checker: &Checker, slots: &[Slot]) -> Option<Self> {
        // A dynamic tool has no slots, and its schema may have rules about the arguments as a
        // whole.
        if slots.is_empty() || slots.len() > MOST_PARAMETERS {
            return None;
        }
        let mut parameters = Vec::new();
        for slot in slots {
            // If a `check` failed here, the general way would run it a second time.
            if slot.check.is_some() {
                return None;
            }
            // A flattened parameter has no name.
            let name = slot.name()?;
            parameters.push(Parameter {
                name,
                node: checker.property(checker.root, name)?.node,
            });
        }
        Some(Self(parameters))
    }

    pub(super) fn admit(
        &self,
        checker: &Checker,
        slots: &[Slot],
        arguments: &Arguments,
        limits: &Limits,
    ) -> Option<Values> {
        let mut sent = [None; MOST_PARAMETERS];
        let mut validator = checker.validator();
        for (key, value) in arguments.json().as_object()? {
            let index = self.0.iter().position(|parameter| parameter.name == key)?;
            if !validator.passes(self.0[index].node, value) {
                return None;
            }
            sent[index] = Some(value);
        }
        if validator.needs_normalising() {
            return None;
        }
        for (slot, value) in slots.iter().zip(&mut sent) {
            if value.is_none() {
                *value = Some(slot.absent.as_ref()?);
            }
        }

        let mut values = Vec::with_capacity(self.0.len());
        for (slot, value) in slots.iter().zip(&sent) {
            values.push(Some(slot.decoder.decode(checker, (*value)?, limits).ok()?));
        }
        Some(Values(values))
    }
}
