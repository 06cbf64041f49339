//! The differences between two schemas, and whether each one refuses a call that used to pass.

use std::collections::BTreeSet;

use serde_json::Value;

use super::change::{Changes, Origin, Subject, Verb};
use crate::schema::portable::restore_keywords;
use crate::schema::view::keywords::{UNIONS, is_definitions, is_prose};
use crate::schema::{Number, View, equal_values};
use crate::text::words::{series, ticked};

const LOWER_BOUNDS: [&str; 5] = [
    "minimum",
    "exclusiveMinimum",
    "minLength",
    "minItems",
    "minProperties",
];
const UPPER_BOUNDS: [&str; 5] = [
    "maximum",
    "exclusiveMaximum",
    "maxLength",
    "maxItems",
    "maxProperties",
];
/// Keywords that refuse more by being there.
const RESTRICTIONS: [&str; 10] = [
    "type",
    "enum",
    "const",
    "pattern",
    "format",
    "multipleOf",
    "uniqueItems",
    "items",
    "additionalProperties",
    "not",
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Side {
    Arguments,
    Result,
}

impl Side {
    /// What a line calls a place in this schema of a tool, such as `rows[].age`.
    pub(super) fn place(self, tool: &str, path: &str) -> String {
        match (self, path) {
            (Self::Arguments, "") => format!("the arguments of `{tool}`"),
            (Self::Arguments, _) => format!("argument `{path}` of `{tool}`"),
            (Self::Result, "") => format!("the result of `{tool}`"),
            (Self::Result, _) => format!("result field `{path}` of `{tool}`"),
        }
    }
}

pub(super) fn add(changes: &mut Changes, tool: &str, side: Side, old: &Value, new: &Value) {
    let (mut old, mut new) = (old.clone(), new.clone());
    if side == Side::Arguments {
        restore_keywords(&mut old);
        restore_keywords(&mut new);
    }
    Comparison {
        changes,
        tool,
        side,
    }
    .schemas("", &old, &new);
}

struct Comparison<'a> {
    changes: &'a mut Changes,
    tool: &'a str,
    side: Side,
}

/// The keys that either object has.
fn keys<'a>(old: &'a Value, new: &'a Value) -> BTreeSet<&'a str> {
    [old, new]
        .into_iter()
        .filter_map(Value::as_object)
        .flat_map(|map| map.keys())
        .map(String::as_str)
        .collect()
}

/// The values among `these` that `others` lacks.
fn difference<'a>(these: &'a [Value], others: &[Value]) -> Vec<&'a Value> {
    these
        .iter()
        .filter(|value| !others.iter().any(|other| equal_values(value, other)))
        .collect()
}

fn field_path(path: &str, key: &str) -> String {
    if path.is_empty() {
        key.to_owned()
    } else {
        format!("{path}.{key}")
    }
}

/// Whether the keyword refuses nothing when it has this value. An absent keyword is `null` here.
fn allows_all(keyword: &str, value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::Bool(unique) if keyword == "uniqueItems" => !unique,
        // The schemas `true` and `false`.
        Value::Bool(allows) => *allows,
        _ => false,
    }
}

/// What it does to callers that a keyword went from `old` to `new`.
fn effect(keyword: &str, old: &Value, new: &Value) -> Verb {
    if is_prose(keyword) {
        return Verb::Reworded;
    }
    let is_lower_bound = LOWER_BOUNDS.contains(&keyword);
    let is_bound = is_lower_bound || UPPER_BOUNDS.contains(&keyword);
    if !is_bound && !RESTRICTIONS.contains(&keyword) {
        return Verb::Changed;
    }
    if allows_all(keyword, old) != allows_all(keyword, new) {
        return if allows_all(keyword, new) {
            Verb::Looser
        } else {
            Verb::Stricter
        };
    }
    if is_bound
        && let Some(old) = Number::of_value(old)
        && let Some(new) = Number::of_value(new)
    {
        let has_risen = old.compare(new).is_lt();
        return if has_risen == is_lower_bound {
            Verb::Stricter
        } else {
            Verb::Looser
        };
    }
    match keyword {
        "type" => Verb::of_inclusion(has_all_types(old, new), has_all_types(new, old)),
        "items" | "additionalProperties" => Verb::of_inclusion(*new == false, *old == false),
        // Which of two patterns or formats takes more cannot be told in general.
        _ => Verb::Changed,
    }
}

