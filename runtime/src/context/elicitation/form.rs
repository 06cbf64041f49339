//! The form that a type puts to the user. The protocol allows only a flat object of simple fields.

use std::any::{TypeId, type_name};
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use crate::arguments::{Strictness, exceeds_depth, first_problem, repair};
use crate::json::{Fields, Json};
use crate::mutex::lock;
use crate::redact::Redactor;
use crate::schema::Number;
use crate::schema::derived::{Deriver, Direction};
use crate::schema::{Checker, View};

/// The keywords that the protocol allows on a field.
const KEPT: &[&str] = &[
    "title",
    "description",
    "default",
    "minimum",
    "maximum",
    "minLength",
    "maxLength",
    "minItems",
    "maxItems",
    "enumNames",
];
/// The formats that the protocol allows.
const FORMATS: [&str; 4] = ["email", "uri", "date", "date-time"];
/// How deep an answer can nest: an object, and a list inside it.
const LEVELS: usize = 2;

pub(super) struct Form {
    pub(super) schema: Value,
    checker: Checker,
}

impl Form {
    /// Built at the first question of each type, and kept. The error says why the type cannot be a
    /// form.
    pub(super) fn of<T: JsonSchema + 'static>() -> Result<Arc<Self>, String> {
        static FORMS: Mutex<BTreeMap<TypeId, Arc<Form>>> = Mutex::new(BTreeMap::new());
        let forms = || lock(&FORMS);
        if let Some(form) = forms().get(&TypeId::of::<T>()) {
            return Ok(Arc::clone(form));
        }
        let mut deriver = Deriver::new(Direction::Input);
        let raw = deriver.raw(|generator| generator.subschema_for::<T>());
        let form = Self::new(View::of(&raw), &deriver.document(raw.clone()))
            .map_err(|why| format!("`{}` cannot be asked for: {why}", type_name::<T>()))?;
        Ok(Arc::clone(
            forms().entry(TypeId::of::<T>()).or_insert(Arc::new(form)),
        ))
    }

    /// The form is made from the raw schema, which still has a title or a doc for each variant.
    fn new(raw: View<'_>, exact: &Value) -> Result<Self, String> {
        let is_map = raw
            .get("additionalProperties")
            .is_some_and(Value::is_object);
        if !raw.is_type("object") || raw.branches().is_some() || is_map {
            return Err("it is not a struct".into());
        }
        let mut properties = Map::new();
        for (name, schema) in raw.properties() {
            let Some(field) = field(schema) else {
                return Err(format!(
                    "`{name}` is not a string, a number, a boolean, a unit enum or a list of unit enums"
                ));
            };
            properties.insert(name.to_owned(), field);
        }
        let required = raw.get("required").cloned().unwrap_or(json!([]));
        let mut schema =
            json!({ "type": "object", "properties": properties, "required": required });
        schema.sort_all_objects();
        Ok(Self {
            schema,
            checker: Checker::new(exact)?,
        })
    }

    /// The answer, or why it does not fit, if one field is to blame. Fields that were not asked for
    /// are ignored.
    pub(super) fn read<T: DeserializeOwned>(&self, content: &Value) -> Result<T, Option<String>> {
        let mut fields = match Json::of_levels(content, LEVELS) {
            Json::Null => Fields::default(),
            Json::Object(fields) => fields,
            _ => return Err(None),
        };
        fields.retain(|name| View::of(&self.schema).property(name).is_some());
        let mut content = Json::Object(fields);
        if exceeds_depth(&content, LEVELS) {
            return Err(None);
        }
        if let Some(name) = self.field_that_may_be_rounded(&content) {
            return Err(Some(format!(
                "`{name}` has too many digits to arrive exactly."
            )));
        }
        repair(&self.checker, &mut content, Strictness::Lenient, LEVELS);
        if !self.checker.passes(&[self.checker.root], &content) {
            return Err(self.first_broken_rule(&content));
        }
        T::deserialize(content.to_value()).map_err(|_| None)
    }

    /// A JavaScript client holds every number as a double.
    fn field_that_may_be_rounded<'a>(&self, content: &'a Json) -> Option<&'a str> {
        let form = View::of(&self.schema);
        let (name, _) = content.as_object()?.iter().find(|(name, value)| {
            form.property(name)
                .is_some_and(|field| field.is_type("integer"))
                && Number::of_json(value).is_some_and(Number::may_be_rounded)
        })?;
        Some(name)
    }

    /// A form cannot state every rule, a pattern for one, so the user must be told which was
    /// broken.
    fn first_broken_rule(&self, content: &Json) -> Option<String> {
        let checker = &self.checker;
        let form = View::of(&self.schema);
        for (name, _) in form.properties() {
            let Some(value) = content.get(name) else {
                if form.requires(name) {
                    return Some(format!("`{name}` is missing."));
                }
                continue;
            };
            if let Some(field) = checker.property(checker.root, name) {
                let problem = first_problem(checker, field.node, name, value, &Redactor::empty());
                if !problem.is_empty() {
                    return Some(problem);
                }
            }
        }
        None
    }
}

/// The protocol's spelling of a field, or `None` if a form cannot hold its type.
fn field(schema: View<'_>) -> Option<Value> {
    let mut field = if let Some(some) = schema.some_branch() {
        field(some.schema)?
    } else if schema.has_type("array") {
        let items = choices(schema.subschema("items"), Select::Several)?;
        json!({ "type": "array", "items": items })
    } else if let Some(choices) = choices(schema, Select::One) {
        choices
    } else {
        let name = ["string", "integer", "number", "boolean"]
            .into_iter()
            .find(|name| schema.has_type(name))?;
        json!({ "type": name })
    };
    let is_integer = View::of(&field).is_type("integer");
    for (keyword, value) in schema.keywords() {
        let is_kept = match keyword.as_str() {
            "format" => FORMATS.iter().any(|format| value == format),
            // rmcp cannot send a form with any other number here. The answer is still held to a
            // bound that is left out.
            "minimum" | "maximum" | "default" if is_integer => value.is_i64(),
            keyword => KEPT.contains(&keyword) && !value.is_null(),
        };
        if is_kept {
            field[keyword] = value.clone();
        }
    }
    Some(field)
}

/// How many of an enum's members the user picks. The protocol spells titled members differently for
/// each.
#[derive(Clone, Copy)]
enum Select {
    One,
    Several,
}

/// A unit enum's members: a plain `enum`, or titled if any variant has a title or a doc comment.
fn choices(schema: View<'_>, select: Select) -> Option<Value> {
    let branches = schema
        .list("oneOf")
        .unwrap_or(std::slice::from_ref(schema.json()));
    let mut names = Vec::new();
    let mut titled = Vec::new();
    let mut has_titles = false;
    for branch in branches.iter().map(View::of) {
        // The text beside an `enum` is about the whole type, and not about one variant.
        let title = if branch.has("const") {
            branch.text("title").or(branch.description())
        } else {
            None
        };
        for member in branch.members()?.iter().filter(|member| !member.is_null()) {
            let name = member.as_str()?;
            names.push(name);
            titled.push(json!({ "const": name, "title": title.unwrap_or(name) }));
            has_titles |= title.is_some();
        }
    }
    Some(match select {
        _ if !has_titles => json!({ "type": "string", "enum": names }),
        Select::One => json!({ "type": "string", "oneOf": titled }),
        Select::Several => json!({ "anyOf": titled }),
    })
}
