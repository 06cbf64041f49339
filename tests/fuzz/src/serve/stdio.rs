#[allow(dead_code, unused_imports)]
#[rustfmt::skip]
#[path = "../../../../runtime/src/serve/stdio/line.rs"]
mod line;

/// Stands in for the standard streams. The buffer is tiny, so that every line comes in pieces.
mod streams {
    pub(super) const BUFFER_BYTES: usize = 7;
    pub(super) type Input = std::io::Cursor<Vec<u8>>;
}

use std::pin::pin;
use std::task::{Context, Waker};

use rmcp::model::{ClientJsonRpcMessage, ClientRequest, GetExtensions, JsonRpcMessage};
use serde_json::json;

use self::line::{BadLine, LineReader};
use super::intake::{Id, Kind};
use super::{CALL, id_of, kind_of, message, sizes, unambiguous};
use crate::arguments::Arguments;
use crate::toolset::Unparsed;

const PING: &[u8] = br#"{"jsonrpc":"2.0","id":"last","method":"ping"}"#;

/// Each line is read as rmcp would read it, a request with an id is answered, and no line spoils the next.
pub fn stdio_line(input: &[u8]) {
    let stdin = [&message(input), &b"\n"[..], PING].concat();
    let mut reader = LineReader::new(streams::Input::new(stdin.clone()), sizes());
    for line in stdin.split(|byte| *byte == b'\n') {
        assert!(!reader.has_ended());
        let mut context = Context::from_waker(Waker::noop());
        assert!(pin!(reader.read()).poll(&mut context).is_ready());
        let outcome = reader.take().map(|(message, _)| message);
        check(line, outcome);
    }
    assert!(reader.has_ended());
}

/// Whether the line has a call's id and method, whatever follows them, short of another id.
fn begins_as_a_call(line: &[u8]) -> bool {
    let Some(rest) = line.strip_prefix(CALL.as_bytes()) else {
        return false;
    };
    let rest = String::from_utf8_lossy(rest);
    !rest.contains("id") && !rest.contains(r"\u")
}

fn check(line: &[u8], outcome: Result<ClientJsonRpcMessage, BadLine>) {
    if begins_as_a_call(line) {
        let is_answered = matches!(
            outcome,
            Ok(JsonRpcMessage::Request(_)) | Err(BadLine::Request(Some(_), _))
        );
        assert!(is_answered, "no answer to {}", line.escape_ascii());
    }
    let Some(value) = unambiguous(line) else {
        return;
    };
    if let Id::Known(id) = id_of(&value)
        && matches!(kind_of(&value), Kind::Call | Kind::OtherMethod)
    {
        match &outcome {
            Ok(JsonRpcMessage::Request(request)) => assert_eq!(request.id, id),
            Err(BadLine::Request(refused, _)) => assert_eq!(*refused, Some(id)),
            _ => panic!("no answer to {value}"),
        }
    }
    if let Ok(JsonRpcMessage::Request(call)) = &outcome
        && call.request.extensions().get::<Unparsed>().is_some()
    {
        return;
    }
    // The intake makes `{}` of that.
    if value.pointer("/params/arguments") == Some(&json!(null)) {
        return;
    }
    if let Ok(theirs) = serde_json::from_slice::<ClientJsonRpcMessage>(line) {
        let mut ours = outcome.ok().expect("rmcp takes this line");
        if let JsonRpcMessage::Request(request) = &mut ours
            && let ClientRequest::CallToolRequest(call) = &mut request.request
            && let Some(Arguments(beside)) = call.extensions.remove()
        {
            call.params.arguments = beside.as_object().cloned();
        }
        assert_eq!(json!(ours), json!(theirs));
    }
}