/// Whether one value of `type` takes all that another does.
fn has_all_types(wide: &Value, narrow: &Value) -> bool {
    let names = |types: &Value| {
        types
            .as_array()
            .cloned()
            .unwrap_or_else(|| vec![types.clone()])
    };
    let wide = names(wide);
    let is_taken = |name: &Value| {
        wide.contains(name) || (name == "integer" && wide.contains(&"number".into()))
    };
    names(narrow).iter().all(is_taken)
}

impl Comparison<'_> {
    fn at(&mut self, path: &str) -> Subject<'_> {
        let place = self.side.place(self.tool, path);
        self.changes.about(Origin::Both, place)
    }

    /// Only what a caller sends can be stricter or looser.
    fn verb(&self, verb: Verb) -> Verb {
        if self.side == Side::Result && matches!(verb, Verb::Stricter | Verb::Looser) {
            Verb::Changed
        } else {
            verb
        }
    }

    fn say(&mut self, verb: Verb, path: &str, predicate: &str) {
        let verb = self.verb(verb);
        self.at(path).say(verb, predicate);
    }

    fn schemas(&mut self, path: &str, old: &Value, new: &Value) {
        if !old.is_object() || !new.is_object() {
            // A whole schema that comes, goes or turns boolean has the effect that it has under
            // `items`.
            let verb = self.verb(effect("items", old, new));
            return self.at(path).compare_whole(verb, old, new);
        }
        self.fields(path, View::of(old), View::of(new));
        for keyword in keys(old, new) {
            match (keyword, &old[keyword], &new[keyword]) {
                ("properties" | "required", ..) => {}
                (
                    "items" | "additionalProperties",
                    old @ Value::Object(_),
                    new @ Value::Object(_),
                ) => {
                    self.schemas(&format!("{path}[]"), old, new);
                }
                (_, old @ Value::Object(_), new @ Value::Object(_)) if is_definitions(keyword) => {
                    for name in keys(old, new) {
                        self.schemas(name, &old[name], &new[name]);
                    }
                }
                ("enum", Value::Array(old), Value::Array(new)) => {
                    self.choices(path, &difference(old, new), &difference(new, old))
                }
                (_, Value::Array(old), Value::Array(new)) if UNIONS.contains(&keyword) => {
                    self.branches(path, old, new)
                }
                // A keyword may be there with the value `null`, as a `default` often is.
                (_, Value::Null, Value::Null) => {
                    let (was, is) = (old.get(keyword).is_some(), new.get(keyword).is_some());
                    self.at(path).presence(&ticked(keyword), was, is);
                }
                (_, old, new) => {
                    let verb = self.verb(effect(keyword, old, new));
                    self.at(path).compare(verb, &ticked(keyword), old, new);
                }
            }
        }
    }

    fn fields(&mut self, path: &str, old: View<'_>, new: View<'_>) {
        let mut names = BTreeSet::new();
        for schema in [old, new] {
            names.extend(schema.properties().map(|(name, _)| name));
            names.extend(schema.required());
        }
        for name in names {
            let path = field_path(path, name);
            let (was, is) = (old.property(name), new.property(name));
            match (was, is) {
                (Some(was), Some(is)) => self.schemas(&path, was.json(), is.json()),
                (Some(_), None) => self.say(Verb::Removed, &path, ""),
                (None, Some(_)) => self.say(Verb::Added, &path, ""),
                (None, None) => {}
            }
            let is_removed = was.is_some() && is.is_none();
            match (old.requires(name), new.requires(name)) {
                (false, true) => self.say(Verb::Stricter, &path, " is now required"),
                (true, false) if !is_removed => self.say(Verb::Looser, &path, " is now optional"),
                _ => {}
            }
        }
    }

    /// If as many branches went as came, each is taken to have been edited, and is compared with
    /// its successor.
    fn branches(&mut self, path: &str, old: &[Value], new: &[Value]) {
        let lost = difference(old, new);
        let gained = difference(new, old);
        if lost.len() == gained.len() {
            for (old, new) in lost.into_iter().zip(gained) {
                self.schemas(path, old, new);
            }
        } else {
            self.choices(path, &lost, &gained);
        }
    }

    fn choices(&mut self, path: &str, lost: &[&Value], gained: &[&Value]) {
        if !lost.is_empty() {
            let predicate = format!(" can no longer be {}", series(lost, "or"));
            self.say(Verb::Stricter, path, &predicate);
        }
        if !gained.is_empty() {
            let predicate = format!(" can now be {}", series(gained, "or"));
            self.say(Verb::Looser, path, &predicate);
        }
    }
}
