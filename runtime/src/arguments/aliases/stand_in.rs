//! Checking a call whose alias belongs to one of two variants that have the same rules.

use std::collections::HashSet;

use serde_json::Value;

use super::variant::Spelling;
use crate::schema::{Checker, first_repeat};

/// A variant's name that has taken the place of an alias, only for as long as the call is checked.
pub(in crate::arguments) struct StandIn {
    /// A JSON Pointer to the name, or to the object that has it as its key.
    pointer: String,
    key: Option<String>,
    alias: String,
}

impl StandIn {
    pub(super) fn new(pointer: String, spelling: Spelling, alias: &str, name: &str) -> Self {
        let key = match spelling {
            Spelling::Key { .. } => Some(name.to_owned()),
            Spelling::Text | Spelling::Tag { .. } => None,
        };
        Self {
            pointer,
            key,
            alias: alias.to_owned(),
        }
    }

    /// Puts the alias back, or gives `None` if its place is gone.
    pub(in crate::arguments) fn undo(self, arguments: &mut Value) -> Option<()> {
        let place = arguments.pointer_mut(&self.pointer)?;
        match self.key {
            Some(key) => {
                let fields = place.as_object_mut()?;
                let value = fields.remove(&key)?;
                fields.insert(self.alias, value);
            }
            None => *place = self.alias.into(),
        }
        Some(())
    }

    /// Adds the alias to its place, and leaves every pointer through that place valid.
    fn mark(&self, arguments: &mut Value) {
        match arguments.pointer_mut(&self.pointer) {
            Some(Value::Object(fields)) => drop(fields.insert(self.alias.clone(), Value::Null)),
            Some(name) => *name = self.alias.as_str().into(),
            None => {}
        }
    }
}

/// Whether the arguments pass, when `uniqueItems` goes by the words that were sent.
///
/// If `Closed` stands in for `Done`, then `["Done", "Closed"]` seems to repeat an item, though `Done` may be `Stale`.
pub(super) fn passes_as_sent(checker: &Checker, stand_ins: &[StandIn], arguments: &Value) -> bool {
    let mut marked = arguments.clone();
    let mut holders = HashSet::new();
    for stand_in in stand_ins {
        stand_in.mark(&mut marked);
        let mut pointer = stand_in.pointer.as_str();
        while let Some((parent, _)) = pointer.rsplit_once('/')
            && holders.insert(parent)
        {
            pointer = parent;
        }
    }
    let mut distinct = HashSet::new();
    for pointer in holders {
        if let Some(Value::Array(as_sent)) = marked.pointer(pointer)
            && first_repeat(as_sent).is_none()
            && let Some(Value::Array(items)) = arguments.pointer(pointer)
        {
            distinct.insert(items.as_ptr().addr());
        }
    }
    let mut validator = checker.validator().with_distinct_lists(&distinct);
    validator.passes(checker.root, arguments)
}
