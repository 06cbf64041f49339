//! Walking a valid call beside its schema, and breaking it at each place in turn.

use serde_json::{Map, Value, json};

use super::breaks::{self, Break};
use super::{Class, Fillers, Probe, clues};
use crate::arguments::{Strictness, repair};
use crate::json::Json;
use crate::schema::sample::{SampleObject, Sampler};
use crate::schema::{Checker, View};

/// Kept low, since a server that does not validate runs the tool for every probe.
const MOST_PER_CLASS: usize = 8;
const DEEPEST_SITE: usize = 3;
const REPAIR_LEVELS: usize = 64;

/// A place in the arguments.
#[derive(Default)]
struct Site {
    /// As a JSON pointer: `/rows/0/age`.
    pointer: String,
    /// As a report shows it: `rows[0].age`.
    path: String,
    /// The last key on the way: `age`.
    key: String,
    depth: usize,
}

impl Site {
    fn field(&self, key: &str) -> Self {
        Self {
            pointer: format!(
                "{}/{}",
                self.pointer,
                key.replace('~', "~0").replace('/', "~1")
            ),
            path: if self.path.is_empty() {
                key.to_owned()
            } else {
                format!("{}.{key}", self.path)
            },
            key: key.to_owned(),
            depth: self.depth + 1,
        }
    }

    fn first_item(&self) -> Self {
        Self {
            pointer: format!("{}/0", self.pointer),
            path: format!("{}[0]", self.path),
            key: self.key.clone(),
            depth: self.depth + 1,
        }
    }

    /// A copy of the call, with the value here edited.
    fn edited(&self, call: &Value, edit: impl FnOnce(&mut Value)) -> Value {
        let mut call = call.clone();
        if let Some(value) = call.pointer_mut(&self.pointer) {
            edit(value);
        }
        call
    }
}

pub(super) struct Planner<'a> {
    root: View<'a>,
    sampler: Sampler<'a>,
    checker: &'a Checker,
    by_class: [Vec<Probe>; Class::ALL.len()],
}

impl<'a> Planner<'a> {
    pub(super) fn new(root: View<'a>, checker: &'a Checker) -> Self {
        Self {
            root,
            sampler: Sampler::new(root),
            checker,
            by_class: Default::default(),
        }
    }

    pub(super) fn passes(&self, call: &Value) -> bool {
        self.checker.accepts(call)
    }

    /// A valid call if one can be made up, and otherwise the attempt for the first alternative.
    pub(super) fn best_call(&self) -> SampleObject {
        let mut first = None;
        for alternative in self.sampler.alternatives(self.root) {
            let attempt = self.sampler.object(View::of(&alternative), 0);
            if self.passes(&attempt.value) {
                return attempt;
            }
            first.get_or_insert(attempt);
        }
        first.unwrap_or(SampleObject {
            value: json!({}),
            lacking: Vec::new(),
        })
    }

    /// The first probe of each class, then the second of each, and so on.
    pub(super) fn probes(mut self, call: &Value) -> Vec<Probe> {
        self.break_parts(self.root, call, &Site::default());
        let mut probes = Vec::new();
        for rank in 0..MOST_PER_CLASS {
            probes.extend(
                self.by_class
                    .iter()
                    .filter_map(|class| class.get(rank))
                    .cloned(),
            );
        }
        probes
    }

    /// Breaks the value at this site, and then its parts.
    fn break_value(&mut self, schema: View<'_>, call: &Value, site: &Site) {
        let Some(valid) = call.pointer(&site.pointer) else {
            return;
        };
        for Break {
            class,
            value,
            clues,
        } in breaks::of(&self.sampler.alternatives(schema), valid)
        {
            self.offer(
                class,
                site,
                site.edited(call, |valid| *valid = value),
                clues,
            );
        }
        self.break_parts(schema, call, site);
    }

    fn break_parts(&mut self, schema: View<'_>, call: &Value, site: &Site) {
        if site.depth >= DEEPEST_SITE {
            return;
        }
        let Some(value) = call.pointer(&site.pointer) else {
            return;
        };
        let Some(schema) = self.sampler.alternative_for(schema, value) else {
            return;
        };
        match value {
            Value::Array(items) => self.break_first_item(View::of(&schema), items, call, site),
            Value::Object(fields) => self.break_fields(View::of(&schema), fields, call, site),
            _ => {}
        }
    }

    fn break_first_item(&mut self, schema: View<'_>, items: &[Value], call: &Value, site: &Site) {
        let item_schema = schema.subschema("items");
        let mut items = items.to_vec();
        if items.is_empty() {
            items.push(
                self.sampler
                    .value(item_schema, site.depth)
                    .unwrap_or_default(),
            );
        }
        let call = site.edited(call, |list| *list = items.into());
        self.break_value(item_schema, &call, &site.first_item());
    }

    fn break_fields(
        &mut self,
        schema: View<'_>,
        fields: &Map<String, Value>,
        call: &Value,
        site: &Site,
    ) {
        let with = |key: &str, field: Value| site.edited(call, |object| object[key] = field);
        for name in schema.required() {
            let mut rest = fields.clone();
            rest.remove(name);
            let without = site.edited(call, |object| *object = rest.into());
            self.offer(Class::Missing, &site.field(name), without, clues::missing());
        }
        if schema.subschema("additionalProperties").is_false()
            || schema.subschema("unevaluatedProperties").is_false()
        {
            self.offer(
                Class::UnknownKey,
                &site.field(breaks::UNKNOWN_KEY),
                with(breaks::UNKNOWN_KEY, true.into()),
                clues::unknown_key(),
            );
        }
        // The fields that the call already has come first.
        let mut properties: Vec<_> = schema.properties().collect();
        properties.sort_by_key(|(name, _)| (!fields.contains_key(*name), *name));
        for (name, property) in properties {
            let field = match fields.get(name) {
                Some(field) => field.clone(),
                None => self.sampler.value(property, site.depth).unwrap_or_default(),
            };
            self.break_value(property, &with(name, field), &site.field(name));
        }
    }

    /// Keeps at most one probe of a class for each site. One that our repair would make valid is
    /// dropped, since a lenient server may rightly take it.
    fn offer(&mut self, class: Class, site: &Site, arguments: Value, mut clues: Vec<String>) {
        let kept = &self.by_class[class as usize];
        if kept.len() >= MOST_PER_CLASS || kept.iter().any(|probe| probe.path == site.path) {
            return;
        }
        let mut repaired = Json::from(&arguments);
        repair(
            self.checker,
            &mut repaired,
            Strictness::Lenient,
            REPAIR_LEVELS,
        );
        if !self.passes(&arguments) && !self.passes(&repaired.to_value()) {
            clues.extend(clues::UNWANTED.iter().map(|clue| (*clue).to_owned()));
            let mut unsent = Vec::new();
            for (name, _) in self.root.properties() {
                if name != site.key && arguments.get(name).is_none() {
                    unsent.push(name.to_owned());
                }
            }
            let probe = Probe {
                class,
                path: site.path.clone(),
                key: site.key.clone(),
                arguments,
                clues,
                unsent,
                fillers: Fillers::default(),
            };
            self.by_class[class as usize].push(probe);
        }
    }
}
