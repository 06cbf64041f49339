//! The last steps of a good call: check the result against its schema, escape its control
//! characters, and measure it.

use std::borrow::Cow;

use serde_json::{Map, Value, json};

use super::escape::{
    each_string, each_string_of_object, escape_in_place, escape_within_schema, needs_escaping,
};
use super::f32_rounding::{has_f32, round_f32};
use super::{Body, Content, NOTE_KEY, Output, Success};
use crate::schema::derived::{Derive, Deriver, Direction};
use crate::schema::portable::{drop_unadvertised_formats, portable};
use crate::schema::{Checker, Number, View};
use crate::text::escape_controls;

#[derive(Debug)]
pub(crate) struct OutputSchema {
    pub(crate) checker: Checker,
    /// Whether the value is sent as `{"result": …}`. Older clients drop the whole tool list
    /// over a schema whose root is not an object.
    wrapped: bool,
    has_f32: bool,
    /// The function's type does not make sure that there is a structured result.
    is_written: bool,
}

impl OutputSchema {
    /// That of a dynamic tool.
    pub(crate) fn written(checker: Checker) -> Self {
        Self {
            checker,
            wrapped: false,
            has_f32: false,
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
            return Err("it holds a `Result`, so an error would be sent as a success: return the `Result` itself, \
                        or give each item a type of your own that says what happened"
                .into());
        }
        let advertised = portable(&exact, Direction::Output);
        drop_unadvertised_formats(&mut exact);
        let checker = Checker::new(&exact)?;
        Ok((
            Self {
                has_f32: has_f32(&checker),
                checker,
                wrapped,
                is_written: false,
            },
            advertised,
        ))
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

pub(crate) struct Finisher<'a> {
    pub(crate) schema: Option<&'a OutputSchema>,
    /// Whether control characters are sent as they are.
    pub(crate) raw: bool,
    pub(crate) most_bytes: usize,
}

/// What is known of a finished result's first block.
#[derive(Clone, Copy)]
pub(crate) enum FirstBlock {
    /// It is the structured content as JSON text, so a transport need not write that again.
    StructuredAsText,
    Unknown,
}

/// Why a result cannot be sent.
pub(crate) enum Unfit<'a> {
    BreaksSchema(&'a Checker, Value),
    TooLarge,
}

/// Whether the value holds an integer past ±(2^53 − 1), which JavaScript rounds.
pub(crate) fn has_unsafe_integer(value: &Value) -> bool {
    match value {
        Value::Number(number) => {
            let number = Number::of(number);
            matches!(number, Number::Integer(_)) && !number.is_safe_integer()
        }
        Value::Array(items) => items.iter().any(has_unsafe_integer),
        Value::Object(fields) => fields.values().any(has_unsafe_integer),
        _ => false,
    }
}

impl<'a> Finisher<'a> {
    pub(crate) fn finish(&self, output: Output<Body>) -> Result<(Success, FirstBlock), Unfit<'a>> {
        let mut first_block = FirstBlock::Unknown;
        let mut success = match output.value {
            Body::Content(content) => Success {
                content,
                structured: None,
                meta: Map::new(),
            },
            Body::Json(value) => {
                let (text, value) = self.json(value)?;
                first_block = FirstBlock::StructuredAsText;
                Success {
                    content: vec![Content::text(text)],
                    structured: Some(value),
                    meta: Map::new(),
                }
            }
            Body::Whole(mut whole) => {
                if let Some(value) = whole.structured.take() {
                    let (text, value) = self.json(value)?;
                    if text.len() > self.most_bytes {
                        return Err(Unfit::TooLarge);
                    }
                    whole.structured = Some(value);
                }
                *whole
            }
        };
        if let Some(schema) = self.schema
            && schema.is_written
            && success.structured.is_none()
        {
            return Err(Unfit::BreaksSchema(&schema.checker, Value::Null));
        }
        if !output.meta.is_empty() {
            success.meta.extend(output.meta);
        }
        if !output.notes.is_empty() {
            self.add_notes(&mut success, output.notes);
            first_block = FirstBlock::Unknown;
        }
        let mut bytes = 0;
        if !success.meta.is_empty() {
            bytes += self.escape_and_measure_meta(&mut success.meta);
        }
        for block in &mut success.content {
            block.each_text(|text| {
                if !self.raw
                    && let Cow::Owned(escaped) = escape_controls(text)
                {
                    *text = escaped;
                    first_block = FirstBlock::Unknown;
                }
                bytes += text.len();
            });
        }
        if bytes > self.most_bytes {
            Err(Unfit::TooLarge)
        } else {
            Ok((success, first_block))
        }
    }

