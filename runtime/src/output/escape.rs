//! Escaping the strings of a structured result, so that it still passes its schema.
//!
//! An escape is longer than its character: `a<ESC>` becomes `a\u{1b}`. That breaks a `maxLength` of
//! 2, and clients throw away a result that breaks its schema. So if plain escaping breaks it, the
//! value is walked beside its schema, and each string gets the first [`StandIn`] that its rules
//! allow. Here that gives `a�`. A character stays only if the rules allow nothing in its place, as
//! when an `enum` or a `pattern` spells it out. Then it is the author's, and not the data's.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashSet};

use serde_json::{Map, Value};

use super::applicable::Applicable;
use crate::schema::{Checker, Id};
use crate::text::escape_controls;

/// What is sent in place of a dangerous character.
#[derive(Clone, Copy)]
enum StandIn {
    Escape,
    Char(char),
    Nothing,
}

/// From the one that tells a reader most.
const STAND_INS: [StandIn; 4] = [
    StandIn::Escape,
    StandIn::Char(char::REPLACEMENT_CHARACTER),
    StandIn::Char('?'),
    StandIn::Nothing,
];

pub(super) fn escape_in_place(text: &mut String) {
    if let Cow::Owned(clean) = escape_controls(text) {
        *text = clean;
    }
}

fn is_safe(text: &str) -> bool {
    escape_controls(text) == text
}

/// Whether any string or key has a dangerous character.
pub(super) fn needs_escaping(value: &Value) -> bool {
    match value {
        Value::String(text) => !is_safe(text),
        Value::Array(items) => items.iter().any(needs_escaping),
        Value::Object(fields) => fields
            .iter()
            .any(|(key, field)| !is_safe(key) || needs_escaping(field)),
        _ => false,
    }
}

/// Visits keys as well as values.
pub(super) fn each_string(value: &mut Value, visit: &mut impl FnMut(&mut String)) {
    match value {
        Value::String(text) => visit(text),
        Value::Array(items) => {
            for item in items {
                each_string(item, visit);
            }
        }
        Value::Object(fields) => each_string_of_object(fields, visit),
        _ => {}
    }
}

pub(super) fn each_string_of_object(
    fields: &mut Map<String, Value>,
    visit: &mut impl FnMut(&mut String),
) {
    let mut renames = Vec::new();
    for (key, field) in fields.iter_mut() {
        each_string(field, visit);
        let mut new_key = key.clone();
        visit(&mut new_key);
        if new_key != *key {
            renames.push((key.clone(), new_key));
        }
    }
    // A new key may be spelt like another, and neither value may be lost.
    let mut chooser = Chooser::default();
    for (old_key, new_key) in renames {
        let new_key = chooser.choose(&[new_key], |key| fields.contains_key(key));
        let field = fields.remove(&old_key).unwrap_or_default();
        fields.insert(new_key, field);
    }
}

/// Escapes a value that passes its schema. The error is the escaped value, if it still breaks a
/// rule that ties several strings together, such as `uniqueItems`.
pub(super) fn escape_within_schema(checker: &Checker, mut value: Value) -> Result<Value, Value> {
    let root = [checker.root];
    let mut plainly_escaped = value.clone();
    each_string(&mut plainly_escaped, &mut escape_in_place);
    if checker.passes(&root, &plainly_escaped) {
        return Ok(plainly_escaped);
    }
    fit(checker, &root, &mut value);
    if checker.passes(&root, &value) {
        Ok(value)
    } else {
        Err(value)
    }
}

fn fit(checker: &Checker, ids: &[Id], value: &mut Value) {
    if !needs_escaping(value) {
        return;
    }
    let applicable = Applicable::new(checker, ids);
    // A list or an object that an `enum` spells out is the author's.
    if !value.is_string() && applicable.has_member(value) {
        return;
    }
    match value {
        Value::String(text) => {
            *text = spellings(text, passes_as(checker, ids, text)).swap_remove(0);
        }
        Value::Array(items) => fit_items(checker, &applicable, items),
        Value::Object(fields) => fit_fields(checker, &applicable, fields),
        _ => {}
    }
}

fn fit_items(checker: &Checker, applicable: &Applicable, items: &mut [Value]) {
    let must_differ = applicable.has_unique_items();
    let mut chooser = Chooser::default();
    let mut taken = HashSet::new();
    if must_differ {
        let texts = items.iter().filter_map(Value::as_str);
        taken.extend(texts.filter(|text| is_safe(text)).map(str::to_owned));
    }
    for (index, item) in items.iter_mut().enumerate() {
        let ids = applicable.item(index);
        match item {
            Value::String(text) if must_differ && !is_safe(text) => {
                let spellings = spellings(text, passes_as(checker, &ids, text));
                *text = chooser.choose(&spellings, |spelling| taken.contains(spelling));
                taken.insert(text.clone());
            }
            _ => fit(checker, &ids, item),
        }
    }
}

