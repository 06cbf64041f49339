//! Which variant a word is an alias of.
//!
//! serde's error for an unknown variant lists every name. The variants are in order, and each one's names are sorted
//! among themselves. So an alias belongs to the nearest declared name on one side or the other:
//!
//! ```text
//! enum Status { Open, #[serde(alias = "Done")] Closed, Stale }
//! ["Open", "Closed", "Done", "Stale"]
//! ```
//!
//! `Done` is `Closed` or `Stale`. Where variants have fields, serde reacts to each in its own way, which settles it.
//! These two have none, so `same_value` compares what they decode to. If the type is not `Debug`, it does not matter
//! which is meant: one stands in while the call is checked, and the alias is put back for serde to decode.

use serde_json::Value;

use super::same_value::Comparison;
use crate::arguments::branch;
use crate::arguments::probe::{Entry, Event, ProbeValue, Prober, Reaction, Route, Siblings};
use crate::arguments::resolve::Resolved;
use crate::schema::{Checker, Id};

/// A word that names no variant.
pub(super) const UNKNOWN: &str = "\0";

/// How a value names its variant.
#[derive(Clone, Copy)]
pub(super) enum Spelling<'a, 'v> {
    /// `"Open"`
    Text,
    /// `{"Top": 3}`, with other fields beside it if the enum is flattened
    Key { object: &'v Value },
    /// `{"type": "Circle", "radius": 1}`
    Tag {
        key: &'v str,
        object: &'v Value,
        resolved: &'a Resolved<'v>,
    },
}

#[derive(Clone, Copy)]
pub(super) enum Variant<'v> {
    Known(&'v str),
    /// It is this variant, or another with the same rules.
    OneLike(&'v str),
}

pub(super) fn aliased_by<'v>(
    checker: &'v Checker,
    prober: &mut Prober,
    route: &Route,
    ids: &[Id],
    word: &str,
    spelling: Spelling<'_, 'v>,
) -> Option<Variant<'v>> {
    let siblings = match spelling {
        Spelling::Tag {
            key,
            object,
            resolved,
        } => {
            // Only the fields of the struct that flattens the enum, so that each variant misses its own.
            let mut siblings = Siblings::Scalars.of_field(checker, resolved, object, key);
            let shared = resolved.names();
            siblings.retain(|(name, _)| name.as_text().is_some_and(|name| shared.contains(&name)));
            siblings
        }
        Spelling::Text | Spelling::Key { .. } => Vec::new(),
    };
    let mut enumeration = Enumeration {
        checker,
        prober,
        route,
        ids,
        spelling,
        siblings,
    };
    let declared = enumeration.declared_names();
    if declared.contains(&word) {
        return None;
    }
    let of_unknown = enumeration.probe(UNKNOWN.into(), None);
    let mut lists = Vec::new();
    for event in &of_unknown.events {
        if let Event::UnknownVariant(names) = event {
            lists.push(*names);
        }
    }
    // Inside an untagged enum, several enums may answer, always in the same order.
    let position = lists.iter().position(|names| names.contains(&word));
    let mut found = None;
    if let Some(position) = position
        && enumeration.shows_every_variant(position, lists[position], &declared)
    {
        found = enumeration.by_reactions(word, lists[position], &declared);
    }
    if let Some(Variant::Known(_)) = found {
        return found;
    }

    // An enum with an `other` variant takes any word, and a flattened one ignores an unknown key. Neither lists its names.
    let is_key = matches!(spelling, Spelling::Key { .. });
    let may_be_unlisted = of_unknown.decoded.is_some() || (is_key && lists.is_empty());
    if position.is_some() || may_be_unlisted {
        let mut comparison = Comparison {
            checker,
            prober,
            route,
            spelling,
            word,
        };
        if let Some(name) = comparison.variant(ids, &lists.concat()) {
            return Some(Variant::Known(name));
        }
    }
    found
}

/// The declared name on each side of the word, if the names between them are in order.
fn neighbours<'v>(names: &[&str], word: &str, declared: &[&'v str]) -> Vec<&'v str> {
    let mut runs = names.chunk_by(|a, b| a < b);
    let run = runs.find(|run| run.contains(&word)).unwrap_or_default();
    let (before, after) = run.split_at(run.partition_point(|name| *name < word));
    let as_declared = |name: &&str| declared.iter().copied().find(|known| known == name);
    let previous = before.iter().rev().find_map(as_declared);
    let next = after.iter().find_map(as_declared);
    previous.into_iter().chain(next).collect()
}

/// The enum at the end of a route.
struct Enumeration<'a, 's, 'v> {
    checker: &'v Checker,
    prober: &'a mut Prober<'s>,
    route: &'a Route,
    ids: &'a [Id],
    spelling: Spelling<'a, 'v>,
    siblings: Vec<Entry>,
}

/// A key of a variant, and what is asked of it.
#[derive(PartialEq)]
struct FieldRule<'v> {
    /// It is empty for the key that is the variant's name.
    name: &'v str,
    node: Id,
    required: bool,
}

