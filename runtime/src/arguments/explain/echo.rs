//! The parts of a problem's line that quote the caller: the value that was sent, and its
//! respelling.

use std::borrow::Cow;

use super::Explainer;
use crate::arguments::branch::takes_only_members;
use crate::arguments::quoted::{self, Unreadable};
use crate::arguments::rounded::BareNumbers;
use crate::arguments::{dates, suggest};
use crate::failure::Suggestion;
use crate::json::Json;
use crate::schema::{Description, Id, Number, Types};
use crate::text::near::only;
use crate::text::truncate;
use crate::text::words::count;

impl Explainer<'_> {
    /// Completes "`path` is". A list or an object is never quoted: it may be long, and it may hold
    /// a secret.
    pub(super) fn echo(&self, ids: &[Id], value: &Json) -> String {
        if self.is_secret(ids) {
            return "not valid".to_owned();
        }
        match value {
            Json::String(text) => self.echo_text(ids, text),
            Json::Array(items) if items.is_empty() => "an empty list".to_owned(),
            Json::Array(items) => format!("a list of {}", count(items.len(), "item")),
            Json::Object(fields) if fields.is_empty() => "an empty object".to_owned(),
            Json::Object(fields) => format!("an object of {}", count(fields.len(), "key")),
            scalar => {
                let text = scalar.to_string();
                let redacted = self.redactor.without_secrets(&text);
                truncate(&redacted, self.limits.echo_chars).into_owned()
            }
        }
    }

    fn echo_text(&self, ids: &[Id], text: &str) -> String {
        let echo = self.redactor.echo(text, self.limits.echo_chars);
        let allowed_types = self.checker.allowed_types(ids);
        if text.starts_with(['[', '{']) && takes_only_members(self.checker, ids) {
            let is_meant_as_json = allowed_types.has_any(Types::ARRAY | Types::OBJECT);
            match quoted::parse(text) {
                // The model would copy digits that may have been rounded.
                Ok(inside) if !BareNumbers::of(&inside).is_empty() => {
                    return "JSON in a string".to_owned();
                }
                // The hint says more than the parser would.
                Err(Unreadable::NotJson(_)) if is_meant_as_json && quoted::slip(text).is_some() => {
                    return format!("{echo}, which is not JSON");
                }
                // The parser's message is a reason and a place, and quotes none of the text.
                Err(Unreadable::NotJson(error)) if is_meant_as_json => {
                    return format!("{echo}, which is not JSON ({error})");
                }
                Err(Unreadable::RepeatedKey) if is_meant_as_json => {
                    return format!("{echo}, which has a key twice");
                }
                _ => {}
            }
        }
        let is_truncated = echo.ends_with("…\"");
        if is_truncated || Description::limits_length(self.checker, ids) {
            return format!("{echo} ({})", count(text.chars().count(), "character"));
        }
        echo
    }

    /// What is wrong with a value or how to resend it, where there is no one value to offer.
    pub(super) fn hint(&self, ids: &[Id], value: &Json) -> Option<Cow<'static, str>> {
        if self.is_secret(ids) {
            return None;
        }
        if let Json::String(text) = value {
            let nodes = self.checker.with_branches(ids).into_iter();
            let mut formats = nodes.filter_map(|id| self.checker[id].text.as_ref()?.format);
            let nonexistent = formats.find_map(|format| dates::why_there_is_none(format, text));
            if let Some(why) = nonexistent.filter(|_| !self.holds_a_secret(value)) {
                return Some(why.into());
            }
        }
        self.hint_for_type(ids, value).map(Cow::Borrowed)
    }

    fn hint_for_type(&self, ids: &[Id], value: &Json) -> Option<&'static str> {
        let allowed_types = self.checker.allowed_types(ids);
        if let Json::String(text) = value
            && allowed_types.has_any(Types::ARRAY | Types::OBJECT)
            && takes_only_members(self.checker, ids)
            && let Some(slip) = quoted::slip(text)
        {
            return Some(slip);
        }
        if allowed_types.has_any(Types::of(value)) {
            return None;
        }
        let is_too_long = |text: &str| {
            let number = text.parse().map(|number| Number::of(&number));
            matches!(number, Ok(float @ Number::Float(_)) if float.may_be_rounded())
        };
        match value {
            Json::String(text) if allowed_types.has_any(Types::INTEGER) && is_too_long(text) => {
                Some("Write it in plain digits, which must fit in 64 bits.")
            }
            Json::String(text)
                if allowed_types.has_any(Types::ARRAY) && suggest::is_joined_items(text) =>
            {
                Some("Send each item apart, in a JSON list.")
            }
            Json::Object(_)
                if allowed_types.has_any(Types::STRING)
                    && self.checker.passes(ids, &value.to_string().into()) =>
            {
                Some("Send the object as JSON text, in a string.")
            }
            _ => None,
        }
    }

    /// There is none for a value that is or holds a secret, which a respelling would give away.
    pub(super) fn suggestion(&self, ids: &[Id], value: &Json) -> Option<Suggestion> {
        if self.is_secret(ids) {
            return None;
        }
        let suggestion = suggest::for_value(self.checker, ids, value, self.limits.echo_chars)?;
        (!self.holds_a_secret(value)).then_some(suggestion)
    }

    pub(super) fn holds_a_secret(&self, value: &Json) -> bool {
        self.redactor.has_secrets() && {
            let text = value.to_string();
            self.redactor.without_secrets(&text) != text
        }
    }

    /// The one tag that was meant. A respelling of one tag counts before a near miss of another.
    pub(super) fn tag_suggestion(&self, tags: &[Id], sent: &Json) -> Option<Suggestion> {
        let (replacements, near_misses): (Vec<_>, Vec<_>) = tags
            .iter()
            .filter_map(|tag| self.suggestion(&[*tag], sent))
            .partition(|suggestion| matches!(suggestion, Suggestion::Replacement(_)));
        if replacements.is_empty() {
            only(near_misses.into_iter())
        } else {
            only(replacements.into_iter())
        }
    }
}
