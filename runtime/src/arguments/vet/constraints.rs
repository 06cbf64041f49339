//! The rules in a schema that serde does not enforce, such as a `range`.

use std::ops::RangeInclusive;

use super::form::Form;
use crate::schema::format::Format;
use crate::schema::{Checker, Number, NumberBound, Numeric, Types, Width};

/// A keyword of the reader's that a value may break, though it passed `sent` and serde took it.
pub(super) fn unchecked(checker: &Checker, sent: &Form, reader: &Form) -> Option<&'static str> {
    if reader.has_other_rules {
        return Some("allOf");
    }
    if let Some(members) = &sent.node.members
        && members.iter().all(|it| checker.passes(&[reader.id], it))
    {
        return None;
    }
    match reader.types {
        Types::STRING => of_text(sent, reader),
        Types::ARRAY => of_list(sent, reader),
        Types::OBJECT => of_object(sent, reader),
        Types::NULL | Types::BOOLEAN => None,
        _ => of_number(sent, reader),
    }
}

pub(super) fn width(form: &Form) -> Option<Width> {
    form.node.number.as_ref()?.width
}

/// Whether schemars gives this format to a type that parses itself, such as a date.
pub(super) fn is_parsed(format: Format) -> bool {
    !matches!(format, Format::Email | Format::Hostname)
}

fn of_number(sent: &Form, reader: &Form) -> Option<&'static str> {
    let rules = reader.node.number.as_deref()?;
    let unbounded = Numeric::default();
    let known = sent.node.number.as_deref().unwrap_or(&unbounded);

    // The bounds that hold already: the sender's, and those of the two Rust types.
    let (mut floors, mut ceilings) = (Vec::from_iter(known.min), Vec::from_iter(known.max));
    for width in [known.width, rules.width] {
        if let Some(Width::Integer { min, max }) = width {
            floors.push(NumberBound::inclusive(Number::Integer(min)));
            ceilings.push(NumberBound::inclusive(Number::Integer(max)));
        }
    }
    let is_stricter = |rule: NumberBound, held: &NumberBound| rule.exclusive && !held.exclusive;
    if let Some(min) = rules.min
        && !(floors.iter()).any(|floor| min.at.is_below(floor.at, is_stricter(min, floor)))
    {
        return Some("minimum");
    }
    if let Some(max) = rules.max
        && !(ceilings.iter()).any(|top| top.at.is_below(max.at, is_stricter(max, top)))
    {
        return Some("maximum");
    }
    if let Some(step) = rules.multiple_of
        && known.multiple_of.is_none_or(|it| !it.is_multiple_of(step))
    {
        return Some("multipleOf");
    }
    // serde reads a number that is too large for an `f32` as infinity.
    if matches!(rules.width, Some(Width::F32)) && known.width.is_none() {
        return Some("format");
    }
    None
}

fn of_text(sent: &Form, reader: &Form) -> Option<&'static str> {
    let rules = reader.node.text.as_deref()?;
    let known = sent.node.text.as_deref();
    let known_pattern = known.and_then(|known| known.pattern.as_ref());
    if let Some(pattern) = &rules.pattern
        && known_pattern.is_none_or(|known| known.source != pattern.source)
    {
        return Some("pattern");
    }
    if let Some(format) = rules.format
        && !is_parsed(format)
        && known.is_none_or(|known| known.format != rules.format)
    {
        return Some("format");
    }
    let known_length = known.map(|known| &known.length);
    broken_bound(known_length, &rules.length, ["minLength", "maxLength"])
}

fn of_list(sent: &Form, reader: &Form) -> Option<&'static str> {
    let rules = reader.list()?;
    let known = sent.list();
    if rules.unique && known.is_none_or(|known| !known.unique) {
        return Some("uniqueItems");
    }
    if rules.contains.is_some() {
        return Some("contains");
    }
    if reader.positions() > 0 {
        return None;
    }
    let known_length = known.map(|known| &known.length);
    broken_bound(known_length, &rules.length, ["minItems", "maxItems"])
}

fn of_object(sent: &Form, reader: &Form) -> Option<&'static str> {
    let rules = reader.node.object.as_deref()?;
    let known = sent.node.object.as_deref();
    if !rules.patterns.is_empty()
        && known.is_none_or(|known| !known.key_patterns().eq(rules.key_patterns()))
    {
        return Some("patternProperties");
    }
    if rules.names.is_some() && known.is_none_or(|known| known.names != rules.names) {
        return Some("propertyNames");
    }
    if !rules.dependent_required.is_empty() {
        return Some("dependentRequired");
    }
    if !rules.dependent_schemas.is_empty() {
        return Some("dependentSchemas");
    }
    let known_size = known.map(|known| &known.size);
    broken_bound(known_size, &rules.size, ["minProperties", "maxProperties"])
}

/// The keyword for the end of `allowed` that a count within `known` may lie beyond.
fn broken_bound(
    known: Option<&RangeInclusive<usize>>,
    allowed: &RangeInclusive<usize>,
    [min, max]: [&'static str; 2],
) -> Option<&'static str> {
    let known = known.unwrap_or(&(0..=usize::MAX));
    if known.start() < allowed.start() {
        Some(min)
    } else if known.end() > allowed.end() {
        Some(max)
    } else {
        None
    }
}