fn fit_fields(checker: &Checker, applicable: &Applicable, fields: &mut Map<String, Value>) {
    let mut unsafe_keys = Vec::new();
    for (key, field) in fields.iter_mut() {
        fit(checker, &applicable.field(key), field);
        if !is_safe(key) {
            unsafe_keys.push(key.clone());
        }
    }
    let mut chooser = Chooser::default();
    for key in unsafe_keys {
        let field = fields.remove(&key).unwrap_or_default();
        let is_allowed_name = passes_as(checker, &applicable.names(), &key);
        // Under its new key, the field must be held to the same schemas.
        let ids = applicable.field(&key);
        let fits = |new_key: &str| is_allowed_name(new_key) && applicable.field(new_key) == ids;
        let new_key = chooser.choose(&spellings(&key, fits), |spelling| {
            fields.contains_key(spelling)
        });
        fields.insert(new_key, field);
    }
}

/// A test of whether a text passes each of these schemas that `original` passes.
fn passes_as<'c>(
    checker: &'c Checker,
    ids: &[Id],
    original: &str,
) -> impl Fn(&str) -> bool + use<'c> {
    let original = Value::from(original);
    let mut passed = ids.to_vec();
    passed.retain(|id| checker.passes(&[*id], &original));
    move |text| checker.passes(&passed, &text.into())
}

/// Keeps the keys of one object, or the items of one set, different from each other.
#[derive(Default)]
struct Chooser {
    /// It only grows, so that many equal strings do not each search from the start.
    numbers_tried: usize,
}

impl Chooser {
    /// The first spelling that is not taken, or else the first with a number after it: `name (2)`.
    fn choose(&mut self, spellings: &[String], is_taken: impl Fn(&str) -> bool) -> String {
        if let Some(free) = spellings.iter().find(|spelling| !is_taken(spelling)) {
            return free.clone();
        }
        loop {
            self.numbers_tried += 1;
            let numbered = format!("{} ({})", spellings[0], self.numbers_tried + 1);
            if !is_taken(&numbered) {
                return numbered;
            }
        }
    }
}

/// The spellings of a text that fit, best first. If none does, the plainly escaped one.
fn spellings(text: &str, fits: impl Fn(&str) -> bool) -> Vec<String> {
    let chars = classify(text);
    let replacing = |replaced: &BTreeSet<char>| {
        let mut all = Vec::from(STAND_INS.map(|stand_in| spell(&chars, replaced, stand_in)));
        all.retain(|spelling| fits(spelling));
        all
    };
    let mut dangerous = BTreeSet::new();
    for c in &chars {
        if let Classified::Dangerous(c) = c {
            dangerous.insert(*c);
        }
    }
    let mut found = replacing(&dangerous);
    if found.is_empty() {
        // The rules ask for some of these characters. The others are still replaced.
        dangerous.retain(|c| !replacing(&BTreeSet::from([*c])).is_empty());
        found = replacing(&dangerous);
    }
    if found.is_empty() {
        found.push(escape_controls(text).into_owned());
    }
    found
}

enum Classified {
    Safe(char),
    Dangerous(char),
}

/// Whether a character is dangerous can depend on its neighbours, as with the `\r` of `\r\n`. So
/// the text is compared with its escaped form.
fn classify(text: &str) -> Vec<Classified> {
    let escaped = escape_controls(text);
    let mut rest = &*escaped;
    let mut chars = Vec::new();
    for c in text.chars() {
        if let Some(after) = rest.strip_prefix(c) {
            rest = after;
            chars.push(Classified::Safe(c));
        } else {
            rest = &rest[c.escape_unicode().len()..];
            chars.push(Classified::Dangerous(c));
        }
    }
    chars
}

fn spell(chars: &[Classified], replaced: &BTreeSet<char>, stand_in: StandIn) -> String {
    let mut text = String::new();
    for classified in chars {
        match *classified {
            Classified::Dangerous(c) if replaced.contains(&c) => match stand_in {
                StandIn::Escape => text.extend(c.escape_unicode()),
                StandIn::Char(other) => text.push(other),
                StandIn::Nothing => {}
            },
            Classified::Safe(c) | Classified::Dangerous(c) => text.push(c),
        }
    }
    text
}
