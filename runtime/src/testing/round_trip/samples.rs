//! Values that between them have each variant and each field of a schema. Some may not pass it.

use serde_json::{Value, json};

use crate::output::{CURSOR_PATTERN, Cursor};
use crate::schema::View;
use crate::schema::sample::Sampler;

/// How many lists and objects deep the samples vary.
const DEEPEST: usize = 8;
/// A map's keys are most often strings or numbers, and this will do for either.
pub(super) const ANY_KEY: &str = "1";

pub(super) struct Samples<'a>(Sampler<'a>);

impl<'a> Samples<'a> {
    pub(super) fn new(document: View<'a>) -> Self {
        Self(Sampler::new(document))
    }

    pub(super) fn of(&self, schema: View<'_>, depth: usize) -> Vec<Value> {
        // A reference leads to a type that has been written out, and varied, further up.
        let some = schema.some_branch().map_or(schema, |some| some.schema);
        if depth == DEEPEST || some.has("$ref") {
            return Vec::from_iter(self.0.value(schema, 0));
        }
        let mut samples = Vec::new();
        for alternative in self.0.alternatives(schema) {
            let schema = View::of(&alternative);
            samples.extend_from_slice(schema.list("examples").unwrap_or_default());
            // A cursor cannot be made up, and has no example since a model would copy it.
            if schema.text("pattern") == Some(CURSOR_PATTERN) {
                samples.push(Cursor::default().to_string().into());
            }
            if let Some(members) = schema.members() {
                samples.extend_from_slice(members);
                continue;
            }
            if schema.has_type("object") {
                samples.extend(self.objects(schema, depth + 1));
            } else if schema.has_type("array") {
                samples.extend(self.lists(schema, depth + 1));
            } else {
                samples.extend(self.scalars(schema));
            }
            if schema.has_type("null") {
                samples.push(Value::Null);
            }
        }
        samples
    }

    /// Two values where it can, so that a field which ignores one cannot have it as its default.
    fn scalars(&self, schema: View<'_>) -> Vec<Value> {
        match self.0.value(schema, 0) {
            Some(Value::Bool(_)) => vec![true.into(), false.into()],
            Some(Value::String(text)) if !schema.has("format") => {
                vec![text.as_str().into(), format!("{text}x").into()]
            }
            Some(Value::Number(number)) => {
                let next = number.as_i64().and_then(|it| it.checked_add(1));
                let mut samples = vec![number.into()];
                samples.extend(next.map(Value::from));
                samples
            }
            other => Vec::from_iter(other),
        }
    }

    /// The least object, that with each sample of one field, and one with every field.
    fn objects(&self, schema: View<'_>, depth: usize) -> Vec<Value> {
        let least = self.0.object(schema, 0).value;
        let mut fields = Vec::from_iter(schema.properties());
        for child in schema.children() {
            if matches!(child.keyword, "additionalProperties" | "patternProperties") {
                fields.push((ANY_KEY, child.schema));
            }
        }
        let mut samples = vec![least.clone()];
        let mut full = least.clone();
        for (key, field) in fields {
            for value in self.of(field, depth) {
                if full.get(key).is_none() {
                    full[key] = value.clone();
                }
                let mut sample = least.clone();
                sample[key] = value;
                samples.push(sample);
            }
        }
        samples.push(full);
        samples
    }

    /// The empty list, and the least one with each sample of one item.
    fn lists(&self, schema: View<'_>, depth: usize) -> Vec<Value> {
        let mut samples = vec![json!([])];
        let Some(Value::Array(least)) = self.0.value(schema, 0) else {
            return samples;
        };
        let mut items = Vec::from_iter(schema.subschemas("prefixItems"));
        if items.is_empty() {
            items.push(schema.subschema("items"));
        }
        for (index, item) in items.into_iter().enumerate().take(least.len()) {
            for value in self.of(item, depth) {
                let mut sample = least.clone();
                sample[index] = value;
                samples.push(sample.into());
            }
        }
        samples
    }
}

/// A copy of a value, in which one string is another.
pub(super) struct Replaced<'a> {
    pub(super) copy: Value,
    pub(super) original: &'a Value,
}

/// A copy of the value for each string in it, with `text` in that string's place.
pub(super) fn with_one_text_replaced<'a>(value: &'a Value, text: &str) -> Vec<Replaced<'a>> {
    let mut all = Vec::new();
    if value.is_string() {
        let (copy, original) = (text.into(), value);
        all.push(Replaced { copy, original });
    }
    for (index, item) in value.as_array().into_iter().flatten().enumerate() {
        for inner in with_one_text_replaced(item, text) {
            let mut copy = value.clone();
            copy[index] = inner.copy;
            all.push(Replaced { copy, ..inner });
        }
    }
    for (key, field) in value.as_object().into_iter().flatten() {
        for inner in with_one_text_replaced(field, text) {
            let mut copy = value.clone();
            copy[key] = inner.copy;
            all.push(Replaced { copy, ..inner });
        }
    }
    all
}
