//! Measuring a message from its bytes, before anything parses it. Both transports do so.
//!
//! A tree of JSON can take a hundred times the memory of its text, and rmcp builds several. So rmcp
//! never gets large arguments. Of `{"method":"tools/call","params":{"name":"a","arguments":{…5
//! MiB…}},"id":1}` it gets `{"method":"tools/call","params":{"name":"a","arguments":{}},"id":1}`,
//! and the arguments travel beside the message as an [`Unparsed`]. Dispatch refuses or parses them,
//! once the call has passed the checks of access and rate.
//!
//! The usual small call needs no measuring, and is read as a [`PlainCall`].

mod batch;
mod plain_call;
mod put_back;
mod scan;
mod subscription;

use std::mem;

use rmcp::ErrorData;

pub(super) use self::batch::{has_batches, messages_in};
pub(crate) use self::plain_call::PlainCall;
pub(super) use self::put_back::put_arguments_back;
pub(super) use self::scan::Heading;
pub use self::scan::{Id, Kind};
use self::scan::{Scanner, Span};
use crate::Limits;
use crate::arguments::{has_half_a_pair, repeated_key};
use crate::limits::SMALL_MESSAGE_BYTES;
use crate::meter::memory_of_text;
use crate::text::words;
use crate::toolset::Unparsed;

/// A running call holds its arguments twice: as they were sent, and as its function has them.
const COPIES_IN_WORK: usize = 2;

/// serde_json parses 127 levels, of which the message and its `params` take two.
const DEEPEST_IN_PLACE: usize = 125;

/// A message that is arriving.
pub(crate) struct Incoming {
    sizes: Sizes,
    /// What has arrived, or nothing once that is too long.
    bytes: Vec<u8>,
    length: usize,
    scanner: Scanner,
}

/// The limits that a message is measured against.
#[derive(Clone, Copy)]
pub(crate) struct Sizes {
    message_bytes: usize,
    envelope_bytes: usize,
    argument_bytes: usize,
    argument_depth: usize,
}

/// A message that has arrived.
pub(crate) struct Measured {
    pub(crate) heading: Heading,
    /// The error says which limit the message is over, or what its client lacks.
    pub(crate) content: Result<Content, ErrorData>,
}

/// A message that is safe to parse.
pub(crate) struct Content {
    pub(crate) text: Vec<u8>,
    /// Large arguments, which were taken out of `text`.
    pub(crate) unparsed: Option<Unparsed>,
    pub(super) weight: Weight,
}

/// An estimate of the memory that a request takes.
#[derive(Clone, Copy)]
pub(crate) struct Weight {
    /// While its large arguments are still text.
    pub(super) waiting: usize,
    pub(super) in_work: usize,
}

impl Weight {
    /// The weight of a text that is parsed whole.
    pub(super) fn of_text(text: &[u8]) -> Self {
        let tree = memory_of_text(text);
        Self {
            waiting: tree,
            in_work: tree.saturating_mul(COPIES_IN_WORK),
        }
    }
}

impl Incoming {
    pub(crate) fn new(sizes: Sizes) -> Self {
        Self {
            sizes,
            bytes: Vec::new(),
            length: 0,
            scanner: Scanner::default(),
        }
    }

    /// A large message is scanned piece by piece, so that no one step takes long. A small one may
    /// need no scan.
    pub(crate) fn push(&mut self, piece: &[u8]) {
        self.length = self.length.saturating_add(piece.len());
        if self.length > SMALL_MESSAGE_BYTES {
            self.scan_what_is_held();
            self.scanner.feed(piece);
        }
        if self.is_too_long() {
            self.bytes = Vec::new();
        } else {
            self.bytes.extend_from_slice(piece);
        }
    }

    /// How many bytes have arrived.
    #[cfg(feature = "http")]
    pub(super) fn length(&self) -> usize {
        self.length
    }

    pub(super) fn is_too_long(&self) -> bool {
        self.length > self.sizes.message_bytes
    }

    /// The message, if it is a plain call.
    pub(super) fn plain_call(&self) -> Option<(PlainCall, Weight)> {
        if self.length > SMALL_MESSAGE_BYTES {
            return None;
        }
        Some((PlainCall::parse(&self.bytes)?, Weight::of_text(&self.bytes)))
    }

