//! The members of an object.

use super::{Json, Text};

/// They are in the order of their keys, and no two keys are equal.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct Fields(Box<[(Text, Json)]>);

/// Up to this many are quicker to compare in turn.
const MOST_SCANNED: usize = 8;

impl Fields {
    /// Of two members with one key, the later is kept.
    pub(crate) fn new(mut members: Vec<(Text, Json)>) -> Self {
        if !members.is_sorted_by(|a, b| a.0 < b.0) {
            members.sort_by(|a, b| a.0.cmp(&b.0));
            members.dedup_by(|later, kept| {
                let is_repeat = later.0 == kept.0;
                if is_repeat {
                    std::mem::swap(later, kept);
                }
                is_repeat
            });
        }
        Self(members.into())
    }

    pub(crate) fn into_members(self) -> Vec<(Text, Json)> {
        self.0.into()
    }

    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    fn position(&self, key: &str) -> Option<usize> {
        if self.0.len() <= MOST_SCANNED {
            return self.keys().position(|own| own == key);
        }
        let found = self.0.binary_search_by(|(own, _)| own.as_str().cmp(key));
        found.ok()
    }

    pub(crate) fn contains_key(&self, key: &str) -> bool {
        self.position(key).is_some()
    }

    pub(crate) fn get(&self, key: &str) -> Option<&Json> {
        self.position(key).map(|at| &self.0[at].1)
    }

    pub(crate) fn get_mut(&mut self, key: &str) -> Option<&mut Json> {
        self.position(key).map(|at| &mut self.0[at].1)
    }

    pub(crate) fn iter(&self) -> Iter<'_> {
        Iter(self.0.iter())
    }

    pub(crate) fn keys(&self) -> impl Iterator<Item = &str> {
        self.iter().map(|(key, _)| key)
    }

    pub(crate) fn values(&self) -> impl Iterator<Item = &Json> {
        self.0.iter().map(|(_, value)| value)
    }

    /// A copy of the members whose keys pass the test.
    pub(crate) fn with_keys(&self, is_kept: impl Fn(&str) -> bool) -> Self {
        let kept = self.0.iter().filter(|(key, _)| is_kept(key));
        Self(kept.cloned().collect())
    }

    pub(crate) fn retain(&mut self, is_kept: impl Fn(&str) -> bool) {
        let mut members = std::mem::take(self).into_members();
        members.retain(|(key, _)| is_kept(key));
        self.0 = members.into();
    }
}

#[derive(Clone)]
pub(crate) struct Iter<'a>(std::slice::Iter<'a, (Text, Json)>);

impl<'a> Iterator for Iter<'a> {
    type Item = (&'a str, &'a Json);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        self.0.next().map(|(key, value)| (key.as_str(), value))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.0.size_hint()
    }
}

impl ExactSizeIterator for Iter<'_> {}

impl<'a> IntoIterator for &'a Fields {
    type Item = (&'a str, &'a Json);
    type IntoIter = Iter<'a>;

    fn into_iter(self) -> Iter<'a> {
        self.iter()
    }
}
