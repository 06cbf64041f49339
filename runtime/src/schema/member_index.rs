//! A hash table of the members of a long `enum`.

use std::collections::HashMap;
use std::hash::{BuildHasher, Hash, Hasher, RandomState};

use super::equal::ByValue;
use crate::json::Json;

/// The places of the members, by a hash that ignores letter case.
#[derive(Debug, Default)]
pub(super) struct MemberIndex {
    hasher: RandomState,
    places: HashMap<u64, Vec<usize>>,
}

impl MemberIndex {
    pub(super) fn of(members: &[Json]) -> Self {
        let mut index = Self::default();
        for (at, member) in members.iter().enumerate() {
            let hash = index.hash(member);
            index.places.entry(hash).or_default().push(at);
        }
        index
    }

    /// The places of those that may be this value.
    pub(super) fn like(&self, value: &Json) -> &[usize] {
        self.places
            .get(&self.hash(value))
            .map_or(&[], Vec::as_slice)
    }

    pub(super) fn like_text(&self, text: &str) -> &[usize] {
        self.places
            .get(&self.hash_text(text))
            .map_or(&[], Vec::as_slice)
    }

    fn hash(&self, value: &Json) -> u64 {
        match value {
            Json::String(text) => self.hash_text(text),
            _ => self.hasher.hash_one(ByValue(value)),
        }
    }

    fn hash_text(&self, text: &str) -> u64 {
        let mut hasher = self.hasher.build_hasher();
        for c in text.chars().flat_map(char::to_lowercase) {
            c.hash(&mut hasher);
        }
        hasher.finish()
    }
}
