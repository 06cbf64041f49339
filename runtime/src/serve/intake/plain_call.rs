//! Reading a plain `tools/call` directly. rmcp's general parser tries each kind of message in turn,
//! which is over half of what a call costs. A call is plain if it is small, and has the members of
//! [`Message`] and [`Params`] and no others, and no key twice. Everything else is left to rmcp.
//!
//! Such a call mostly goes [directly](crate::serve::direct) to the dispatch. If rmcp must have it, its
//! arguments travel beside it as an extension.

use std::fmt;

use rmcp::model::{JsonObject, RequestId, RequestMetaObject};
use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use crate::arguments::{Arguments, repeated_key};

pub(in crate::serve) struct PlainCall<'a> {
    message: Message<'a>,
    arguments: Option<Arguments>,
}

/// A plain call that borrows nothing.
#[derive(Clone)]
pub(crate) struct ParsedCall {
    pub(in crate::serve) id: RequestId,
    pub(in crate::serve) name: String,
    pub(in crate::serve) meta: RequestMetaObject,
    pub(in crate::serve) arguments: Arguments,
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct Message<'a> {
    jsonrpc: &'a str,
    id: RequestId,
    method: &'a str,
    #[serde(borrow, deserialize_with = "object")]
    params: Params<'a>,
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct Params<'a> {
    name: String,
    #[serde(borrow, default, deserialize_with = "fields", skip_serializing)]
    arguments: Option<Fields<'a>>,
    #[serde(
        default,
        rename = "_meta",
        deserialize_with = "present",
        skip_serializing_if = "Option::is_none"
    )]
    meta: Option<JsonObject>,
}

/// The members of an object, in order. A key with an escape cannot be borrowed, so its call is not
/// plain.
type Fields<'a> = Vec<(&'a str, Value)>;

fn fields<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Fields<'de>>, D::Error> {
    struct Members;

    impl<'de> Visitor<'de> for Members {
        type Value = Fields<'de>;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("an object")
        }

        fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<Fields<'de>, A::Error> {
            let mut fields = Vec::with_capacity(8);
            while let Some(field) = members.next_entry()? {
                fields.push(field);
            }
            Ok(fields)
        }
    }

    deserializer.deserialize_map(Members).map(Some)
}

/// Spares the usual call, of a few flat values, a second reading of its text.
fn may_repeat_a_key(fields: &Fields<'_>) -> bool {
    const MOST_COMPARED: usize = 16;
    if fields.len() > MOST_COMPARED {
        return true;
    }
    fields.iter().enumerate().any(|(at, (key, value))| {
        holds_an_object(value) || fields[..at].iter().any(|(earlier, _)| earlier == key)
    })
}

fn holds_an_object(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.iter().any(holds_an_object),
        other => other.is_object(),
    }
}

/// Refuses an explicit `null`, which `Option` would take, so that rmcp decides what it means.
fn present<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<JsonObject>, D::Error> {
    JsonObject::deserialize(deserializer).map(Some)
}

/// Takes only a JSON object. The derived `Deserialize` would also take a list of the fields in
/// order.
fn object<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Params<'de>, D::Error> {
    struct Object;

    impl<'de> Visitor<'de> for Object {
        type Value = Params<'de>;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("an object")
        }

        fn visit_map<A: MapAccess<'de>>(self, fields: A) -> Result<Params<'de>, A::Error> {
            Params::deserialize(serde::de::value::MapAccessDeserializer::new(fields))
        }
    }

    deserializer.deserialize_map(Object)
}

impl<'a> PlainCall<'a> {
    /// `None` if the text is not a plain call.
    pub(in crate::serve) fn parse(text: &'a [u8]) -> Option<Self> {
        // As in `object`, a list must not pass for the struct.
        if !text.starts_with(b"{") {
            return None;
        }
        let text = str::from_utf8(text).ok()?;
        let mut message: Message = serde_json::from_str(text).ok()?;
        if message.jsonrpc != "2.0" || message.method != "tools/call" {
            return None;
        }
        let fields = message.params.arguments.take();
        if fields.as_ref().is_some_and(may_repeat_a_key) && repeated_key(text.as_bytes()).is_some()
        {
            return None;
        }
        let arguments = fields.map(|fields| Arguments::of_message(text, fields));
        Some(Self { message, arguments })
    }

    pub(in crate::serve) fn into_parsed(self) -> ParsedCall {
        let Message { id, params, .. } = self.message;
        ParsedCall {
            id,
            name: params.name,
            meta: params.meta.unwrap_or_default().into(),
            arguments: self
                .arguments
                .unwrap_or_else(|| Value::Object(JsonObject::new()).into()),
        }
    }

    /// For HTTP, where rmcp takes only text.
    #[cfg(feature = "http")]
    pub(in crate::serve) fn into_text(self, weight: super::Weight) -> Option<super::Measured> {
        use super::{Content, Heading, Id, Kind, Measured};

        let id = Id::Known(self.message.id.clone());
        let content = Content {
            text: serde_json::to_vec(&self.message).ok()?,
            unparsed: None,
            parsed: Some(self.into_parsed()),
            weight,
        };
        Some(Measured {
            heading: Heading {
                id,
                kind: Kind::Call,
            },
            content: Ok(content),
        })
    }
}

#[cfg(feature = "stdio")]
impl ParsedCall {
    /// For stdio, where rmcp takes a message that is parsed.
    pub(crate) fn into_message(self) -> rmcp::model::ClientJsonRpcMessage {
        use rmcp::model::{CallToolRequest, CallToolRequestParams, ClientRequest, JsonRpcMessage};

        let mut request = CallToolRequest::new(CallToolRequestParams::new(self.name));
        if !self.meta.is_empty() {
            request.extensions.insert(self.meta);
        }
        request.extensions.insert(self.arguments);
        JsonRpcMessage::request(ClientRequest::CallToolRequest(request), self.id)
    }
}

#[cfg(all(test, feature = "stdio", feature = "http"))]
mod tests;
