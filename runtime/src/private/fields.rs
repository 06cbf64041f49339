//! How a variant's fields become text. Each bound here is a compile error in our words.

use std::fmt::{Arguments, Display};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::failure::FailureList;
use crate::failure::{Failure, FieldText, Redaction, ToolFailure};
use crate::text::words;

#[diagnostic::on_unimplemented(
    message = "`{Self}` would reach the model through this template, and it is not `Serialize`",
    label = "a placeholder here shows a `{Self}`",
    note = "if it is an error, remove the placeholder: the log has it already. To show it on purpose, mark the field `#[failure(detail)]`",
    note = "if it is data for the model, add `#[derive(Serialize)]` to its type"
)]
pub trait Placeholder {
    fn show(&self, redaction: Redaction) -> FieldText;

    /// A format spec is no way round the bound.
    fn show_as(&self, formatted: Arguments<'_>, redaction: Redaction) -> FieldText {
        FieldText::new(formatted.to_string(), redaction)
    }
}

#[diagnostic::do_not_recommend]
impl<T: Serialize> Placeholder for T {
    fn show(&self, redaction: Redaction) -> FieldText {
        show_json(serde_json::to_string(self), redaction)
    }
}

#[diagnostic::on_unimplemented(
    message = "a placeholder with a format spec needs `Display`, and `{Self}` does not have it",
    label = "a placeholder here formats a `{Self}`",
    note = "remove the colon and what follows it, to show the value as the model would send it"
)]
pub trait Formatted {
    fn display(&self) -> &dyn Display;
}

#[diagnostic::do_not_recommend]
impl<T: Display> Formatted for T {
    fn display(&self) -> &dyn Display {
        self
    }
}

fn show_json(json: serde_json::Result<String>, redaction: Redaction) -> FieldText {
    let Ok(json) = json else {
        return FieldText::new("unknown".to_owned(), redaction);
    };
    let is_empty_value = json == "null" || json == "[]";
    // Numbers and structs keep their own text: a `Value` would round the one and reorder the other.
    let text = match serde_json::from_str(&json) {
        Ok(Value::Number(_)) | Err(_) => json,
        Ok(value @ Value::Object(_)) => as_duration(&value).unwrap_or(json),
        Ok(Value::Array(items)) if !items.is_empty() => {
            return FieldText::list(items.iter().map(value_in_words).collect(), redaction);
        }
        Ok(Value::Array(_)) => "none".to_owned(),
        Ok(value) => value_in_words(&value),
    };
    FieldText {
        is_empty_value,
        ..FieldText::new(text, redaction)
    }
}

fn value_in_words(value: &Value) -> String {
    match value {
        Value::Null => "none".to_owned(),
        Value::String(text) => text.clone(),
        _ => as_duration(value).unwrap_or_else(|| value.to_string()),
    }
}

/// serde writes a `Duration` as an object of `secs` and `nanos`.
fn as_duration(value: &Value) -> Option<String> {
    if !value.is_object() {
        return None;
    }
    Duration::deserialize(value).ok().map(words::duration)
}

#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be shown as `detail`, since it is not `Display`",
    label = "this field is marked `#[failure(detail)]`",
    note = "implement `Display` for it, or store the text in a `String`"
)]
pub trait Detail {
    fn text(&self) -> String;
}

#[diagnostic::do_not_recommend]
impl<T: Display> Detail for T {
    fn text(&self) -> String {
        self.to_string()
    }
}

pub fn with_detail(failure: Failure, text: String, redaction: Redaction) -> Failure {
    failure.with_detail(FieldText::new(text, redaction))
}

/// Gives the fix at this index the value of its `when`.
pub fn with_condition(failure: Failure, fix: usize, holds: bool) -> Failure {
    failure.with_condition(fix, holds)
}

pub fn with_wait(failure: Failure, wait: Option<Duration>) -> Failure {
    match wait {
        Some(wait) => failure.retry_after(wait),
        None => failure,
    }
}

#[diagnostic::on_unimplemented(
    message = "`param = field` needs a field that holds an argument's name, and this one is a `{Self}`",
    label = "this field is not a string",
    note = "to name an argument directly, put it in quotes: `param = \"seats\"`"
)]
pub trait ParamName {
    fn name(&self) -> &str;
}

#[diagnostic::do_not_recommend]
impl<T: AsRef<str>> ParamName for T {
    fn name(&self) -> &str {
        self.as_ref()
    }
}

#[diagnostic::on_unimplemented(
    message = "`retry_after = field` needs a `std::time::Duration` or an `Option` of one, and this field is a `{Self}`",
    label = "this field is not a `Duration`",
    note = "change its type, or give a fixed wait: `retry_after = \"5s\"`"
)]
pub trait Wait {
    fn duration(&self) -> Option<Duration>;
}

#[diagnostic::do_not_recommend]
impl Wait for Duration {
    fn duration(&self) -> Option<Duration> {
        Some(*self)
    }
}

#[diagnostic::do_not_recommend]
impl Wait for Option<Duration> {
    fn duration(&self) -> Option<Duration> {
        *self
    }
}

#[diagnostic::on_unimplemented(
    message = "`transparent` hands over to this field, and `{Self}` is not a `ToolFailure`",
    label = "this does not tell the model what to do next",
    note = "if the type is yours, add `#[derive(Debug, ToolFailure)]` to it",
    note = "otherwise replace `transparent` with a `#[fix = \"…\"]`, or with `internal` for a server fault"
)]
pub trait Transparent {
    fn hand_over(&self) -> Failure;
    fn list(list: &mut FailureList);
}

#[diagnostic::do_not_recommend]
impl<E: ToolFailure> Transparent for E {
    fn hand_over(&self) -> Failure {
        self.to_failure()
    }

    fn list(list: &mut FailureList) {
        list.include::<E>();
    }
}
