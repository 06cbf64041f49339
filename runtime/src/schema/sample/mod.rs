//! Valid values, made up from a schema. This is a best effort, and the checker has the last word.

mod text;

use std::cell::Cell;

use serde_json::{Value, json};

pub(crate) use self::text::LONGEST;
use crate::schema::view::keywords::{is_composition, is_definitions};
use crate::schema::view::{OnConflict, into_keywords, merge_with};
use crate::schema::{Keywords, View};

/// Marks a string whose pattern was taken out, so that no value can be made up for it.
pub(crate) const OPAQUE: &str = "x-toolfix-opaque";
const DEEPEST: usize = 8;
const MOST_ALTERNATIVES: usize = 32;
/// The most steps that are spent on one tool, since a few references can describe a value of any
/// size.
const FUEL: usize = 50_000;

/// The names and addresses are reserved ones, which lead nowhere if the tool does run.
const FORMATS: [(&[&str], &str); 11] = [
    (&["date"], "2099-01-15"),
    (&["date-time"], "2099-01-15T12:00:00Z"),
    (&["time"], "12:00:00Z"),
    (&["partial-date-time"], "2099-01-15T12:00:00"),
    (&["partial-time"], "12:00:00"),
    (&["duration"], "PT1S"),
    (&["email"], "nobody@example.invalid"),
    (&["uuid"], "00000000-0000-4000-8000-000000000000"),
    (&["uri", "url"], "https://example.invalid/"),
    (&["ipv4", "ip", "hostname"], "192.0.2.1"),
    (&["ipv6"], "2001:db8::1"),
];

/// An object with a schema's required fields.
pub(crate) struct SampleObject {
    pub(crate) value: Value,
    /// The required fields for which no value could be made up.
    pub(crate) lacking: Vec<String>,
}

pub(crate) struct Sampler<'a> {
    document: View<'a>,
    fuel: Cell<usize>,
}

impl<'a> Sampler<'a> {
    pub(crate) fn new(document: View<'a>) -> Self {
        Self {
            document,
            fuel: FUEL.into(),
        }
    }

    /// Takes the steps from the fuel, and says whether there was enough.
    fn spend(&self, steps: usize) -> bool {
        let Some(left) = self.fuel.get().checked_sub(steps) else {
            return false;
        };
        self.fuel.set(left);
        true
    }

    /// The schema's alternatives, each as one object with no reference or union left at its top.
    ///
    /// `{"minimum": 1, "anyOf": [{"type": "integer"}, {"type": "null"}]}` has two:
    /// `{"minimum": 1, "type": "integer"}` and `{"minimum": 1, "type": "null"}`. A `$ref` or a part
    /// of `allOf` is merged into each, and two unions give every pair of their branches.
    pub(crate) fn alternatives(&self, schema: View<'_>) -> Vec<Value> {
        self.alternatives_within(schema, DEEPEST)
    }

    fn alternatives_within(&self, schema: View<'_>, levels: usize) -> Vec<Value> {
        if !self.spend(1) || levels == 0 || schema.is_false() {
            return Vec::new();
        }
        let mut own = Keywords::new();
        for (keyword, value) in schema.keywords() {
            if keyword != "$ref" && !is_composition(keyword) && !is_definitions(keyword) {
                own.insert(keyword.clone(), value.clone());
            }
        }
        let mut alternatives = vec![Value::Object(own)];
        if let Some(target) = schema.target(self.document) {
            alternatives = every_pair(&alternatives, &self.alternatives_within(target, levels - 1));
        }
        for part in schema.subschemas("allOf") {
            alternatives = every_pair(&alternatives, &self.alternatives_within(part, levels - 1));
        }
        for keyword in ["anyOf", "oneOf"] {
            if schema.has(keyword) {
                let branches: Vec<_> = schema
                    .subschemas(keyword)
                    .flat_map(|branch| self.alternatives_within(branch, levels - 1))
                    .collect();
                alternatives = every_pair(&alternatives, &branches);
            }
        }
        alternatives
    }

    /// The alternative that describes this list or object, if only one can.
    pub(crate) fn alternative_for(&self, schema: View<'_>, value: &Value) -> Option<Value> {
        let fits = |alternative: &Value| {
            let alternative = View::of(alternative);
            match value {
                Value::Array(_) => alternative.get("items").is_some_and(Value::is_object),
                Value::Object(_) => alternative.has_type("object") || alternative.has("properties"),
                _ => false,
            }
        };
        let mut fitting = self.alternatives(schema).into_iter().filter(fits);
        let first = fitting.next()?;
        // Breaking one alternative of several may only turn the value into another. At the root
        // the first is used all the same, since there is nothing else to break.
        if fitting.next().is_some() && !schema.is_same_place(self.document) {
            return None;
        }
        Some(first)
    }