impl<'v> Enumeration<'_, '_, 'v> {
    /// The variants that the schema has.
    fn declared_names(&self) -> Vec<&'v str> {
        let checker = self.checker;
        let properties = branch::properties(checker, checker.with_branches(self.ids));
        if let Spelling::Tag { key, .. } = self.spelling {
            let tags: Vec<Id> = properties
                .filter(|property| property.name == key)
                .map(|property| property.node)
                .collect();
            return checker.string_members(&tags, |_| true);
        }
        let mut names = checker.string_members(self.ids, |_| true);
        names.extend(properties.map(|property| property.name.as_str()));
        names
    }

    /// Decodes a value whose variant is `name`. `extra` goes beside a tag.
    fn probe(&mut self, name: ProbeValue, extra: Option<Entry>) -> Reaction {
        let value = match self.spelling {
            Spelling::Text => name,
            Spelling::Key { .. } => ProbeValue::Map(vec![(name, ProbeValue::Poison)]),
            Spelling::Tag { key, .. } => {
                let mut entries = vec![(key.into(), name)];
                entries.extend(extra);
                entries.extend_from_slice(&self.siblings);
                ProbeValue::Map(entries)
            }
        };
        self.prober.probe(self.route, value)
    }

    /// The variant next to the word among `names` that reacts as the word does.
    fn by_reactions(
        &mut self,
        word: &str,
        names: &[&str],
        declared: &[&'v str],
    ) -> Option<Variant<'v>> {
        let of_word = self.reactions_to(word);
        let mut candidates = neighbours(names, word, declared);
        candidates.retain(|name| {
            let of_name = self.reactions_to(name);
            of_name.iter().zip(&of_word).all(|(a, b)| a.is_like(b))
        });
        // Out of fuel, all words seem alike.
        if self.prober.fuel.0 == 0 {
            return None;
        }
        match *candidates.as_slice() {
            [name] => Some(Variant::Known(name)),
            [name, other] if self.rules_of(name) == self.rules_of(other) => {
                Some(Variant::OneLike(name))
            }
            _ => None,
        }
    }

    /// Whether the schema has every variant of the enum that gave `names`, as the list at this position.
    ///
    /// A variant with `#[schemars(skip)]` is in the list too, and looks just like an alias. serde tells the number of
    /// variants when it is given too high an index.
    fn shows_every_variant(&mut self, position: usize, names: &[&str], declared: &[&str]) -> bool {
        let shown = names.iter().filter(|name| declared.contains(name)).count();

        // An inner tag takes a bare index, and other enums take one as the key of an object.
        let index = ProbeValue::Number(u32::MAX.into());
        let as_key = ProbeValue::Map(vec![(index.clone(), ProbeValue::Null)]);
        for name in [index, as_key] {
            let events = self.probe(name, None).events;
            let mut counts = events
                .iter()
                .filter(|event| matches!(event, Event::VariantCount(_)));
            if counts.nth(position) == Some(&Event::VariantCount(shown)) {
                return true;
            }
        }
        false
    }

    /// Two names of one variant get the same reactions.
    fn reactions_to(&mut self, name: &str) -> Vec<Reaction> {
        let mut reactions = vec![self.probe(name.into(), None)];
        if let Spelling::Tag { key, resolved, .. } = self.spelling {
            // serde takes `[tag, fields…]` too, and names the variant when that list is too short.
            reactions.push(
                self.prober
                    .probe(self.route, ProbeValue::List(vec![name.into()])),
            );
            let shared = resolved.names();
            for field in resolved.names_in_any_branch() {
                if field != key && !shared.contains(&field) {
                    reactions
                        .push(self.probe(name.into(), Some((field.into(), ProbeValue::Poison))));
                }
            }
        }
        reactions
    }

    /// What the schema asks of the fields of a variant. A unit variant that is sent as text has none.
    fn rules_of(&self, name: &str) -> Vec<FieldRule<'v>> {
        let checker = self.checker;
        let mut rules = Vec::new();
        for id in checker.with_branches(self.ids) {
            let Some(object) = &checker[id].object else {
                continue;
            };
            let (is_this_variant, tag_key) = match self.spelling {
                Spelling::Tag { key, .. } => {
                    let tag = object.property(key);
                    (
                        tag.is_some_and(|tag| checker.passes(&[tag.node], &name.into())),
                        Some(key),
                    )
                }
                Spelling::Text | Spelling::Key { .. } => (object.property(name).is_some(), None),
            };
            if !is_this_variant {
                continue;
            }
            for property in object.declared() {
                if Some(property.name.as_str()) != tag_key {
                    rules.push(FieldRule {
                        name: if tag_key.is_some() {
                            &property.name
                        } else {
                            ""
                        },
                        node: property.node,
                        required: property.required,
                    });
                }
            }
        }
        rules
    }
}