    /// Returns its size as JSON.
    fn escape_and_measure_meta(&self, meta: &mut Map<String, Value>) -> usize {
        if !self.raw {
            each_string_of_object(meta, &mut escape_in_place);
        }
        meta.sort_keys();
        meta.values_mut().for_each(Value::sort_all_objects);
        serde_json::to_string(meta).unwrap_or_default().len()
    }

    /// Adds a note of the library's to a finished result, after any of the author's.
    pub(crate) fn add_note(&self, success: &mut Success, note: String) {
        if let Some(structured) = &mut success.structured {
            // The key may be a field of the result's own, and not an earlier note.
            let is_a_field = self.schema.is_some_and(|OutputSchema { checker, .. }| {
                checker.property(checker.root, NOTE_KEY).is_some()
            });
            if let Some(Value::String(earlier)) = structured.get_mut(NOTE_KEY)
                && !is_a_field
            {
                earlier.extend(["\n", &note]);
            }
        }
        self.add_notes(success, vec![note]);
    }

    fn add_notes(&self, success: &mut Success, notes: Vec<String>) {
        if let Some(structured) = &mut success.structured {
            self.add_note_key(structured, notes.join("\n"));
        }
        success.content.extend(notes.into_iter().map(Content::text));
    }

    /// Adds nothing if the result has the key already, or would no longer fit its schema.
    fn add_note_key(&self, structured: &mut Value, mut note: String) {
        if structured.get(NOTE_KEY).is_some() {
            return;
        }
        if !self.raw {
            escape_in_place(&mut note);
        }
        let Some(fields) = structured.as_object_mut() else {
            return;
        };
        fields.insert(NOTE_KEY.to_owned(), note.into());
        fields.sort_keys();
        if let Some(OutputSchema { checker, .. }) = self.schema
            && !checker.passes(&[checker.root], structured)
            && let Some(fields) = structured.as_object_mut()
        {
            fields.retain(|key, _| key != NOTE_KEY);
        }
    }

    /// The value as it is sent: as text, and as structured content.
    fn json(&self, value: Value) -> Result<(String, Value), Unfit<'a>> {
        let wrapped = match self.schema {
            Some(schema) => schema.wrapped,
            None => !value.is_object(),
        };
        let mut value = if wrapped {
            Map::from_iter([("result".to_owned(), value)]).into()
        } else {
            value
        };
        if let Some(schema) = self.schema {
            let checker = &schema.checker;
            if schema.has_f32 {
                round_f32(checker, &[checker.root], &mut value);
            }
            if !checker.passes(&[checker.root], &value) {
                return Err(Unfit::BreaksSchema(checker, value));
            }
        }
        let mut text = as_text(&mut value);
        // In JSON text, a character that needs escaping is either behind a backslash or there as
        // itself. If the text shows neither, the walk over the value can be skipped.
        if !self.raw
            && (text.contains('\\') || matches!(escape_controls(&text), Cow::Owned(_)))
            && needs_escaping(&value)
        {
            // Escaping within a schema is slow, and not worth it for what will not be sent.
            if text.len() > self.most_bytes {
                return Err(Unfit::TooLarge);
            }
            match self.schema {
                Some(OutputSchema { checker, .. }) => {
                    value = escape_within_schema(checker, value)
                        .map_err(|escaped| Unfit::BreaksSchema(checker, escaped))?;
                }
                None => each_string(&mut value, &mut escape_in_place),
            }
            text = as_text(&mut value);
        }
        Ok((text, value))
    }
}

/// The keys are sorted, even if another crate has turned on serde_json's `preserve_order`.
fn as_text(value: &mut Value) -> String {
    value.sort_all_objects();
    serde_json::to_string(value).unwrap_or_default()
}
