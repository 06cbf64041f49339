//! What serde did while it decoded a probe.
//!
//! serde makes each error through the deserializer's own error type, and an untagged enum then throws the error away.
//! So the constructors here write to a list that outlives the errors. They get no argument of ours, which is why that
//! list is the thread's.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::fmt;

use serde::de::{Expected, Unexpected};

/// How many events are kept. The last ones are kept, since decoding stops at the error that matters.
const MOST_KEPT: usize = 128;

thread_local! {
    static EVENTS: RefCell<VecDeque<Event>> = const { RefCell::new(VecDeque::new()) };
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Event {
    /// A field was given twice, under any of its names.
    DuplicateField(&'static str),
    MissingField(&'static str),
    UnknownField(String),
    /// Every name that the enum answers to, aliases included.
    UnknownVariant(&'static [&'static str]),
    /// A variant was asked for by too high an index, and the enum has this many.
    VariantCount(usize),
    WrongLength {
        length: usize,
        expected: String,
    },
    /// Something tried to read [`Poison`](super::ProbeValue::Poison).
    PoisonRead {
        expected: String,
    },
    /// The [`Marker`](super::ProbeValue::Marker) was read in place by its type, and not copied for later.
    MarkerReadInPlace,
    /// The marker was read by a plain struct or enum, whose fields or variants answer to these names.
    Names(&'static [&'static str]),
    OtherError,
}

pub(super) fn record(event: Event) {
    EVENTS.with_borrow_mut(|events| {
        if events.len() == MOST_KEPT {
            events.pop_front();
        }
        events.push_back(event);
    });
}

/// The events since this was last called.
pub(crate) fn take_events() -> Vec<Event> {
    EVENTS.take().into()
}

#[derive(Debug)]
pub struct ProbeError;

impl ProbeError {
    fn of(event: Event) -> Self {
        record(event);
        Self
    }
}

impl fmt::Display for ProbeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the value was refused")
    }
}

impl std::error::Error for ProbeError {}

impl serde::de::Error for ProbeError {
    fn custom<T: fmt::Display>(message: T) -> Self {
        // A struct with a flattened field words this error itself.
        let message = message.to_string();
        let quoted_key = message.strip_prefix("unknown field `");
        Self::of(match quoted_key.and_then(|rest| rest.strip_suffix('`')) {
            Some(key) => Event::UnknownField(key.to_owned()),
            None => Event::OtherError,
        })
    }

    fn invalid_type(found: Unexpected, expected: &dyn Expected) -> Self {
        Self::of(match found {
            Unexpected::Bytes(_) => Event::PoisonRead {
                expected: expected.to_string(),
            },
            _ => Event::OtherError,
        })
    }

    fn invalid_value(found: Unexpected, expected: &dyn Expected) -> Self {
        if let Unexpected::Unsigned(_) = found
            && let Some(count) = expected.to_string().strip_prefix("variant index 0 <= i < ")
            && let Ok(count) = count.parse()
        {
            return Self::of(Event::VariantCount(count));
        }
        Self::invalid_type(found, expected)
    }

    fn invalid_length(length: usize, expected: &dyn Expected) -> Self {
        Self::of(Event::WrongLength {
            length,
            expected: expected.to_string(),
        })
    }

    fn unknown_variant(_: &str, names: &'static [&'static str]) -> Self {
        Self::of(Event::UnknownVariant(names))
    }

    fn unknown_field(key: &str, _: &'static [&'static str]) -> Self {
        Self::of(Event::UnknownField(key.to_owned()))
    }

    fn missing_field(name: &'static str) -> Self {
        Self::of(Event::MissingField(name))
    }

    fn duplicate_field(name: &'static str) -> Self {
        Self::of(Event::DuplicateField(name))
    }
}
