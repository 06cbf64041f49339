//! Finding the `null`s that say more than a key left out would.
//!
//! Some clients send `null` for every optional field, and a variant that drops such a key loses nothing. A `null`
//! matters only if a variant that fits the value requires its key, or is cleared by it.

use std::collections::HashSet;

use serde_json::Value;

use super::{SerdeView, item_schemas, possible_nodes, value_schemas};
use crate::schema::{Id, Property, Validator};

/// The `null`s of an argument that matter, by their addresses.
pub(super) struct MeaningfulNulls(HashSet<*const Value>);

impl MeaningfulNulls {
    pub(super) fn of<'v>(
        view: &'v SerdeView,
        validator: &mut Validator<'v>,
        argument: &'v Value,
    ) -> Self {
        let mut nulls = Self(HashSet::new());
        nulls.find(view, validator, vec![view.checker.root], argument);
        nulls
    }

    pub(super) fn contains(&self, null: &Value) -> bool {
        self.0.contains(&std::ptr::from_ref(null))
    }

    /// `ids` are alternatives: each is the value's schema in some variant.
    fn find<'v>(
        &mut self,
        view: &'v SerdeView,
        validator: &mut Validator<'v>,
        ids: Vec<Id>,
        value: &'v Value,
    ) {
        if ids.is_empty() || !(value.is_array() || value.is_object()) {
            return;
        }
        let nodes = possible_nodes(&view.checker, validator, ids, value);
        let objects = || nodes.iter().filter_map(|node| node.object.as_deref());
        for (index, item) in value.as_array().into_iter().flatten().enumerate() {
            self.find(view, validator, item_schemas(&nodes, index), item);
        }
        for (key, field) in value.as_object().into_iter().flatten() {
            if field.is_null() {
                let mut properties = objects().flat_map(|object| object.declared());
                if properties.any(|property| property.name == *key && view.heeds_null(property)) {
                    self.0.insert(field);
                }
            } else {
                self.find(view, validator, value_schemas(&nodes, key), field);
            }
        }
    }
}

impl SerdeView {
    fn heeds_null(&self, property: &Property) -> bool {
        property.required
            || self.checker[property.node].null_clears
            || self.clearable_names.contains(&property.name)
    }
}
