//! What serde did while it decoded a probe.
//!
//! serde makes each error through the deserializer's own error type, and an untagged enum then throws the error away.
//! So the constructors here write to a list that outlives the errors. They get no argument of ours, which is why that
//! list is the thread's.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::fmt;

use serde::de::{Expected, Unexpected};

/// How many events are kept. The last ones are kept, since decoding stops at the error that matters.
const MOST_KEPT: usize = 128;

thread_local! {
    static EVENTS: RefCell<VecDeque<Event>> = const { RefCell::new(VecDeque::new()) };
    static TALLY: Cell<Tally> = Cell::default();
}

/// How many errors were made, those that are no longer kept as events included.
#[derive(Clone, Copy, Default)]
pub(crate) struct Tally {
    pub(crate) errors: usize,
    /// Those for a field that was given twice.
    pub(crate) duplicates: usize,
    /// Those that the shape of a value may not explain, as when a date refuses a string.
    pub(crate) refusals: usize,
    /// Those for a map that was given to a list or a tuple.
    pub(crate) maps_for_lists: usize,
}

fn count(add: impl FnOnce(&mut Tally)) {
    let mut tally = TALLY.get();
    add(&mut tally);
    TALLY.set(tally);
}

/// The errors since this was last called.
pub(super) fn take_tally() -> Tally {
    TALLY.take()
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
        count(|tally| tally.errors += 1);
        record(event);
        Self
    }

    fn of_unexpected(found: Unexpected, expected: &dyn Expected) -> Self {
        Self::of(match found {
            Unexpected::Bytes(_) => Event::PoisonRead {
                expected: expected.to_string(),
            },
            _ => Event::OtherError,
        })
    }
}

/// Whether these are serde's words for a list, a tuple or an array.
fn is_list(expected: &dyn Expected) -> bool {
    let words = expected.to_string();
    ["a sequence", "a tuple", "tuple ", "an array"]
        .iter()
        .any(|start| words.starts_with(start))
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
        if let Some(key) = quoted_key.and_then(|rest| rest.strip_suffix('`')) {
            return Self::of(Event::UnknownField(key.to_owned()));
        }
        // An untagged enum says this after each of its variants has made an error of its own.
        if !message.starts_with("data did not match any variant") {
            count(|tally| tally.refusals += 1);
        }
        Self::of(Event::OtherError)
    }

    fn invalid_type(found: Unexpected, expected: &dyn Expected) -> Self {
        // Once serde has copied a map, it no longer reads a key as a number, though the schema allows one.
        if matches!(found, Unexpected::Str(text) if text.parse::<i128>().is_ok()) {
            count(|tally| tally.refusals += 1);
        }
        if found == Unexpected::Map && is_list(expected) {
            count(|tally| tally.maps_for_lists += 1);
        }
        Self::of_unexpected(found, expected)
    }

    fn invalid_value(found: Unexpected, expected: &dyn Expected) -> Self {
        if let Unexpected::Unsigned(_) = found
            && let Some(count) = expected.to_string().strip_prefix("variant index 0 <= i < ")
            && let Ok(count) = count.parse()
        {
            return Self::of(Event::VariantCount(count));
        }
        count(|tally| tally.refusals += 1);
        Self::of_unexpected(found, expected)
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
        count(|tally| tally.duplicates += 1);
        Self::of(Event::DuplicateField(name))
    }
}
