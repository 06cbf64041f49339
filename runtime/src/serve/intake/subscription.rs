//! A subscription to the status of tasks. rmcp does not read `taskIds`, so we look for it.

use rmcp::ErrorData;
use rmcp::model::RequestMetaObject;
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::ProtocolError;
use crate::rmcp3::error_data;

#[derive(Deserialize)]
struct Listen {
    params: Params,
}

#[derive(Deserialize)]
struct Params {
    #[serde(rename = "_meta")]
    meta: RequestMetaObject,
    notifications: Filter,
}

#[derive(Deserialize)]
struct Filter {
    #[serde(rename = "taskIds")]
    task_ids: Vec<IgnoredAny>,
}

/// Refuses a client that asks for news of tasks, and has not declared their extension. Any other
/// mistake is for rmcp to find.
pub(super) fn check(message: &[u8]) -> Result<(), ErrorData> {
    let Ok(Listen { params }) = serde_json::from_slice(message) else {
        return Ok(());
    };
    let capabilities = params.meta.client_capabilities();
    let lacks_tasks = capabilities.is_some_and(|it| !it.supports_tasks());
    if lacks_tasks && !params.notifications.task_ids.is_empty() {
        return Err(error_data(ProtocolError::needs_tasks()));
    }
    Ok(())
}
