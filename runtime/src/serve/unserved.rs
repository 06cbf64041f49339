//! A transport's own `-32603`, for a request that it cannot complete.

use rmcp::ErrorData;

use crate::rmcp3::error_data;
use crate::toolset::not_served;

/// Logs an incident, and gives the answer that has its id.
pub(super) fn unserved(code: &str, message: &str) -> ErrorData {
    error_data(not_served(code, message))
}
