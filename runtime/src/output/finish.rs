//! The last steps of a good call: check the result against its schema, put it in a form that
//! clients can take, and measure it.

use std::borrow::Cow;

use serde_json::{Map, Value};

use super::image::label_by_first_bytes;
use super::quote::{QUOTED_KEY, quote};
use super::tags::{TAGS_NOTE, each_string_of_object, show_in_text, show_in_value};
use super::{Body, Content, NOTE_KEY, Output, OutputSchema, Success};
use crate::schema::{Checker, Number};
use crate::text::ends::Ends;
use crate::text::{TagShown, json_text, show_tags, wants_an_escape};

pub(crate) struct Finisher<'a> {
    pub(crate) schema: Option<&'a OutputSchema>,
    /// Whether control and tag characters are sent as they are.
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
    /// The excerpt has the start and the end of its text.
    TooLarge {
        bytes: usize,
        excerpt: String,
    },
}

impl Unfit<'_> {
    fn too_large(bytes: usize, content: &[Content]) -> Self {
        let mut excerpt = Ends::for_a_failure();
        for block in content.iter().filter(|block| block.is_for_the_model()) {
            if let Some(text) = block.as_text().or(block.resource_text()) {
                excerpt.push(text.as_bytes());
                excerpt.push(b"\n");
            }
        }
        let excerpt = excerpt.into_text();
        Self::TooLarge { bytes, excerpt }
    }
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

/// A result before it is quoted.
#[derive(Default)]
struct Draft {
    content: Vec<Content>,
    structured: Option<Value>,
    meta: Map<String, Value>,
    /// Whether the notes are repeated in the structured content.
    takes_a_note: bool,
    /// Whether tag characters have been made visible.
    had_tags: bool,
}

impl Draft {
    /// Another server's quoting is undone, so that no text is quoted twice.
    fn of(success: Success) -> Self {
        Self {
            content: success.unquoted.unwrap_or(success.content),
            structured: success.structured,
            meta: success.meta,
            ..Self::default()
        }
    }

    /// Those of the structured content are left to whoever knows its schema.
    fn show_tags(&mut self, notes: &mut Vec<String>) {
        let mut show = |text: &mut String| self.had_tags |= show_in_text(text, TagShown::AsEscape);
        for block in &mut self.content {
            block.each_text(&mut show);
        }
        each_string_of_object(&mut self.meta, &mut show);
        notes.iter_mut().for_each(show);
        if self.had_tags {
            notes.push(TAGS_NOTE.to_owned());
        }
    }

    fn add_notes(&mut self, notes: Vec<String>) {
        for note in notes {
            if self.takes_a_note {
                repeat_note(&mut self.structured, &self.content, &note);
            }
            self.content.push(Content::text(note));
        }
    }

    fn quoted(mut self, raw: bool) -> Success {
        // Any mark is about blocks that have been unquoted since, or is not ours.
        self.meta.remove(QUOTED_KEY);
        quote(&mut self.content, &mut self.meta, raw);
        self.meta.sort_keys();
        self.meta.values_mut().for_each(Value::sort_all_objects);
        Success::new(self.content, self.structured, self.meta)
    }
}

/// Puts the note under `_note`, unless that key holds something other than the notes so far.
fn repeat_note(structured: &mut Option<Value>, content: &[Content], note: &str) {
    let Some(Value::Object(fields)) = structured else {
        return;
    };
    let last_note = content.last().and_then(Content::as_text);
    match fields.get_mut(NOTE_KEY) {
        None => {
            fields.insert(NOTE_KEY.to_owned(), note.into());
            fields.sort_keys();
        }
        Some(Value::String(notes)) if last_note.is_some_and(|last| notes.ends_with(last)) => {
            notes.extend(["\n", note]);
        }
        Some(_) => {}
    }
}

