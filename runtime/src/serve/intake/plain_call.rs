//! Reading a plain `tools/call` directly. rmcp's general parser tries each kind of message in turn,
//! which is over half of what a call costs. A call is plain if it is small, and has the members of
//! [`Message`] and [`Params`] and no others, and no key twice. Everything else is left to rmcp.
//!
//! Such a call mostly goes [directly](crate::serve::direct) to the dispatch.

use std::fmt;

use rmcp::model::{
    CallToolRequest, CallToolRequestParams, ClientRequest, JsonObject, JsonRpcRequest, RequestId,
    RequestMetaObject,
};
use serde::de::{Error, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use crate::arguments::{Arguments, Unrepeated};

/// Each argument's name is compared with those before it, which is quick only for a few.
const MOST_ARGUMENTS: usize = 64;

pub(crate) struct PlainCall {
    pub(in crate::serve) id: RequestId,
    pub(in crate::serve) name: String,
    pub(in crate::serve) meta: RequestMetaObject,
    /// `None` if the member is absent.
    pub(in crate::serve) arguments: Option<Arguments>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Message<'a> {
    jsonrpc: &'a str,
    id: RequestId,
    method: &'a str,
    #[serde(borrow, deserialize_with = "object")]
    params: Params<'a>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Params<'a> {
    name: String,
    #[serde(borrow, default, deserialize_with = "fields")]
    arguments: Option<Fields<'a>>,
    #[serde(default, rename = "_meta")]
    meta: JsonObject,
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
            let mut fields: Fields = Vec::with_capacity(8);
            while let Some((key, Unrepeated(value))) = members.next_entry()? {
                if fields.len() == MOST_ARGUMENTS || fields.iter().any(|(other, _)| *other == key) {
                    return Err(A::Error::custom("the arguments are not plain"));
                }
                fields.push((key, value));
            }
            Ok(fields)
        }
    }

    deserializer.deserialize_map(Members).map(Some)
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

impl PlainCall {
    /// `None` if the text is not a plain call.
    pub(super) fn parse(text: &[u8]) -> Option<Self> {
        // As in `object`, a list must not pass for the struct.
        if !text.starts_with(b"{") {
            return None;
        }
        let text = str::from_utf8(text).ok()?;
        let message: Message = serde_json::from_str(text).ok()?;
        if message.jsonrpc != "2.0" || message.method != "tools/call" {
            return None;
        }
        let params = message.params;
        Some(Self {
            id: message.id,
            name: params.name,
            meta: params.meta.into(),
            arguments: params.arguments.map(|it| Arguments::of_message(text, it)),
        })
    }

    /// The request as rmcp would have parsed it.
    pub(crate) fn into_request(self) -> JsonRpcRequest<ClientRequest> {
        let mut params = CallToolRequestParams::new(self.name);
        if let Some(mut arguments) = self.arguments {
            params.arguments = arguments.json_mut().as_object_mut().map(std::mem::take);
        }
        let mut request = CallToolRequest::new(params);
        if !self.meta.is_empty() {
            request.extensions.insert(self.meta);
        }
        JsonRpcRequest::new(self.id, ClientRequest::CallToolRequest(request))
    }
}

#[cfg(test)]
mod tests;
