//! Finding a value among the members of an `enum`, however many there are.

use super::equal::{equal, first_repeat};
use super::member_index::MemberIndex;
use super::{Checker, Id, Node, Types};
use crate::json::Json;
use crate::text::near::same_but_for_case;

/// Up to this many are quicker to compare in turn.
const MOST_SCANNED: usize = 64;

impl Node {
    /// Whether it lists the value, or lists none.
    #[inline]
    pub(crate) fn has_member(&self, value: &Json) -> bool {
        match &self.members {
            None => true,
            Some(all) if all.len() <= MOST_SCANNED => all.iter().any(|it| equal(it, value)),
            Some(all) => self.has_indexed_member(all, value),
        }
    }

    #[inline(never)]
    fn has_indexed_member(&self, all: &[Json], value: &Json) -> bool {
        let places = self.index_of(all).like(value);
        places.iter().any(|at| equal(&all[*at], value))
    }

    fn index_of(&self, all: &[Json]) -> &MemberIndex {
        self.member_index.get_or_init(|| MemberIndex::of(all))
    }

    /// Its members, if it has some and no other rule but a type.
    fn only_members(&self) -> Option<impl Iterator<Item = &Json>> {
        let has_no_rules = self.number.is_none()
            && self.text.is_none()
            && self.list.is_none()
            && self.object.is_none()
            && self.logic.is_none()
            && self.variant_name.is_none();
        let members = self.members.as_ref().filter(|_| has_no_rules)?;
        Some(
            members
                .iter()
                .filter(|it| self.types.has_any(Types::of(it))),
        )
    }
}

impl Checker {
    /// The members of these nodes that are the text but for letter case, each once.
    pub(crate) fn members_in_any_case(&self, ids: &[Id], text: &str) -> Vec<&str> {
        let mut found = Vec::new();
        for id in self.with_branches(ids) {
            let all = self[id].members.as_deref().unwrap_or_default();
            let alike = |at: usize| all[at].as_str().filter(|it| same_but_for_case(it, text));
            if all.len() <= MOST_SCANNED {
                found.extend((0..all.len()).filter_map(alike));
            } else {
                let places = self[id].index_of(all).like_text(text);
                found.extend(places.iter().copied().filter_map(alike));
            }
        }
        found.sort_unstable();
        found.dedup();
        found
    }
}

/// Some schemas give each member a branch, so as to describe it. A long union of those becomes one
/// branch, which can have an index.
pub(super) fn merge_long_unions(nodes: &mut Vec<Node>) {
    for at in 0..nodes.len() {
        for which in 0..nodes[at].unions().len() {
            let branches = &nodes[at].unions()[which].branches;
            if branches.len() <= MOST_SCANNED {
                continue;
            }
            let lists = branches.iter().map(|id| nodes[id.0].only_members());
            let Some(lists) = lists.collect::<Option<Vec<_>>>() else {
                continue;
            };
            let members: Vec<Json> = lists.into_iter().flatten().cloned().collect();
            // `oneOf` refuses a member that two branches have.
            if first_repeat(&members).is_some() {
                continue;
            }
            let merged = Id(nodes.len());
            nodes.push(Node {
                types: Types::ANY,
                members: Some(members),
                ..Node::default()
            });
            if let Some(logic) = &mut nodes[at].logic {
                logic.unions[which].branches = vec![merged];
            }
        }
    }
}
