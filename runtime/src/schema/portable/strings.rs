//! The patterns and formats of an advertised schema.

use serde_json::{Value, json};

use crate::schema::derived::Direction;
use crate::schema::pattern::javascript;
use crate::schema::view::{append_description, each_subschema_mut};
use crate::schema::{Keywords, View, Width};

/// The formats that a result is held to, by us and by clients alike.
///
/// Those of dates, durations and URLs are not here, since Rust's types write more than they allow:
/// a year past 9999, `-PT1.5S`, a `|` in a query. A client would throw such a result away.
const RESULT_FORMATS: [&str; 6] = ["time", "email", "uuid", "ipv4", "ipv6", "hostname"];

/// The formats that OpenAI's strict mode takes for an argument.
pub(crate) const ARGUMENT_FORMATS: [&str; 9] = [
    "date",
    "date-time",
    "time",
    "duration",
    "email",
    "uuid",
    "ipv4",
    "ipv6",
    "hostname",
];

/// Starts the line of a description that stands in for a `format`.
pub(super) const FORMAT_LINE: &str = "Format: ";

/// The layout of a format that only schemars knows. Validators warn of these, or refuse them.
fn layout_of_own_format(format: &str) -> Option<&'static str> {
    match format {
        "partial-date-time" => Some("YYYY-MM-DDThh:mm:ss"),
        "partial-time" => Some("hh:mm:ss"),
        "zoned-date-time" => Some("YYYY-MM-DDThh:mm:ss+hh:mm[Area/City]"),
        "ip" => Some("IPv4 or IPv6"),
        _ => None,
    }
}

/// Respells each pattern for JavaScript, and moves into the description each format that a client
/// would trip over.
pub(super) fn rewrite_strings(advertised: &mut Value, direction: Direction) {
    respell_patterns(advertised);
    move_formats(advertised, direction);
    advertised.sort_all_objects();
}

/// Takes out of a result's exact schema the formats that are not advertised, so that no result
/// fails over one.
pub(crate) fn drop_unadvertised_formats(exact: &mut Value) {
    move_formats(exact, Direction::Output);
}

fn respell_patterns(schema: &mut Value) {
    if let Some(Value::String(pattern)) = schema.get_mut("pattern") {
        *pattern = javascript::respell(pattern).into_owned();
    }
    if let Some(Value::Object(by_pattern)) = schema.get_mut("patternProperties") {
        for (pattern, mut inner) in std::mem::take(by_pattern) {
            let respelt = javascript::respell(&pattern).into_owned();
            // Two spellings of one pattern both apply.
            if let Some(other) = by_pattern.remove(&respelt) {
                inner = json!({ "allOf": [other, inner] });
            }
            by_pattern.insert(respelt, inner);
        }
    }
    each_subschema_mut(schema, |_, inner| respell_patterns(inner));
}

fn move_formats(schema: &mut Value, direction: Direction) {
    if let Some(keywords) = schema.as_object_mut() {
        move_format(keywords, direction);
    }
    each_subschema_mut(schema, |keyword, inner| {
        // Without its format, a condition would hold for other values.
        if !matches!(keyword, "not" | "if") {
            move_formats(inner, direction);
        }
    });
}

fn move_format(schema: &mut Keywords, direction: Direction) {
    let Some(Value::String(format)) = schema.get("format") else {
        return;
    };
    let is_of_a_number = format == "double" || Width::named(format).is_some();
    let advertised: &[&str] = match direction {
        Direction::Input => &ARGUMENT_FORMATS,
        Direction::Output => &RESULT_FORMATS,
    };
    let line = match layout_of_own_format(format) {
        Some(layout) => format!("{FORMAT_LINE}{format} ({layout})"),
        None if is_of_a_number || advertised.contains(&format.as_str()) => return,
        None => format!("{FORMAT_LINE}{format}"),
    };
    schema.remove("format");
    append_description(schema, &line);
}

impl<'a> View<'a> {
    /// The name of the schema's format, even if it has been moved into the description.
    pub(crate) fn format(self) -> Option<&'a str> {
        if let Some(format) = self.text("format") {
            return Some(format);
        }
        let line = self.description()?.lines().next_back()?;
        line.strip_prefix(FORMAT_LINE)?.split(' ').next()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::{Direction, View, rewrite_strings};

    #[test]
    fn patterns_are_respelt_and_formats_are_moved() {
        let mut schema = json!({
            "properties": {
                "at": { "description": "When.", "format": "partial-time" },
                "day": { "format": "date" },
                "pattern": { "pattern": r"a\-b", "format": "uuid" },
            },
            "patternProperties": { "@": { "minimum": 1 }, r"\@": { "maximum": 2 } },
        });
        let expected = json!({
            "properties": {
                "at": { "description": "When.\nFormat: partial-time (hh:mm:ss)" },
                "day": { "description": "Format: date" },
                "pattern": { "pattern": "a-b", "format": "uuid" },
            },
            "patternProperties": { "@": { "allOf": [{ "minimum": 1 }, { "maximum": 2 }] } },
        });
        rewrite_strings(&mut schema, Direction::Output);
        assert_eq!(schema, expected);
        let at = View::of(&schema["properties"]["at"]);
        assert_eq!(at.format(), Some("partial-time"));
    }
}
