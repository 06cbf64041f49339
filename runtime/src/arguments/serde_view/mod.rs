//! An argument's type as serde sees it, which is looser than what is enforced.
//!
//! serde ignores a struct's unknown keys, and knows nothing of ranges, lengths and patterns. So here structs are open,
//! and those rules are gone. Each named type is a node of its own, and a flattened enum stays beside the fields of its
//! struct. The first branch of a union that a value passes is then, very nearly, the variant that serde will take.
//!
//! `misread`, `fall_through` and `short_lists` find where that is not the variant which was checked, and `work` bounds
//! the cost of decoding.

mod fall_through;
mod list_reader;
mod misread;
mod nulls;
mod short_lists;
mod work;

use serde_json::Value;

use super::probe::{Event, Layer};
use super::{ArgumentType, Hazard, HazardKind, branch};
use crate::schema::view::each_subschema_mut;
use crate::schema::view::keywords::is_prose;
use crate::schema::{
    Checker, Id, NULL_CLEARS, Node, Types, Union, Validator, View, Width, derived,
};

/// The keywords that serde enforces by itself. The length of a tuple and the width of a number are kept too.
const STRUCTURE: [&str; 15] = [
    "$defs",
    "$ref",
    "additionalProperties",
    "allOf",
    "anyOf",
    "const",
    "enum",
    "items",
    "oneOf",
    "patternProperties",
    "prefixItems",
    "properties",
    "required",
    "type",
    "unevaluatedProperties",
];

#[derive(Debug)]
pub(crate) struct SerdeView {
    /// A node's description is the name of its type, if it has one.
    checker: Checker,
    /// The name of the argument's own type.
    name: String,
    /// It has an untagged enum in which an earlier variant may take a later one's list or object.
    pub(super) has_rival_variants: bool,
    /// It is recursive, and serde copies the rest of the value at each level. Only a probe can tell.
    pub(super) copies_each_level: bool,
    /// It may have a struct with a flattened map, whose fields can take keys that passed as the map's.
    pub(super) has_fields_beside_map: bool,
    /// The names of the fields that the survey found `null` to clear.
    pub(super) clearable_names: Vec<String>,
}

impl SerdeView {
    /// Adds to `hazards` those that the schema alone shows.
    pub(super) fn of(ty: &ArgumentType, hazards: &mut Vec<Hazard>) -> Option<Self> {
        let mut document = derived::with_named_types(ty.derive);
        for child in View::of(&document).children() {
            if let ("$defs", Some(name)) = (child.keyword, child.name)
                && let Some(position) = unreachable_variant(View::of(&document), child.schema)
            {
                hazards.push(Hazard {
                    type_name: name.to_owned(),
                    kind: HazardKind::UnreachableVariant { position },
                });
            }
        }
        keep_only_structure(&mut document);
        if let Some(Value::Object(definitions)) = document.get_mut("$defs") {
            for (name, definition) in definitions {
                if let Value::Object(keywords) = definition {
                    keywords.insert("description".into(), name.as_str().into());
                }
            }
        }
        let checker = Checker::new(&document).ok()?;
        let may_drop_a_key = checker.nodes.iter().any(is_open_struct);
        let may_misread_a_list = checker.nodes.iter().any(|node| node.list.is_some())
            && checker.nodes.iter().any(has_fields);
        let has_rival_variants = (may_drop_a_key || may_misread_a_list)
            && checker.nodes.iter().any(|node| has_rivals(&checker, node));
        Some(Self {
            checker,
            name: (ty.name)().into_owned(),
            has_rival_variants,
            copies_each_level: false,
            has_fields_beside_map: false,
            clearable_names: Vec::new(),
        })
    }

    /// Whether a call must be looked at before it is decoded.
    pub(super) fn guards_calls(&self) -> bool {
        self.has_rival_variants || self.copies_each_level || self.has_fields_beside_map
    }

    /// The first name that any of these nodes has.
    fn name_among(&self, ids: &[Id]) -> Option<&str> {
        ids.iter()
            .find_map(|id| self.checker[*id].description.as_deref())
    }

    /// The name of the innermost named type on a route.
    pub(super) fn name_at(&self, layers: &[Layer]) -> &str {
        let checker = &self.checker;
        let mut ids = checker.with_branches(&[checker.root]);
        let mut name = self.name_among(&ids).unwrap_or(&self.name);
        for layer in layers {
            let inner: Vec<Id> = ids
                .iter()
                .filter_map(|id| match layer {
                    Layer::Item { before, .. } => checker[*id].list.as_ref()?.item(before.len()),
                    Layer::Field { key, .. } => {
                        let object = checker[*id].object.as_ref()?;
                        object.named(key).next().or(object.additional)
                    }
                })
                .collect();
            ids = checker.with_branches(&inner);
            name = self.name_among(&ids).unwrap_or(name);
        }
        name
    }

