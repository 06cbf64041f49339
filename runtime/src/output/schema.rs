//! The schema of a structured result.

use serde_json::{Value, json};

use super::NOTE_KEY;
use crate::schema::derived::{Derive, Deriver, Direction};
use crate::schema::portable::{drop_unadvertised_formats, portable};
use crate::schema::view::keywords::{is_annotation, is_definitions};
use crate::schema::{Checker, View};

#[derive(Debug)]
pub(crate) struct OutputSchema {
    pub(crate) checker: Checker,
    /// Whether the value is sent as `{"result": …}`. Older clients drop the whole tool list
    /// over a schema whose root is not an object.
    pub(super) wrapped: bool,
    pub(super) takes_a_note: bool,
    /// The function's type does not make sure that there is a structured result.
    pub(super) is_written: bool,
}

impl OutputSchema {
    /// That of a dynamic tool.
    pub(crate) fn written(checker: Checker, schema: &Value) -> Self {
        Self {
            checker,
            wrapped: false,
            takes_a_note: takes_a_note(schema),
            is_written: true,
        }
    }

    /// The schema to enforce, and the one to advertise.
    pub(crate) fn derive(derive: Derive) -> Result<(Self, Value), String> {
        let mut deriver = Deriver::new(Direction::Output);
        let raw = deriver.raw(derive);
        let wrapped = !View::of(&raw).is_type("object")
            || View::of(&deriver.exact(raw.clone())).branches().is_some();
        let mut exact = deriver.document(if wrapped {
            json!({ "type": "object", "properties": { "result": raw }, "required": ["result"] })
        } else {
            raw
        });
        if holds_result(View::of(&exact)) {
            let why = "it holds a `Result`, so an error would be sent as a success: return the \
                       `Result` itself, or give each item a type of your own that says what \
                       happened";
            return Err(why.into());
        }
        let advertised = portable(&exact, Direction::Output);
        drop_unadvertised_formats(&mut exact);
        let checker = Checker::new(&exact)?;
        Ok((
            Self {
                takes_a_note: takes_a_note(&exact),
                checker,
                wrapped,
                is_written: false,
            },
            advertised,
        ))
    }

    pub(super) fn passes(&self, value: &Value) -> bool {
        self.checker.accepts(value)
    }
}

/// Whether the schema holds a `Result`, which serde writes as `{"Ok": …}` or `{"Err": …}`.
fn holds_result(schema: View<'_>) -> bool {
    if let Some([ok, err]) = schema.branches()
        && View::of(ok).required().eq(["Ok"])
        && View::of(err).required().eq(["Err"])
    {
        return true;
    }
    schema
        .children()
        .into_iter()
        .any(|child| holds_result(child.schema))
}

/// Whether this is a struct that `_note` can be added to. In a map, or beside a flattened one, that
/// key would pass for an entry.
fn takes_a_note(schema: &Value) -> bool {
    let (Some(keywords), Some(fields)) = (schema.as_object(), schema["properties"].as_object())
    else {
        return false;
    };
    let allows_any_key = |keyword: &String| {
        matches!(
            keyword.as_str(),
            "type" | "properties" | "required" | "$schema" | "deprecated"
        ) || is_annotation(keyword)
            || is_definitions(keyword)
            || keyword.starts_with("x-")
    };
    !fields.is_empty() && !fields.contains_key(NOTE_KEY) && keywords.keys().all(allows_any_key)
}