impl<'a> Finisher<'a> {
    pub(crate) fn finish(&self, output: Output<Body>) -> Result<(Success, FirstBlock), Unfit<'a>> {
        let Output {
            value,
            mut notes,
            meta,
        } = output;
        let is_json = matches!(value, Body::Json(_));
        let mut draft = self.draft(value)?;
        if let Some(schema) = self.schema
            && schema.is_written
            && draft.structured.is_none()
        {
            return Err(Unfit::BreaksSchema(&schema.checker, Value::Null));
        }
        draft.meta.extend(meta);
        for (index, block) in draft.content.iter_mut().enumerate() {
            label_by_first_bytes(block, index);
        }
        if !self.raw {
            draft.show_tags(&mut notes);
        }
        let first_block = if is_json && notes.is_empty() {
            FirstBlock::StructuredAsText
        } else {
            FirstBlock::Unknown
        };
        let blocks = draft.content.len();
        draft.add_notes(notes);

        let mut success = draft.quoted(self.raw);
        let bytes = size(&mut success);
        if bytes > self.most_bytes {
            // The excerpt is of the result itself, with no quoting and no notes.
            let mut content = Draft::of(success).content;
            content.truncate(blocks);
            return Err(Unfit::too_large(bytes, &content));
        }
        Ok((success, first_block))
    }

    /// Adds a note of the library's to a finished result, after any of the author's.
    pub(crate) fn add_note(&self, success: &mut Success, note: String) {
        let mut draft = Draft::of(success.clone());
        draft.takes_a_note = self.schema.is_some_and(|schema| schema.takes_a_note);
        draft.add_notes(vec![note]);
        *success = draft.quoted(self.raw);
    }

    fn draft(&self, body: Body) -> Result<Draft, Unfit<'a>> {
        let mut draft = Draft::default();
        match body {
            Body::Content(content) => draft.content = content,
            Body::Json(value) => {
                let text = self.set_structured(&mut draft, value)?;
                draft.content.push(Content::text(text));
            }
            Body::TooLarge(mut text) => {
                if self.schema.is_some_and(|schema| schema.wrapped) {
                    text.insert_str(0, r#"{"result":"#);
                    text.push('}');
                }
                return Err(Unfit::too_large(text.len(), &[Content::text(text)]));
            }
            Body::Whole(whole) => {
                draft = Draft::of(*whole);
                if let Some(value) = draft.structured.take() {
                    let copy = unescaped_copy(&draft.content, &value);
                    let text = self.set_structured(&mut draft, value)?;
                    if text.len() > self.most_bytes {
                        return Err(Unfit::too_large(text.len(), &[Content::text(text)]));
                    }
                    if let Some(copy) = copy.and_then(|index| draft.content[index].body_mut()) {
                        *copy = text;
                    } else if has_no_content(&draft.content) {
                        draft.content = vec![Content::text(text)];
                    }
                }
            }
        }
        Ok(draft)
    }

    /// Gives the draft the value as it is sent, and returns the text copy of that.
    fn set_structured(&self, draft: &mut Draft, mut value: Value) -> Result<String, Unfit<'a>> {
        let (wrapped, takes_a_note) = match self.schema {
            Some(schema) => (schema.wrapped, schema.takes_a_note),
            // With no schema to say otherwise, an object may be a map.
            None => (!value.is_object(), !value.is_object()),
        };
        if wrapped {
            value = Map::from_iter([("result".to_owned(), value)]).into();
        }
        if let Some(schema) = self.schema
            && !schema.passes(&value)
        {
            return Err(Unfit::BreaksSchema(&schema.checker, value));
        }
        let mut text = text_copy(&mut value);
        if !self.raw && matches!(show_tags(&text, TagShown::AsEscape), Cow::Owned(_)) {
            value = self.with_tags_shown(value)?;
            text = text_copy(&mut value);
            draft.had_tags = true;
        }
        draft.structured = Some(value);
        draft.takes_a_note = takes_a_note;
        Ok(text)
    }

    /// An escape is longer than its character, and clients throw away a result that breaks its
    /// schema.
    fn with_tags_shown(&self, mut value: Value) -> Result<Value, Unfit<'a>> {
        let mut escaped = value.clone();
        show_in_value(&mut escaped, TagShown::AsEscape);
        let Some(schema) = self.schema.filter(|schema| !schema.passes(&escaped)) else {
            return Ok(escaped);
        };
        show_in_value(&mut value, TagShown::AsOneCharacter);
        if !schema.passes(&value) {
            return Err(Unfit::BreaksSchema(&schema.checker, value));
        }
        Ok(value)
    }
}