    /// After a plain call, lets the next message begin.
    #[cfg(feature = "stdio")]
    pub(super) fn clear(&mut self) {
        self.bytes.clear();
        self.length = 0;
    }

    /// The text of a plain call, which has no need to be measured.
    #[cfg(feature = "http")]
    pub(super) fn into_text(self) -> Vec<u8> {
        self.bytes
    }

    /// Takes the message, so that the next can begin.
    pub(crate) fn take(&mut self) -> Measured {
        self.scan_what_is_held();
        let whole = mem::replace(self, Self::new(self.sizes));
        let is_too_long = whole.is_too_long();
        let (heading, arguments) = whole.scanner.finish();
        let arguments = arguments.filter(|_| heading.kind == Kind::Call);
        let mut content = if is_too_long {
            Err(over_the_limit("The message", self.sizes.message_bytes))
        } else if heading.kind == Kind::List && whole.length > self.sizes.envelope_bytes {
            Err(over_the_limit("The batch", self.sizes.envelope_bytes))
        } else {
            self.sizes.content(whole.bytes, arguments)
        };
        if heading.kind == Kind::Subscription {
            content = content.and_then(|it| subscription::check(&it.text).map(|()| it));
        }
        Measured { heading, content }
    }

    fn scan_what_is_held(&mut self) {
        if let Some(unscanned) = self.bytes.get(self.scanner.position()..) {
            self.scanner.feed(unscanned);
        }
    }
}

impl Sizes {
    pub(crate) fn of(limits: &Limits) -> Self {
        // Room for escapes and the envelope, so that arguments over their limit get our failure.
        let by_default = limits.argument_bytes.saturating_mul(4).max(16 << 20);
        Self {
            message_bytes: limits.serving.message_bytes.unwrap_or(by_default),
            envelope_bytes: limits.serving.envelope_bytes,
            argument_bytes: limits.argument_bytes,
            argument_depth: limits.argument_depth,
        }
    }

    fn content(&self, mut text: Vec<u8>, span: Option<Span>) -> Result<Content, ErrorData> {
        let mut arguments = None;
        let mut envelope_bytes = text.len();
        if let Some(span) = &span {
            envelope_bytes -= span.range.len();
            let json = &text[span.range.clone()];
            arguments = self.hold_back(span, json);
            // Some clients send `null` for no arguments, which rmcp would refuse.
            if arguments.is_some() || json.trim_ascii() == b"null" {
                text = [&text[..span.range.start], b"{}", &text[span.range.end..]].concat();
            }
        }
        if envelope_bytes > self.envelope_bytes {
            let what = "The message, apart from a call's arguments,";
            return Err(over_the_limit(what, self.envelope_bytes));
        }
        let mut weight = Weight::of_text(&text);
        if let (Some(Unparsed::Text(json)), Some(span)) = (&arguments, &span) {
            weight.waiting = weight.waiting.saturating_add(json.len());
            let in_work = span.size.memory().saturating_mul(COPIES_IN_WORK);
            weight.in_work = weight.in_work.saturating_add(in_work.max(json.len()));
        }
        Ok(Content {
            text,
            unparsed: arguments,
            weight,
        })
    }

    /// What stands for these arguments, if rmcp must not parse them.
    fn hold_back(&self, span: &Span, json: &[u8]) -> Option<Unparsed> {
        if span.size.depth > self.argument_depth {
            Some(Unparsed::TooDeep)
        } else if span.size.least_bytes > self.argument_bytes {
            Some(Unparsed::TooLarge)
        } else if json.len() > SMALL_MESSAGE_BYTES || span.size.depth > DEEPEST_IN_PLACE {
            Some(Unparsed::Text(json.into()))
        } else if repeated_key(json).is_some() || has_half_a_pair(json) {
            // rmcp would keep the later value, or refuse the message, and dispatch could not tell.
            Some(Unparsed::Text(json.into()))
        } else {
            None
        }
    }
}

fn over_the_limit(what: &str, bytes: usize) -> ErrorData {
    let message = format!("{what} is over the limit of {}", words::size(bytes));
    ErrorData::invalid_request(message, None)
}
