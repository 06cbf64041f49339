//! A list of messages, sent as one. Each is then taken in as if it had come alone.

use rmcp::ErrorData;
use rmcp::model::ProtocolVersion;
use serde::de::IgnoredAny;

const MOST_MESSAGES: usize = 100;

/// Batches came with this revision, and went with the next.
pub(in crate::serve) fn has_batches(revision: &ProtocolVersion) -> bool {
    *revision == ProtocolVersion::V_2025_03_26
}

/// The text of each message. A tree of the whole would lose a key that is sent twice.
pub(in crate::serve) fn messages_in(batch: &[u8]) -> Result<Vec<&[u8]>, ErrorData> {
    let count = serde_json::from_slice::<Vec<IgnoredAny>>(batch)
        .map_err(|error| ErrorData::parse_error(format!("Parse error: {error}"), None))?
        .len();
    if !(1..=MOST_MESSAGES).contains(&count) {
        let message = format!("A batch must have from 1 to {MOST_MESSAGES} messages");
        return Err(ErrorData::invalid_request(message, None));
    }
    let mut messages = Vec::new();
    let mut rest = batch;
    for _ in 0..count {
        // The text is a sound list, so a bracket or a comma comes before each item.
        rest = rest.trim_ascii_start()[1..].trim_ascii_start();
        let mut items = serde_json::Deserializer::from_slice(rest).into_iter::<IgnoredAny>();
        items.next();
        let message;
        (message, rest) = rest.split_at(items.byte_offset());
        messages.push(message);
    }
    Ok(messages)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_message_keeps_its_own_text() {
        let items = [
            r#"{"a":"],","a":[1]}"#,
            "-1e999",
            "null",
            r#""\ud800""#,
            "[]",
            "7",
        ];
        for gap in [",", " \r\n, \t"] {
            let batch = format!(" [ {}]\n", items.join(gap));
            assert_eq!(
                messages_in(batch.as_bytes()),
                Ok(items.map(str::as_bytes).into())
            );
        }
    }
}
