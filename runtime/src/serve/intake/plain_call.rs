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
use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer};

use crate::json::{Json, Parsed};
use crate::toolset::Sent;

pub(crate) struct PlainCall {
    pub(in crate::serve) id: RequestId,
    pub(in crate::serve) name: String,
    pub(in crate::serve) meta: RequestMetaObject,
    /// `None` if the member is absent.
    pub(in crate::serve) arguments: Option<Json>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Message<'a> {
    jsonrpc: &'a str,
    id: RequestId,
    method: &'a str,
    #[serde(deserialize_with = "object")]
    params: Params,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Params {
    name: String,
    #[serde(default, deserialize_with = "present")]
    arguments: Option<Parsed>,
    #[serde(default, rename = "_meta")]
    meta: JsonObject,
}

/// `Option` would take a `null` for an absent member.
fn present<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Parsed>, D::Error> {
    Parsed::deserialize(deserializer).map(Some)
}

/// Takes only a JSON object. The derived `Deserialize` would also take a list of the fields in
/// order.
fn object<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Params, D::Error> {
    struct Object;

    impl<'de> Visitor<'de> for Object {
        type Value = Params;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("an object")
        }

        fn visit_map<A: MapAccess<'de>>(self, fields: A) -> Result<Params, A::Error> {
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
        if let Some(sent) = &params.arguments
            && (sent.has_repeated_key || !sent.json.is_object())
        {
            return None;
        }
        Some(Self {
            id: message.id,
            name: params.name,
            meta: params.meta.into(),
            arguments: params.arguments.map(|sent| sent.json),
        })
    }

    /// The request as rmcp would have parsed it, but with its arguments among its extensions.
    pub(crate) fn into_request(self) -> JsonRpcRequest<ClientRequest> {
        let mut request = CallToolRequest::new(CallToolRequestParams::new(self.name));
        if let Some(arguments) = self.arguments {
            request.extensions.insert(Sent::Parsed(arguments.into()));
        }
        if !self.meta.is_empty() {
            request.extensions.insert(self.meta);
        }
        JsonRpcRequest::new(self.id, ClientRequest::CallToolRequest(request))
    }
}

#[cfg(test)]
mod tests;
