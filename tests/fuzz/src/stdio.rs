use std::io::Cursor;
use std::pin::pin;
use std::task::{Context, Poll, Waker};

use rmcp::model::{ClientJsonRpcMessage, ClientRequest, GetExtensions, JsonRpcMessage};
use serde_json::json;
use tokio::io::{AsyncRead, AsyncReadExt};
use toolfix::fuzz::{BadLine, Id, Kind, Sent, arguments_as_json, read_lines};

use crate::intake::{CALL, id_of, kind_of, limits, message, unambiguous};

const PING: &[u8] = br#"{"jsonrpc":"2.0","id":"last","method":"ping"}"#;

/// Each line is read as rmcp would read it, a request with an id is answered, and no line spoils
/// the next.
pub fn stdio_line(input: &[u8]) {
    let stdin = [&message(input), &b"\n"[..], PING].concat();
    let limits = limits();
    let reading = pin!(read_lines(in_pieces(&stdin), &limits));
    let Poll::Ready(outcomes) = reading.poll(&mut Context::from_waker(Waker::noop())) else {
        panic!("reading from memory never waits");
    };
    let lines: Vec<&[u8]> = stdin.split(|byte| *byte == b'\n').collect();
    assert_eq!(outcomes.len(), lines.len());
    for (line, outcome) in lines.into_iter().zip(outcomes) {
        check(line, outcome);
    }
}

/// Each read gives a few bytes, so that every line comes in pieces.
fn in_pieces(bytes: &[u8]) -> Box<dyn AsyncRead + Send + Unpin> {
    let mut reader: Box<dyn AsyncRead + Send + Unpin> = Box::new(tokio::io::empty());
    for piece in bytes.chunks(7) {
        reader = Box::new(reader.chain(Cursor::new(piece.to_vec())));
    }
    reader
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
        && matches!(
            kind_of(&value),
            Kind::Call | Kind::Subscription | Kind::OtherMethod
        )
    {
        match &outcome {
            Ok(JsonRpcMessage::Request(request)) => assert_eq!(request.id, id),
            Err(BadLine::Request(refused, _)) => assert_eq!(*refused, Some(id)),
            _ => panic!("no answer to {value}"),
        }
    }
    if let Ok(JsonRpcMessage::Request(call)) = &outcome
        && let Some(Sent::Unparsed(_)) = call.request.extensions().get()
    {
        return;
    }
    // rmcp does not read these, and the intake may refuse them.
    if value.pointer("/params/notifications/taskIds").is_some() {
        return;
    }
    // The intake makes `{}` of that.
    if value.pointer("/params/arguments") == Some(&json!(null)) {
        return;
    }
    if let Ok(theirs) = serde_json::from_slice::<ClientJsonRpcMessage>(line) {
        let mut ours = outcome.expect("rmcp takes this line");
        if let JsonRpcMessage::Request(request) = &mut ours
            && let ClientRequest::CallToolRequest(call) = &mut request.request
            && let Some(Sent::Parsed(beside)) = call.extensions.remove()
        {
            call.params.arguments = arguments_as_json(&beside).as_object().cloned();
        }
        assert_eq!(json!(ours), json!(theirs));
    }
}
