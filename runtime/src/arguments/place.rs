//! Pointing at one value inside an argument.

use crate::json::Json;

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

/// The value at the end of the path.
pub(super) fn follow<'v>(mut value: &'v mut Json, path: &[Segment]) -> Option<&'v mut Json> {
    for segment in path {
        value = match (segment, value) {
            (Segment::Key(key), value) => value.get_mut(key)?,
            (Segment::Index(index), Json::Array(items)) => items.get_mut(*index)?,
            (Segment::Index(_), _) => return None,
        };
    }
    Some(value)
}

impl Address {
    pub(super) fn of(value: &Json) -> Self {
        Self(std::ptr::from_ref(value).addr())
    }

    /// The way from `root` down to this value. It is empty if the value is not inside `root`.
    pub(super) fn path_from(self, root: &Json) -> Vec<Segment> {
        let mut path = self.path_up_to(root).unwrap_or_default();
        path.reverse();
        path
    }

    fn path_up_to(self, value: &Json) -> Option<Vec<Segment>> {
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
                path.push(Segment::Key(key.to_owned()));
                return Some(path);
            }
        }
        None
    }
}
