//! Giving a call its arguments again, for a handler that is not ours.

use std::sync::Arc;

use rmcp::model::CallToolRequestParams;
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer};

use crate::arguments::repeated_key;
use crate::rmcp3::take_extension;
use crate::serve::unserved::unserved;
use crate::toolset::{Sent, Unparsed};

/// It gives back what a tree cannot show: that they are over a limit, or their text if a key came
/// twice.
pub(in crate::serve) async fn put_arguments_back(
    call: &mut CallToolRequestParams,
    context: &mut RequestContext<RoleServer>,
) -> Result<Option<Unparsed>, ErrorData> {
    let json = match take_extension(context) {
        None => return Ok(None),
        Some(Sent::Parsed(arguments)) => {
            call.arguments = arguments
                .json()
                .to_value()
                .as_object_mut()
                .map(std::mem::take);
            return Ok(None);
        }
        Some(Sent::Unparsed(Unparsed::Text(json))) => json,
        Some(Sent::Unparsed(over_a_limit)) => return Ok(Some(over_a_limit)),
    };
    let text = Arc::clone(&json);
    let parse = move || (serde_json::from_slice(&text), repeated_key(&text));
    let (parsed, repeated) = tokio::task::spawn_blocking(parse)
        .await
        .map_err(|_| unserved("shutting_down", "The server is shutting down"))?;
    call.arguments = parsed.map_err(|error| {
        let message = format!("The arguments of the call cannot be parsed: {error}");
        ErrorData::invalid_params(message, None)
    })?;
    Ok(repeated.map(|_| Unparsed::Text(json)))
}
