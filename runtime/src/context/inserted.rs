//! The values that hooks hand to a tool.
//!
//! `ToolContext::extension` lends a value out for as long as the context lives, so none can be added to a context or
//! taken from it. Each hook's values make a new context instead, and go when the last clone of that one does.

use std::any::Any;
use std::sync::Arc;

pub(crate) type InsertedValue = Box<dyn Any + Send + Sync>;

pub(super) struct Inserted {
    pub(super) values: Vec<InsertedValue>,
    pub(super) earlier: Option<Arc<Inserted>>,
}

impl Inserted {
    /// The latest value of this type.
    pub(super) fn get<T: 'static>(&self) -> Option<&T> {
        let mut latest_first = self.values.iter().rev();
        latest_first
            .find_map(|value| value.downcast_ref())
            .or_else(|| self.earlier.as_ref()?.get())
    }
}