    /// A value for the first alternative that gets one. `null` is the last resort.
    pub(crate) fn value(&self, schema: View<'_>, depth: usize) -> Option<Value> {
        if depth >= DEEPEST {
            return None;
        }
        let mut alternatives = self.alternatives(schema);
        alternatives.sort_by_key(|alternative| View::of(alternative).is_null());
        alternatives
            .iter()
            .find_map(|alternative| self.value_of_alternative(View::of(alternative), depth + 1))
    }

    pub(crate) fn object(&self, schema: View<'_>, depth: usize) -> SampleObject {
        let mut object = SampleObject {
            value: json!({}),
            lacking: Vec::new(),
        };
        for name in schema.required() {
            // A required key that is not declared may hold anything.
            let property = schema
                .property(name)
                .unwrap_or(View::of(&Value::Bool(true)));
            match self.value(property, depth) {
                Some(value) => object.value[name] = value,
                None => object.lacking.push(name.to_owned()),
            }
        }
        object
    }

    fn value_of_alternative(&self, schema: View<'_>, depth: usize) -> Option<Value> {
        let first_of = |keyword| schema.list(keyword)?.first();
        let given = [
            schema.get("const"),
            first_of("enum"),
            first_of("examples"),
            schema.get("default"),
        ];
        if let Some(value) = given.into_iter().flatten().find(|value| !value.is_null()) {
            return Some(value.clone());
        }
        match schema.types().find(|name| *name != "null") {
            None if schema.has_type("null") => Some(Value::Null),
            Some("boolean") => Some(false.into()),
            Some("integer") => number(schema).filter(Value::is_i64),
            Some("number") => number(schema),
            Some("object") => {
                let object = self.object(schema, depth);
                object.lacking.is_empty().then_some(object.value)
            }
            Some("array") => self.list(schema, depth),
            _ => text(schema).map(Value::String),
        }
    }

    fn list(&self, schema: View<'_>, depth: usize) -> Option<Value> {
        if schema.has("prefixItems") {
            return schema
                .subschemas("prefixItems")
                .map(|item| self.value(item, depth))
                .collect();
        }
        let Some(item) = self.value(schema.subschema("items"), depth) else {
            let may_be_empty = schema.count("minItems").unwrap_or(0) == 0;
            return may_be_empty.then(|| json!([]));
        };
        let length = length(schema, "minItems", "maxItems")?;
        // The copies cost fuel by their size, since lists of lists multiply.
        if !self.spend(length.saturating_sub(1) * item.to_string().len()) {
            return None;
        }
        Some(vec![item; length].into())
    }
}

/// Each of `these` merged with each of `those`, up to a limit.
fn every_pair(these: &[Value], those: &[Value]) -> Vec<Value> {
    let mut pairs = Vec::new();
    for this in these {
        for that in those.iter().take(MOST_ALTERNATIVES - pairs.len()) {
            let mut pair = into_keywords(this.clone());
            merge_with(
                &mut pair,
                into_keywords(that.clone()),
                OnConflict::Overwrite,
            );
            pairs.push(Value::Object(pair));
        }
    }
    pairs
}

/// The length nearest to 1 that the two keywords allow, unless it is too long to make up.
fn length(schema: View<'_>, min: &str, max: &str) -> Option<usize> {
    let min = schema.count(min).unwrap_or(0);
    let max = schema.count(max).unwrap_or(usize::MAX);
    let length = min.max(1).min(max);
    (length <= LONGEST).then_some(length)
}

fn text(schema: View<'_>) -> Option<String> {
    let length = length(schema, "minLength", "maxLength")?;
    let format = schema.format().unwrap_or_default();
    if let Some((_, sample)) = FORMATS.iter().find(|(names, _)| names.contains(&format)) {
        return Some((*sample).to_owned());
    }
    match schema.text("pattern") {
        Some(pattern) => text::matching(pattern, length),
        None if schema.has(OPAQUE) => None,
        None => Some("x".repeat(length)),
    }
}

/// The nearest to 1 that the bounds allow.
fn number(schema: View<'_>) -> Option<Value> {
    let bound = |keyword: &str| schema.get(keyword)?.as_f64();
    let fits = |value: &f64| {
        bound("minimum").is_none_or(|bound| *value >= bound)
            && bound("exclusiveMinimum").is_none_or(|bound| *value > bound)
            && bound("maximum").is_none_or(|bound| *value <= bound)
            && bound("exclusiveMaximum").is_none_or(|bound| *value < bound)
    };
    let step = bound("multipleOf").unwrap_or(1.0);
    let low = bound("minimum")
        .or(bound("exclusiveMinimum"))
        .unwrap_or_default();
    let high = bound("maximum")
        .or(bound("exclusiveMaximum"))
        .unwrap_or_default();
    // The multiples of the step that are nearest to each bound, on its inner side.
    let above = (low / step).ceil() * step;
    let below = (high / step).floor() * step;
    let value = [
        step,
        above,
        above + step,
        below,
        below - step,
        low.midpoint(high),
    ]
    .into_iter()
    .find(fits)?;
    if value.fract() == 0.0 {
        Some((value as i64).into())
    } else {
        Some(value.into())
    }
}
