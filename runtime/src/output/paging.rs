//! What the dispatch does for a tool that gives pages: it tells the model how to get the next one.
//!
//! Cursors are found in schemas and in JSON, and not by type. So a page may be flattened into a
//! struct or be a field of one, and its argument may have any name.

use serde_json::Value;

use super::cursor::{Cursor, PATTERN};
use super::page::{PAGE_BYTES, Room};
use super::{Body, Output, OutputSchema, has_unsafe_integer};
use crate::json::Json;
use crate::redact::Redactor;
use crate::schema::{Checker, Id};
use crate::text::{TagShown, json_literal, json_text, show_tags};

const ITEMS: &str = "items";
const NEXT_CURSOR: &str = "next_cursor";
/// Arguments that are longer than this together are not repeated in a note.
const ARGUMENT_BYTES: usize = 300;

/// How a tool is paged.
pub(crate) struct Paging {
    /// The name of the argument that takes the cursor.
    pub(crate) argument: String,
    /// Whether the page's fields are those of the result itself.
    is_whole_result: bool,
}

/// The call that a page answers.
pub(crate) struct PagedCall<'a> {
    pub(crate) tool: &'a str,
    pub(crate) is_repeatable: bool,
    pub(crate) arguments: &'a Json,
    pub(crate) secret_arguments: &'a [String],
    pub(crate) redactor: &'a Redactor<'a>,
    pub(crate) result_bytes: usize,
}

impl Paging {
    /// `None` for a tool that takes no cursor. The error is a problem for `build()`.
    pub(crate) fn of(
        arguments: &Checker,
        output: Option<&OutputSchema>,
    ) -> Result<Option<Self>, String> {
        let is_whole_result = output.is_some_and(|output| {
            !output.is_written && cursor_fields(&output.checker).contains(&NEXT_CURSOR)
        });
        match cursor_fields(arguments)[..] {
            [argument] => Ok(Some(Self {
                argument: argument.to_owned(),
                is_whole_result,
            })),
            _ if is_whole_result => Err("it returns a `Page`, so it needs exactly one argument \
                                         that says where to start: `cursor: Option<Cursor>`"
                .to_owned()),
            _ => Ok(None),
        }
    }

    /// Adds the note, if the result holds a page that is not the last.
    pub(crate) fn finish(&self, mut output: Output<Body>, call: &PagedCall) -> Output<Body> {
        // Another server's result has its own note.
        let Body::Json(value) = &mut output.value else {
            return output;
        };
        // The other half is for the note, and whatever else the result has.
        let most_bytes = call.result_bytes / 2;
        let start = call.arguments[&self.argument].as_str();
        let start = start.and_then(Cursor::parse).unwrap_or_default();
        if self.is_whole_result && most_bytes < PAGE_BYTES {
            shorten(value, start, most_bytes);
        }
        // No page gives a cursor unless an item follows.
        let is_past_the_end = self.is_whole_result
            && start.offset() > 0
            && value[ITEMS].as_array().is_some_and(Vec::is_empty);
        match next_cursor(value) {
            Some(next) => output.note(self.note(next, call)),
            None if is_past_the_end => output.note(format!(
                "The list ends before this cursor, so the cursor is from another list, or the \
                 list has changed. Without `{}`, the list starts at its first item.",
                self.argument
            )),
            None => output,
        }
    }

    fn note(&self, next: Cursor, call: &PagedCall) -> String {
        let cursor = format!("{}: \"{next}\"", json_literal(&self.argument));
        let arguments = match self.other_arguments(call) {
            Some(others) => format!("{{{others}{cursor}}}"),
            None => format!("the same arguments and {{{cursor}}}"),
        };
        let next_call = format!("call `{}` with {arguments}", call.tool);
        if call.is_repeatable {
            format!("This is only part of the list. Before you answer, {next_call}.")
        } else {
            format!(
                "This is only part of the list. For more, {next_call}, but only if it does no harm \
                 to run it again."
            )
        }
    }

    /// Each as `"name": value, `. It is `None` unless all can be shown as they must be sent.
    fn other_arguments(&self, call: &PagedCall) -> Option<String> {
        let mut text = String::new();
        for (name, value) in call.arguments.as_object()? {
            if *name == self.argument {
                continue;
            }
            if call.secret_arguments.iter().any(|secret| secret == name)
                || value.to_string().len() > ARGUMENT_BYTES
            {
                return None;
            }
            let value = &value.to_value();
            // A client may round a long integer that the model copies with no quotes.
            if has_unsafe_integer(value) {
                return None;
            }
            text += &format!("{}: {}, ", json_literal(name), json_text(value));
            if text.len() > ARGUMENT_BYTES {
                return None;
            }
        }
        let is_safe = call.redactor.without_secrets(&text) == text
            && show_tags(&text, TagShown::AsEscape) == text;
        is_safe.then_some(text)
    }
}

/// The names of the root's properties that are cursors.
fn cursor_fields(checker: &Checker) -> Vec<&str> {
    let is_cursor = |id: &Id| {
        let text = checker[*id].text.as_deref();
        let pattern = text.and_then(|text| text.pattern.as_ref());
        pattern.is_some_and(|pattern| pattern.source == PATTERN)
    };
    let mut names = Vec::new();
    for id in checker.with_branches(&[checker.root]) {
        for property in checker[id].object.iter().flat_map(|it| it.declared()) {
            let name = property.name.as_str();
            let forms = checker.with_branches(&[property.node]);
            if forms.iter().any(is_cursor) && !names.contains(&name) {
                names.push(name);
            }
        }
    }
    names
}

/// That of the first page that has one, in the value or under its fields.
fn next_cursor(value: &Value) -> Option<Cursor> {
    let fields = value.as_object()?;
    if value[ITEMS].is_array()
        && let Some(cursor) = value[NEXT_CURSOR].as_str().and_then(Cursor::parse)
    {
        return Some(cursor);
    }
    fields.values().find_map(next_cursor)
}

/// A page is made with no knowledge of the toolset, whose limit on a result may be lower.
fn shorten(page: &mut Value, start: Cursor, most_bytes: usize) {
    let Some(Value::Array(items)) = page.get_mut(ITEMS) else {
        return;
    };
    let mut room = Room::new(most_bytes);
    if let Some(fitting) = items.iter().position(|item| !room.takes(item)) {
        items.truncate(fitting);
        page[NEXT_CURSOR] = start.after(fitting).to_string().into();
    }
}
