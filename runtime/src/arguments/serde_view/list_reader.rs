//! Telling whether the variant that serde takes reads a list as the fields of a struct.
//!
//! The enum's value is decoded as it was sent, and then with the list changed in two ways. Each catches what the other
//! misses.
//!
//! - **One item longer.** The variants that failed before fail again, so the next error is that of the variant in use. A
//!   list objects to the new item, and a struct to the length. But so does a tuple.
//! - **As a map.** A derived struct also reads its fields by their numbers, so it takes `{0: "a"}` for `["a"]`. A list
//!   or a tuple does not. But an earlier variant, which refused the list, may take the map.

use serde_json::Value;

use crate::arguments::Slot;
use crate::arguments::probe::{Event, Fuel, OutOfFuel, ProbeValue, Reaction, Route, Siblings};

/// About how many values are decoded, in each of the two ways, for the suspects in one value of an enum. Each suspect
/// costs all of that value, so in a large one only the first few are tried.
const VALUES_PER_ENUM: usize = 1 << 16;

/// A list that some variant might read as a struct.
pub(super) struct Suspect<'v> {
    pub(super) list: &'v Value,
    /// The key that the first item stands for, if what might read the list is an internally tagged enum.
    pub(super) tag: Option<&'v str>,
    /// Some variant has a tuple of this length there.
    pub(super) fits_a_tuple: bool,
    /// Some variant has a type, there or further out, that takes a map as well as a list, such as `Value`.
    pub(super) fits_any_type: bool,
    /// The name of the nearest enum round the list.
    pub(super) within: &'v str,
}

/// The name of the enum in which a struct reads one of these lists. `route` leads to `enum_value`, which holds them.
///
/// With [`Siblings::Scalars`], a name means only that whole probes must decide.
pub(super) fn misread_in<'v>(
    suspects: &[Suspect<'v>],
    enum_value: &Value,
    slot: &Slot,
    route: &Route,
    siblings: Siblings,
    fuel: &mut Fuel,
) -> Result<Option<&'v str>, OutOfFuel> {
    let whole = ProbeValue::from(enum_value);
    let most_suspects = VALUES_PER_ENUM.div_ceil(whole.count());
    let as_sent = slot.probe(&route.around(whole), fuel)?;
    if as_sent.decoded.is_none() {
        // A small probe may be refused for a sample in it.
        return Ok(match siblings {
            Siblings::Scalars => suspects.first().map(|suspect| suspect.within),
            Siblings::AsSent => None,
        });
    }
    let text_as_sent = sorted_debug_text(slot, &as_sent);
    for suspect in suspects.iter().take(most_suspects) {
        let mut probe_with = |stand_in: ProbeValue| {
            let value = replaced(enum_value, suspect.list, &stand_in);
            slot.probe(&route.around(value), fuel)
        };
        let longer = probe_with(suspect.longer())?;
        let objection = first_new_error(&as_sent, &longer);
        if objection.is_some_and(|error| suspect.is_from_a_struct(error)) {
            return Ok(Some(suspect.within));
        }

        let as_map = probe_with(suspect.as_map())?;
        let makes_no_difference = as_map.decoded.is_some()
            && as_map.tally.errors == as_sent.tally.errors
            && sorted_debug_text(slot, &as_map) == text_as_sent;
        // The count of errors can stay the same by chance: a list of untagged items makes some even as it succeeds, and
        // `Value` takes the map with none. If either met the map, it takes the `Debug` text to be sure, and the
        // variant in use must not have read the added item.
        let only_structs_met_it =
            as_map.tally.maps_for_lists == as_sent.tally.maps_for_lists && !suspect.fits_any_type;
        let read_the_new_item = matches!(objection, Some(Event::PoisonRead { .. }));
        let has_evidence = only_structs_met_it || (text_as_sent.is_some() && !read_the_new_item);
        if makes_no_difference && has_evidence {
            return Ok(Some(suspect.within));
        }
    }
    Ok(None)
}

impl Suspect<'_> {
    fn items(&self) -> impl Iterator<Item = ProbeValue> {
        self.list.as_array().into_iter().flatten().map(Into::into)
    }

    fn longer(&self) -> ProbeValue {
        ProbeValue::List(self.items().chain([ProbeValue::Poison]).collect())
    }

    fn as_map(&self) -> ProbeValue {
        let numbers = (0_usize..).map(|number| ProbeValue::Number(number.into()));
        let keys = self.tag.into_iter().map(ProbeValue::from).chain(numbers);
        ProbeValue::Map(keys.zip(self.items()).collect())
    }

    /// Whether this is serde's error for a struct that took all of the list but the added item.
    fn is_from_a_struct(&self, error: &Event) -> bool {
        let Event::WrongLength { length, expected } = error else {
            return false;
        };
        let took_the_rest = expected.starts_with(&format!("{} element", length.saturating_sub(1)));
        took_the_rest && !self.fits_a_tuple
    }
}

/// The error that `longer` made after all those of `as_sent`. `None` if it did not make those again.
fn first_new_error<'r>(as_sent: &Reaction, longer: &'r Reaction) -> Option<&'r Event> {
    let has_lost_events = longer.tally.errors > longer.events.len();
    if has_lost_events {
        return None;
    }
    for (before, after) in as_sent.events.iter().zip(&longer.events) {
        let is_same = match (before, after) {
            // A struct that found the list too long gives its new length.
            (
                Event::WrongLength { expected: old, .. },
                Event::WrongLength { expected: new, .. },
            ) => old == new,
            _ => before == after,
        };
        if !is_same {
            return None;
        }
    }
    longer.events.get(as_sent.tally.errors)
}

/// The bytes are sorted, since a `HashMap` has no fixed order.
fn sorted_debug_text(slot: &Slot, reaction: &Reaction) -> Option<Vec<u8>> {
    let mut bytes = slot.debug_text_of(reaction)?.into_bytes();
    bytes.sort_unstable();
    Some(bytes)
}

/// A copy of `value` that has `stand_in` where it had `part`.
fn replaced(value: &Value, part: &Value, stand_in: &ProbeValue) -> ProbeValue {
    if std::ptr::eq(value, part) {
        return stand_in.clone();
    }
    let copy = |inner| replaced(inner, part, stand_in);
    match value {
        Value::Array(items) => ProbeValue::List(items.iter().map(copy).collect()),
        Value::Object(fields) => {
            let mut entries = Vec::new();
            for (key, field) in fields {
                entries.push((key.as_str().into(), copy(field)));
            }
            ProbeValue::Map(entries)
        }
        scalar => scalar.into(),
    }
}