impl Success {
    /// Any server's result, with its text as we would have sent it.
    pub(crate) fn as_a_model_reads_it(&self) -> Self {
        let mut draft = Draft::of(self.clone());
        if let Some(structured) = draft.structured.take() {
            let copy = unescaped_copy(&draft.content, &structured);
            if let Some(copy) = copy.and_then(|index| draft.content[index].body_mut()) {
                *copy = json_text(&structured);
            } else if self.text().is_empty() {
                draft.content.retain(|block| block.as_text().is_none());
                let copy = Content::text(json_text(&structured));
                draft.content.insert(0, copy);
            }
        }
        let mut notes = Vec::new();
        draft.show_tags(&mut notes);
        draft.add_notes(notes);
        draft.quoted(false)
    }
}

/// The block in which another library has written the value as JSON, if it has left a character
/// unescaped that we would not.
fn unescaped_copy(content: &[Content], value: &Value) -> Option<usize> {
    content.iter().position(|block| {
        block.as_text().is_some_and(|text| {
            let has_tags = matches!(show_tags(text, TagShown::AsEscape), Cow::Owned(_));
            (has_tags || text.contains(wants_an_escape))
                && serde_json::from_str::<Value>(text).is_ok_and(|written| written == *value)
        })
    })
}

fn has_no_content(content: &[Content]) -> bool {
    content.iter().all(|block| block.as_text() == Some(""))
}

/// The keys are sorted, even if another crate has turned on serde_json's `preserve_order`.
fn text_copy(value: &mut Value) -> String {
    value.sort_all_objects();
    json_text(value)
}

/// The bytes of the text and of `_meta`.
fn size(success: &mut Success) -> usize {
    let mut bytes = 0;
    if !success.meta.is_empty() {
        bytes += serde_json::to_string(&success.meta).map_or(0, |json| json.len());
    }
    for block in &mut success.content {
        block.each_text(|text| bytes += text.len());
    }
    bytes
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn with_late_note(schema: Option<&OutputSchema>, output: Output<Body>) -> Success {
        let finisher = Finisher {
            schema,
            raw: false,
            most_bytes: 1000,
        };
        let (mut success, _) = finisher.finish(output).ok().unwrap();
        finisher.add_note(&mut success, "Late.".to_owned());
        success
    }

    #[test]
    fn a_late_note_leaves_quoted_text_as_it_can_be_undone() {
        let output = Output::new(Body::Content(vec![Content::text("\u{1b}")]));
        let success = with_late_note(None, output);
        assert_eq!(success.text(), "\u{1b}\nLate.");
        assert_eq!(success.content[0].as_text(), Some(r#""\u001b""#));
        assert_eq!(success.content.len(), 3);
    }

    #[test]
    fn a_late_note_joins_the_others_and_never_changes_data() {
        let written = json!({ "type": "object", "properties": { "a": {} } });
        let schema = OutputSchema::written(Checker::new(&written).unwrap(), &written);
        let noted = Output::new(Body::Json(json!({ "a": 1 }))).note("Early.");
        let success = with_late_note(Some(&schema), noted);
        assert_eq!(success.structured().unwrap()[NOTE_KEY], "Early.\nLate.");

        let own = json!({ "_note": "own" });
        for schema in [Some(&schema), None] {
            let success = with_late_note(schema, Output::new(Body::Json(own.clone())));
            assert_eq!(success.structured(), Some(&own));
        }
    }
}
