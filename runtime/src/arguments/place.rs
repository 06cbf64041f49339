//! Pointing at one value inside an argument.

use serde_json::Value;

/// Tells a value from every other in its tree, equal ones too, for as long as the tree is
/// unchanged.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Address(usize);

/// One step from a list or an object to a value in it.
#[derive(Debug)]
pub(crate) enum Segment {
    Key(String),
    Index(usize),
}

impl Address {
    pub(super) fn of(value: &Value) -> Self {
        Self(std::ptr::from_ref(value).addr())
    }

    /// The way from `root` down to this value. It is empty if the value is not inside `root`.
    pub(super) fn path_from(self, root: &Value) -> Vec<Segment> {
        let mut path = self.path_up_to(root).unwrap_or_default();
        path.reverse();
        path
    }

    fn path_up_to(self, value: &Value) -> Option<Vec<Segment>> {
        if self == Self::of(value) {
            return Some(Vec::new());
        }
        for (index, item) in value.as_array().into_iter().flatten().enumerate() {
            if let Some(mut path) = self.path_up_to(item) {
                path.push(Segment::Index(index));
                return Some(path);
            }
        }
        for (key, field) in value.as_object().into_iter().flatten() {
            if let Some(mut path) = self.path_up_to(field) {
                path.push(Segment::Key(key.clone()));
                return Some(path);
            }
        }
        None
    }
}
