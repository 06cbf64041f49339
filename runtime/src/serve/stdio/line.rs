//! From the bytes of stdin to messages, one on each line.

use rmcp::ErrorData;
use rmcp::model::{ClientJsonRpcMessage, GetExtensions, JsonRpcMessage, RequestId};
use tokio::io::{AsyncBufReadExt, BufReader};

use super::streams::{BUFFER_BYTES, Input};
use crate::rmcp3::Mount;
use crate::serve::intake::{
    Content, Heading, Id, Incoming, Kind, Measured, PlainCall, Sizes, Weight, messages_in,
};
use crate::toolset::Sent;

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

pub(crate) struct LineReader {
    input: BufReader<Input>,
    /// The line read so far. It is kept here because rmcp drops the future of `receive` whenever it
    /// has something else to do, and calls it again later.
    line: Incoming,
    has_ended: bool,
    /// Present if some tools are another handler's. rmcp parses the calls to those, so that they
    /// get their arguments as the features of serde_json have them.
    pub(super) own_tools: Option<Mount>,
    /// Set once the client has agreed on a revision that has them.
    pub(super) takes_batches: bool,
}

/// What a line holds.
#[expect(clippy::large_enum_variant, reason = "it is taken apart at once")]
pub(crate) enum Line {
    One(Parsed),
    Batch(Vec<Parsed>),
}

pub(crate) type Parsed = Result<(Message, Weight), BadLine>;

#[expect(clippy::large_enum_variant, reason = "it is taken apart at once")]
pub(crate) enum Message {
    Call(PlainCall),
    Other(ClientJsonRpcMessage),
}

impl Message {
    pub(crate) fn for_rmcp(self) -> ClientJsonRpcMessage {
        match self {
            Self::Call(call) => JsonRpcMessage::Request(call.into_request()),
            Self::Other(message) => message,
        }
    }
}

/// A line that holds no message.
#[derive(Debug)]
pub enum BadLine {
    /// The client is owed this error.
    Request(Option<RequestId>, Box<ErrorData>),
    /// It was meant to answer a request of ours, which now fails.
    Answer(RequestId, Box<ErrorData>),
    /// A blank line, a notification, or noise. A peer that echoes errors would answer a reply to it
    /// for ever.
    Ignored,
}

impl LineReader {
    pub(crate) fn new(input: Input, sizes: Sizes) -> Self {
        Self {
            input: BufReader::with_capacity(BUFFER_BYTES, input),
            line: Incoming::new(sizes),
            has_ended: false,
            own_tools: None,
            takes_batches: false,
        }
    }

    pub(crate) fn has_ended(&self) -> bool {
        self.has_ended
    }

    /// Reads to the end of the line. Dropping the future loses nothing.
    pub(crate) async fn read(&mut self) {
        loop {
            // A read that fails counts as the end of the input.
            let buffered = self.input.fill_buf().await.unwrap_or_default();
            self.has_ended = buffered.is_empty();
            let length = first_line_length(buffered);
            let is_whole = self.has_ended || buffered[..length].ends_with(b"\n");
            self.line.push(&buffered[..length]);
            self.input.consume(length);
            if is_whole {
                return;
            }
        }
    }

    /// Takes what the line that was read holds.
    pub(crate) fn take(&mut self) -> Line {
        if let Some((call, weight)) = self.line.plain_call()
            && self
                .own_tools
                .as_ref()
                .is_none_or(|own| own.holds(&call.name))
        {
            self.line.clear();
            return Line::One(Ok((Message::Call(call), weight)));
        }
        let measured = self.line.take();
        if measured.heading.kind != Kind::List || !self.takes_batches {
            return Line::One(parse(measured));
        }
        match measured.content.and_then(|it| self.parse_batch(&it.text)) {
            Ok(messages) => Line::Batch(messages),
            Err(error) => Line::One(Err(BadLine::Request(None, error.into()))),
        }
    }

    fn parse_batch(&mut self, batch: &[u8]) -> Result<Vec<Parsed>, ErrorData> {
        let mut messages = Vec::new();
        for text in messages_in(batch.strip_prefix(BYTE_ORDER_MARK).unwrap_or(batch))? {
            self.line.push(text);
            messages.push(parse(self.line.take()));
        }
        Ok(messages)
    }
}

/// The length up to and with the first line break, or else the whole length.
fn first_line_length(bytes: &[u8]) -> usize {
    memchr::memchr(b'\n', bytes).map_or(bytes.len(), |at| at + 1)
}

fn parse(Measured { heading, content }: Measured) -> Parsed {
    let Content {
        text,
        unparsed,
        weight,
    } = match content {
        Ok(content) => content,
        Err(refusal) => return Err(BadLine::unreadable(heading, refusal)),
    };
    let text = text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&text);
    let mut message: ClientJsonRpcMessage = match serde_json::from_slice(text) {
        Ok(message) => message,
        Err(error) if error.is_data() => return Err(BadLine::invalid(heading)),
        Err(error) => {
            let error = ErrorData::parse_error(format!("Parse error: {error}"), None);
            return Err(BadLine::unreadable(heading, error));
        }
    };
    if let (JsonRpcMessage::Request(call), Some(arguments)) = (&mut message, unparsed) {
        call.request
            .extensions_mut()
            .insert(Sent::Unparsed(arguments));
    }
    Ok((Message::Other(message), weight))
}

impl BadLine {
    /// The line is too long, or is not JSON.
    fn unreadable(heading: Heading, error: ErrorData) -> Self {
        match (heading.id, heading.kind) {
            (Id::Known(id), Kind::Answer) => Self::Answer(id, error.into()),
            (Id::Known(id), _) => Self::Request(Some(id), error.into()),
            (Id::Absent | Id::Unreadable, _) => Self::Ignored,
        }
    }

    /// The line is JSON, and is no message.
    fn invalid(heading: Heading) -> Self {
        let error = ErrorData::invalid_request("Invalid request", None);
        match (&heading.id, heading.kind) {
            (Id::Absent, Kind::Unknown | Kind::List) => Self::Request(None, error.into()),
            (Id::Unreadable, kind) if kind != Kind::Answer => Self::Request(None, error.into()),
            _ => Self::unreadable(heading, error),
        }
    }
}