    /// Whether serde refused a key that the schema itself declares, in a struct that has a flattened enum.
    ///
    /// A flattened enum with an inner tag, or with none, reads its keys without taking them, so
    /// `deny_unknown_fields` then finds them left over.
    pub(super) fn denied_flattened_enum(&self, events: &[Event]) -> Option<Hazard> {
        let checker = &self.checker;
        let is_refused = |name: &str| {
            events
                .iter()
                .any(|event| matches!(event, Event::UnknownField(key) if key == name))
        };
        for node in &checker.nodes {
            let leftovers = node.object.as_ref().and_then(|object| object.unevaluated);
            if leftovers.is_none_or(|id| checker[id].allowed_types != Types::NONE) {
                continue;
            }
            let branches = node.unions().iter().flat_map(|union| &union.branches);
            let flattened: Vec<Id> = node.conjuncts().chain(branches.copied()).collect();
            if branch::properties(checker, checker.with_branches(&flattened))
                .any(|property| is_refused(&property.name))
            {
                return Some(Hazard {
                    type_name: node
                        .description
                        .clone()
                        .unwrap_or_else(|| self.name.clone()),
                    kind: HazardKind::FlattenedEnumDenied,
                });
            }
        }
        None
    }
}

/// Removes every keyword that serde does not enforce, but for the mark of a field that `null` clears.
pub(super) fn keep_only_structure(schema: &mut Value) {
    let view = View::of(schema);
    let is_tuple = view.has("minItems") && view.get("minItems") == view.get("maxItems");
    if let Value::Object(keywords) = schema {
        keywords.retain(|keyword, value| match keyword.as_str() {
            "minItems" | "maxItems" => is_tuple,
            "format" => value.as_str().and_then(Width::named).is_some(),
            NULL_CLEARS => true,
            other => STRUCTURE.contains(&other),
        });
    }
    each_subschema_mut(schema, |_, inner| keep_only_structure(inner));
}

/// Those of these schemas that the value passes, and of all their references and branches.
fn possible_nodes<'v>(
    checker: &'v Checker,
    validator: &mut Validator<'v>,
    mut waiting: Vec<Id>,
    value: &'v Value,
) -> Vec<&'v Node> {
    let mut seen = Vec::new();
    let mut nodes = Vec::new();
    while let Some(id) = waiting.pop() {
        if seen.contains(&id) {
            continue;
        }
        seen.push(id);
        if validator.passes(id, value) {
            let node = &checker[id];
            nodes.push(node);
            waiting.extend(node.conjuncts());
            waiting.extend(node.unions().iter().flat_map(|union| &union.branches));
        }
    }
    nodes
}

/// The schemas that these nodes have for the item at this index.
fn item_schemas(nodes: &[&Node], index: usize) -> Vec<Id> {
    let lists = nodes.iter().filter_map(|node| node.list.as_deref());
    lists.filter_map(|list| list.item(index)).collect()
}

/// The schemas that these nodes have for the value under this key.
fn value_schemas(nodes: &[&Node], key: &str) -> Vec<Id> {
    let mut ids = Vec::new();
    for object in nodes.iter().filter_map(|node| node.object.as_deref()) {
        let named = object.named(key).next();
        ids.extend(named.or(object.additional).or(object.unevaluated));
    }
    ids
}

/// Whether this is an object that says nothing of the keys which it does not declare.
fn is_open_struct(node: &Node) -> bool {
    node.types.without(Types::NULL) == Types::OBJECT
        && node
            .object
            .as_ref()
            .is_none_or(|object| object.additional.is_none())
}

fn has_fields(node: &Node) -> bool {
    let object = node.object.as_deref();
    object.is_some_and(|object| object.declared().next().is_some())
}

/// The unions of a node in which serde tries each branch in turn.
fn untagged_unions(node: &Node) -> impl Iterator<Item = &Union> {
    node.unions().iter().filter(|union| !union.exclusive)
}

/// Whether two variants of an untagged enum could take the same list or object.
fn has_rivals(checker: &Checker, node: &Node) -> bool {
    untagged_unions(node).any(|union| {
        let mut taken = Types::NONE;
        for branch in &union.branches {
            let types = checker[*branch].allowed_types & (Types::ARRAY | Types::OBJECT);
            if taken.has_any(types) {
                return true;
            }
            taken = taken | types;
            if types.has_any(Types::OBJECT) {
                // serde reads a struct from a list too.
                taken = taken | Types::ARRAY;
            }
        }
        false
    })
}

/// The position of the first untagged variant that comes after a `String`, an `f64`, a `bool` or a `Value` which takes
/// all its values.
fn unreachable_variant(document: View<'_>, schema: View<'_>) -> Option<usize> {
    let mut taken: Vec<&str> = Vec::new();
    let mut is_all_taken = false;
    for (position, variant) in (1..).zip(schema.subschemas("anyOf")) {
        let inner = variant.target(document).unwrap_or(variant);
        let is_taken = inner.has("type") && inner.types().all(|name| taken.contains(&name));
        if is_all_taken || is_taken {
            return Some(position);
        }
        let has_no_rule = variant.keywords().all(|(keyword, value)| {
            is_prose(keyword) || keyword == "type" || (keyword == "format" && value == "double")
        });
        if !has_no_rule {
            continue;
        }
        is_all_taken = !variant.has("type") && !variant.is_false();
        for name in variant.types() {
            match name {
                "number" => taken.extend(["number", "integer"]),
                "string" | "boolean" => taken.push(name),
                _ => {}
            }
        }
    }
    None
}
