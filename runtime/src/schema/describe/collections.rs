//! The words for a list and for an object.

use super::{DEPTH, Description, MEMBERS, extent, member};
use crate::schema::{Types, distinct};
use crate::text::escape_to_one_line;
use crate::text::words::{first_few, series, ticked};

impl Description<'_> {
    pub(super) fn list(&self) -> String {
        let rules = || self.nodes().filter_map(|node| node.list.as_deref());
        let mut words = match extent(rules().map(|rules| rules.length.clone()), "item") {
            Some(length) => format!("a list of {length}"),
            None => "a list".to_owned(),
        };
        if rules().any(|rules| rules.unique) {
            words += " with no repeats";
        }
        if self.depth >= DEPTH {
            return words;
        }
        let items: Vec<_> = rules().filter_map(|rules| rules.items).collect();
        if let Some(tuple) = rules().find(|rules| !rules.prefix.is_empty()) {
            let each: Vec<_> = tuple
                .prefix
                .iter()
                .map(|id| self.inner(&[*id]).words())
                .collect();
            words += &format!(", in this order: {}", each.join("; "));
            if tuple
                .items
                .is_some_and(|rest| self.checker[rest].allowed_types == Types::NONE)
            {
                words += "; and no more";
            }
        } else if self.checker.allowed_types(&items) != Types::ANY {
            words += &format!(", each item {}", self.inner(&items).words());
        }
        for contains in rules().filter_map(|rules| rules.contains.as_ref()) {
            if let Some(times) = extent(std::iter::once(contains.times.clone()), "item") {
                words += &format!(
                    ", with {times} being {}",
                    self.inner(&[contains.node]).words()
                );
            }
        }
        words
    }

    pub(super) fn object(&self) -> String {
        let rules = || self.nodes().filter_map(|node| node.object.as_deref());
        let mut keys: Vec<String> = Vec::new();
        for name in distinct(rules().flat_map(|rules| &rules.required)) {
            let tag = rules()
                .find_map(|rules| self.checker[rules.property(name)?.node].members.as_deref());
            keys.push(match tag {
                Some([tag]) => format!("`{}` set to {}", escape_to_one_line(name), member(tag)),
                _ => ticked(escape_to_one_line(name)),
            });
        }
        let mut words = match extent(rules().map(|rules| rules.size.clone()), "key") {
            Some(size) => format!("an object of {size}"),
            None => "an object".to_owned(),
        };
        let optional: Vec<_> = rules()
            .flat_map(|rules| rules.declared())
            .map(|property| ticked(escape_to_one_line(&property.name)))
            .collect();
        let values: Vec<_> = rules().filter_map(|rules| rules.additional).collect();
        if !keys.is_empty() {
            words += &format!(" with {}", series(keys, "and"));
        } else if !optional.is_empty() {
            words += &format!(" with any of {}", first_few(optional, MEMBERS));
        } else if self.depth < DEPTH
            && ![Types::ANY, Types::NONE].contains(&self.checker.allowed_types(&values))
        {
            words += &format!(", each value {}", self.inner(&values).words());
        }
        words
    }
}
