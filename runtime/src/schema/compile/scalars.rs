//! Compiling the keywords that hold no schema. Unlike a `View`, these refuse a malformed value.

use std::cmp::Ordering;
use std::ops::{Range, RangeInclusive};

use serde::Deserialize;
use serde_json::Value;

use super::{Compiler, OnMismatch, Origin, Refusal};
use crate::json::Json;
use crate::schema::format::Format;
use crate::schema::node::{NumberBound, Numeric, Pattern, Text};
use crate::schema::pattern::{Matcher, has_look_around};
use crate::schema::{EXPECTED, Keywords, Number, Types, Width, equal};
use crate::text::escape_to_one_line;

/// The keyword's value, if it is there. `expected` names `T` in the refusal.
pub(super) fn read<'a, T: Deserialize<'a>>(
    schema: &'a Keywords,
    keyword: &str,
    expected: &str,
) -> Result<Option<T>, Refusal> {
    let Some(value) = schema.get(keyword) else {
        return Ok(None);
    };
    match T::deserialize(value) {
        Ok(value) => Ok(Some(value)),
        Err(_) => Err(format!("`{keyword}` must be {expected}")),
    }
}

fn number(schema: &Keywords, keyword: &str) -> Result<Option<Number>, Refusal> {
    let number = read::<serde_json::Number>(schema, keyword, "a number")?;
    Ok(number.as_ref().map(Number::of))
}

fn count(schema: &Keywords, keyword: &str) -> Result<Option<usize>, Refusal> {
    let Some(number) = number(schema, keyword)? else {
        return Ok(None);
    };
    match number.exact_integer() {
        Some(count) if count >= 0 => Ok(Some(usize::try_from(count).unwrap_or(usize::MAX))),
        _ => Err(format!("`{keyword}` must be a count")),
    }
}

/// The counts that a pair such as `minItems` and `maxItems` allows.
pub(super) fn count_range(
    schema: &Keywords,
    min: &str,
    max: &str,
) -> Result<RangeInclusive<usize>, Refusal> {
    Ok(count(schema, min)?.unwrap_or(0)..=count(schema, max)?.unwrap_or(usize::MAX))
}

pub(super) fn has_any(schema: &Keywords, keywords: &[&str]) -> bool {
    keywords.iter().any(|keyword| schema.contains_key(*keyword))
}

/// The first paragraph of the keyword's text, on one line.
pub(super) fn first_paragraph(schema: &Keywords, keyword: &str) -> Option<String> {
    let paragraph = schema.get(keyword)?.as_str()?.split("\n\n").next()?;
    Some(escape_to_one_line(paragraph).trim().to_owned())
}

pub(super) fn types(schema: &Keywords) -> Result<Types, Refusal> {
    let names = match schema.get("type") {
        None => return Ok(Types::ANY),
        Some(Value::Array(names)) => names.as_slice(),
        Some(name) => std::slice::from_ref(name),
    };
    let mut types = Types::NONE;
    for name in names {
        match name.as_str().and_then(Types::named) {
            Some(named) => types = types | named,
            None => return Err(format!("`type` cannot be {name}")),
        }
    }
    Ok(types)
}

/// The values that both `enum` and `const` allow.
pub(super) fn members(schema: &Keywords) -> Result<Option<Vec<Json>>, Refusal> {
    let members: Option<Vec<Value>> = read(schema, "enum", "a list")?;
    let members = members.map(|all| Vec::from_iter(all.iter().map(Json::from)));
    let Some(constant) = schema.get("const").map(Json::from) else {
        return Ok(members);
    };
    if members.is_none_or(|members| members.iter().any(|member| equal(member, &constant))) {
        Ok(Some(vec![constant]))
    } else {
        Ok(Some(Vec::new()))
    }
}

