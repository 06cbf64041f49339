//! The private parsers, for the targets in `tests/fuzz`. This is no part of the API.

use std::borrow::Cow;

use rmcp::model::ClientJsonRpcMessage;
use serde_json::Value;
use tokio::io::AsyncRead;

use crate::Limits;
pub use crate::arguments::Arguments;
use crate::grammar::tokenise;
use crate::redact::{Redaction, Redactor};
use crate::schema::format::Format;
use crate::schema::pattern::javascript;
pub use crate::serve::intake::{Id, Kind};
use crate::serve::intake::{Incoming, Measured, Sizes};
pub use crate::serve::stdio::line::BadLine;
use crate::serve::stdio::line::{Line, LineReader};
pub use crate::toolset::{Sent, Unparsed};

/// A longer message is scanned piece by piece.
pub const SMALL_MESSAGE_BYTES: usize = crate::limits::SMALL_MESSAGE_BYTES;

/// What the intake makes of a message.
#[derive(Debug)]
pub struct Taken {
    pub id: Id,
    pub kind: Kind,
    pub text: Vec<u8>,
    pub unparsed: Option<Unparsed>,
}

/// `None` if the message is over a limit.
pub fn take_in<'a>(pieces: impl Iterator<Item = &'a [u8]>, limits: &Limits) -> Option<Taken> {
    let mut incoming = Incoming::new(Sizes::of(limits));
    for piece in pieces {
        incoming.push(piece);
    }
    let Measured { heading, content } = incoming.take();
    let content = content.ok()?;
    Some(Taken {
        id: heading.id,
        kind: heading.kind,
        text: content.text,
        unparsed: content.unparsed,
    })
}

pub async fn read_lines(
    stdin: Box<dyn AsyncRead + Send + Unpin>,
    limits: &Limits,
) -> Vec<Result<ClientJsonRpcMessage, BadLine>> {
    let mut reader = LineReader::new(stdin, Sizes::of(limits));
    let mut lines = Vec::new();
    while !reader.has_ended() {
        reader.read().await;
        let messages = match reader.take() {
            Line::One(message) => vec![message],
            Line::Batch(messages) => messages,
        };
        for parsed in messages {
            lines.push(parsed.map(|(message, _)| message.for_rmcp()));
        }
    }
    lines
}

pub fn arguments_as_json(arguments: &Arguments) -> &Value {
    arguments.value()
}

/// The source of each of a pattern's tokens.
pub fn pattern_tokens(pattern: &str) -> Option<Vec<&str>> {
    let tokens = tokenise(pattern).ok()?;
    Some(tokens.iter().map(|token| token.source).collect())
}

pub fn in_regex_syntax(pattern: &str) -> Option<String> {
    let mut translated = String::new();
    for token in tokenise(pattern).ok()? {
        translated += &token.in_regex_syntax().ok()?;
    }
    Some(translated)
}

pub fn respell_for_javascript(pattern: &str) -> Cow<'_, str> {
    javascript::respell(pattern)
}

pub fn javascript_refuses(pattern: &str) -> bool {
    javascript::refuses(pattern)
}

/// `format` is as a schema names it.
pub fn has_format(text: &str, format: &str) -> bool {
    let format = Format::named(format).expect("the format is one that is checked");
    format.matches(text)
}

/// No schema names this format.
pub fn is_iso_duration(text: &str) -> bool {
    Format::IsoDuration.matches(text)
}

pub fn lines_without_leaks(text: &str) -> Vec<String> {
    let lines = Redactor::empty().lines(text, Redaction::SecretsAndLeaks, usize::MAX);
    lines.into_iter().map(|line| line.into_text()).collect()
}

pub fn without_secret(text: &str, secret: &Value) -> String {
    let secret = secret.into();
    let redactor = Redactor::new(&secret, [&secret].into_iter());
    redactor.inline(text, Redaction::SecretsOnly, usize::MAX)
}
