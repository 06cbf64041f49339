//! JSON that a client has put in a string.

use serde_json::Value;

use super::repeated::repeated_key;
use super::rounded::BareNumbers;

/// Why a string is not taken for the JSON inside it.
pub(super) enum Unreadable {
    NotJson(serde_json::Error),
    RepeatedKey,
    /// The client may have parsed the list or the object before it wrote it as text.
    RoundedNumber,
}

pub(super) fn parse(text: &str) -> Result<Value, Unreadable> {
    let value: Value = serde_json::from_str(text).map_err(Unreadable::NotJson)?;
    if value.is_array() || value.is_object() {
        if repeated_key(text.as_bytes()).is_some() {
            return Err(Unreadable::RepeatedKey);
        }
        if !BareNumbers::of(&value).is_empty() {
            return Err(Unreadable::RoundedNumber);
        }
    }
    Ok(value)
}