/// The tighter of an inclusive and an exclusive keyword. `tighter` is how a tighter number
/// compares with a looser one.
fn bound(
    schema: &Keywords,
    inclusive: &str,
    exclusive: &str,
    tighter: Ordering,
) -> Result<Option<NumberBound>, Refusal> {
    // In draft-04, the exclusive keyword is a boolean that says how to take the other.
    if let Some(&Value::Bool(is_exclusive)) = schema.get(exclusive) {
        return match number(schema, inclusive)? {
            Some(at) => Ok(Some(NumberBound {
                at,
                exclusive: is_exclusive,
            })),
            None if is_exclusive => Err(format!(
                "`{exclusive}` is true, and there is no `{inclusive}`"
            )),
            None => Ok(None),
        };
    }
    let inclusive = number(schema, inclusive)?.map(NumberBound::inclusive);
    let exclusive = number(schema, exclusive)?.map(|at| NumberBound {
        at,
        exclusive: true,
    });
    Ok(match (inclusive, exclusive) {
        (Some(a), Some(b)) if a.at.compare(b.at) == tighter => inclusive,
        (_, Some(_)) => exclusive,
        (_, None) => inclusive,
    })
}

pub(super) fn numeric(schema: &Keywords) -> Result<Option<Numeric>, Refusal> {
    let min = bound(schema, "minimum", "exclusiveMinimum", Ordering::Greater)?;
    let max = bound(schema, "maximum", "exclusiveMaximum", Ordering::Less)?;
    let multiple_of = number(schema, "multipleOf")?;
    let width = schema
        .get("format")
        .and_then(Value::as_str)
        .and_then(Width::named);
    if multiple_of.is_some_and(|step| step.compare(Number::Integer(0)).is_le()) {
        return Err("`multipleOf` must be above 0".into());
    }
    let has_rules = min.is_some() || max.is_some() || multiple_of.is_some() || width.is_some();
    let mut numeric = Numeric {
        min,
        max,
        multiple_of,
        width,
        sure_integers: 0..0,
    };
    numeric.sure_integers = sure_integers(&numeric).unwrap_or_default();
    Ok(has_rules.then_some(numeric))
}

/// `None` if a rule is anything but an inclusive bound that is an integer.
fn sure_integers(rules: &Numeric) -> Option<Range<i64>> {
    if rules.multiple_of.is_some() {
        return None;
    }
    let as_integer = |bound: NumberBound| match bound.at {
        Number::Integer(at) if !bound.exclusive => Some(at),
        _ => None,
    };
    let (mut least, mut most) = (i128::from(i64::MIN), i128::from(i64::MAX - 1));
    if let Some(Width::Integer { min, max }) = rules.width {
        (least, most) = (least.max(min), most.min(max));
    }
    if let Some(min) = rules.min {
        least = least.max(as_integer(min)?);
    }
    if let Some(max) = rules.max {
        most = most.min(as_integer(max)?);
    }
    Some(i64::try_from(least).ok()?..i64::try_from(most + 1).ok()?)
}

impl Compiler<'_> {
    pub(super) fn text(&mut self, schema: &Keywords) -> Result<Option<Text>, Refusal> {
        let length = count_range(schema, "minLength", "maxLength")?;
        let pattern = match read(schema, "pattern", "a string")? {
            Some(source) => Some(Pattern {
                expected: first_paragraph(schema, EXPECTED),
                ..self.pattern(source, self.on_mismatch)?
            }),
            None => None,
        };
        let format = match read(schema, "format", "a string")?.and_then(Format::named) {
            Some(Format::Duration) if self.origin == Origin::Derived => Some(Format::IsoDuration),
            format => format,
        };
        let has_rules = format.is_some() || has_any(schema, &["minLength", "maxLength", "pattern"]);
        Ok(has_rules.then_some(Text {
            length,
            pattern,
            format,
        }))
    }

    pub(super) fn pattern(
        &mut self,
        source: &str,
        on_mismatch: OnMismatch,
    ) -> Result<Pattern, Refusal> {
        let matcher = Matcher::new(source)
            .map_err(|reason| format!("the `pattern` {source:?} does not compile: {reason}"))?;
        if has_look_around(source) {
            // A text that is too much work counts as no match, and that must not get a value
            // through.
            if on_mismatch == OnMismatch::MayPass {
                return Err(format!(
                    "the `pattern` {source:?} has look-around, which is supported only where a value that does not match is refused"
                ));
            }
            self.has_look_around = true;
        }
        Ok(Pattern {
            matcher,
            source: escape_to_one_line(source).into_owned(),
            expected: None,
        })
    }
}
