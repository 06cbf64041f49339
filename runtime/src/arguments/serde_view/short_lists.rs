//! Finding the lists that serde might read as the fields of a struct, at any depth in an untagged enum.
//!
//! ```text
//! struct Filter { status: String }
//! #[serde(untagged)]
//! enum Query { Matching { by: Filter }, Named { by: Vec<String> } }
//! ```
//!
//! `{"by": ["a"]}` passes as `Named`, and serde gives `Matching { by: Filter { status: "a" } }`.
//!
//! Such a list is short, since a struct takes no more items than it has fields. `list_reader` tells whether it is misread.

use serde_json::Value;

use super::list_reader::Suspect;
use super::{has_rivals, item_schemas, untagged_unions, value_schemas};
use crate::schema::{Checker, Id, Node, Object, Types, Validator};

/// Which variants of an untagged enum serde may try.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Tried {
    /// It stops at the first that has the value's shape.
    UpToTheFirstFit,
    /// That one's own `Deserialize` may refuse the value.
    All,
}

/// The suspects in a value of the enum called `name`, whose schemas in serde's view are `ids`.
pub(super) fn suspects<'v>(
    checker: &'v Checker,
    validator: &mut Validator<'v>,
    tried: Tried,
    ids: &[Id],
    enum_value: &'v Value,
    name: &'v str,
) -> Vec<Suspect<'v>> {
    let mut search = Search {
        checker,
        validator,
        tried,
        suspects: Vec::new(),
    };
    let place = Place {
        within: name,
        fits_any_type: false,
    };
    search.visit(ids.to_vec(), enum_value, place);
    search.suspects
}

struct Search<'s, 'v> {
    checker: &'v Checker,
    validator: &'s mut Validator<'v>,
    tried: Tried,
    suspects: Vec<Suspect<'v>>,
}

/// What a [`Suspect`] takes from the values round it.
#[derive(Clone, Copy)]
struct Place<'v> {
    within: &'v str,
    fits_any_type: bool,
}

impl<'v> Search<'_, 'v> {
    /// `ids` are alternatives: each is the value's schema in some variant, which need not fit.
    fn visit(&mut self, ids: Vec<Id>, value: &'v Value, mut place: Place<'v>) {
        if ids.is_empty() {
            return;
        }
        let checker = self.checker;
        let ids = self.with_tried_branches(ids, value);
        let nodes: Vec<&Node> = ids.iter().map(|id| &checker[*id]).collect();
        if let Some(rivals) = nodes.iter().find(|node| has_rivals(checker, node)) {
            place.within = rivals.description.as_deref().unwrap_or(place.within);
        }
        place.fits_any_type |= nodes.iter().any(|node| takes_lists_and_maps(node));
        let has_parts = |part: &Value| part.is_array() || part.is_object();
        for (key, field) in value.as_object().into_iter().flatten() {
            if has_parts(field) {
                self.visit(value_schemas(&nodes, key), field, place);
            }
        }
        let Some(items) = value.as_array() else {
            return;
        };
        for tag in self.readings(&ids, items) {
            let mut lists = nodes.iter().filter_map(|node| node.list.as_deref());
            self.suspects.push(Suspect {
                list: value,
                tag,
                fits_a_tuple: lists.any(|list| list.length == (items.len()..=items.len())),
                fits_any_type: place.fits_any_type,
                within: place.within,
            });
        }
        for (index, item) in items.iter().enumerate() {
            if has_parts(item) {
                self.visit(item_schemas(&nodes, index), item, place);
            }
        }
    }

    /// These schemas, with their references and those of their branches that serde may try.
    fn with_tried_branches(&mut self, mut waiting: Vec<Id>, value: &'v Value) -> Vec<Id> {
        let checker = self.checker;
        let mut seen = Vec::new();
        while let Some(id) = waiting.pop() {
            if seen.contains(&id) {
                continue;
            }
            seen.push(id);
            waiting.extend(checker[id].conjuncts());
            for union in checker[id].unions() {
                for &branch in &union.branches {
                    waiting.push(branch);
                    if self.tried == Tried::UpToTheFirstFit && self.validator.passes(branch, value)
                    {
                        break;
                    }
                }
            }
        }
        seen
    }

    /// The [`Suspect::tag`] for each way in which one of these schemas might read the items as fields.
    fn readings(&mut self, ids: &[Id], items: &'v [Value]) -> Vec<Option<&'v str>> {
        let checker = self.checker;
        let unions = ids.iter().flat_map(|id| untagged_unions(&checker[*id]));
        let variants: Vec<&Id> = unions.flat_map(|union| &union.branches).collect();
        // serde takes a variant's number for its name.
        let begins_with_tag = items
            .first()
            .is_some_and(|first| first.is_string() || first.is_u64());
        let mut tags = Vec::new();
        for id in ids {
            // serde never reads the fields of an untagged variant itself from a list.
            if let Some(object) = checker[*id].object.as_deref()
                && !variants.contains(&id)
            {
                if self.has_field_for_each(object, items) {
                    tags.push(None);
                }
                if begins_with_tag && let Some(tag) = tag_of(checker, object) {
                    tags.push(Some(tag));
                }
            }
        }
        tags.sort_unstable();
        tags.dedup();
        tags
    }

    /// Any field may take any item, since a schema does not give the fields' order.
    fn has_field_for_each(&mut self, object: &'v Object, items: &'v [Value]) -> bool {
        let checker = self.checker;
        let is_map = object
            .additional
            .is_some_and(|id| checker[id].allowed_types != Types::NONE);
        let lengths = object.required.len()..=object.declared().count();
        if is_map || !lengths.contains(&items.len()) {
            return false;
        }
        items.iter().all(|item| {
            object.declared().any(|field| {
                let takes_objects = checker[field.node].allowed_types.has_any(Types::OBJECT);
                (item.is_array() && takes_objects) || self.validator.passes(field.node, item)
            })
        })
    }
}

/// The key that has only one value, as a tag has in each variant.
fn tag_of<'v>(checker: &Checker, object: &'v Object) -> Option<&'v str> {
    for property in object.declared() {
        if let Some([_only]) = checker[property.node].members.as_deref() {
            return Some(&property.name);
        }
    }
    None
}

/// Whether one type takes both, as `Value` does. An enum with a variant for each does not count.
fn takes_lists_and_maps(node: &Node) -> bool {
    node.logic.is_none() && node.types.has_any(Types::ARRAY) && node.types.has_any(Types::OBJECT)
}
