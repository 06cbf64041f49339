//! JSON that a client has put in a string.

use serde_json::Value;

use super::repeated::repeated_key;

/// Why a string is not taken for the JSON inside it.
pub(super) enum Unreadable {
    NotJson(serde_json::Error),
    RepeatedKey,
}

pub(super) fn parse(text: &str) -> Result<Value, Unreadable> {
    let value: Value = serde_json::from_str(text).map_err(Unreadable::NotJson)?;
    if repeated_key(text.as_bytes()).is_some() {
        return Err(Unreadable::RepeatedKey);
    }
    Ok(value)
}
