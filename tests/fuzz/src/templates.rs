use std::sync::LazyLock;

use regex::Regex;

use crate::template::{Segment, format_trait, parse};

/// The specs of `std::fmt` that take no argument and are not for debugging.
static SPEC: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?s)^(.?[<^>])?[+-]?#?[0-9]*(\.[0-9]+)?[xXobeE]?$").unwrap());

/// The input is the text of a message or a fix.
pub fn templates(input: &[u8]) {
    let Ok(text) = str::from_utf8(input) else {
        return;
    };
    if !text.is_empty() {
        assert_eq!(format_trait(text).is_some(), SPEC.is_match(text));
    }
    doubled_braces_are_words(text);
    let Ok(segments) = parse(text) else {
        return;
    };
    let written: String = segments.iter().map(written).collect();
    assert!(!written.contains('\n'));
    // Any other name is a compile error, whatever it is read as.
    let has_plain_names = segments.iter().all(|segment| match segment {
        Segment::Placeholder { name, .. } => name.chars().all(char::is_alphanumeric),
        Segment::Words(_) | Segment::Link(_) => true,
    });
    if has_plain_names {
        assert_eq!(parse(&written).unwrap(), segments);
    }
}

fn doubled_braces_are_words(text: &str) {
    let words = text.trim();
    if !words.is_empty() && !words.contains('\n') && !words.contains("[`") {
        let segment = Segment::Words(words.to_owned());
        assert_eq!(parse(&written(&segment)).unwrap(), [segment]);
    }
}

fn written(segment: &Segment) -> String {
    match segment {
        Segment::Words(words) => words.replace('{', "{{").replace('}', "}}"),
        Segment::Placeholder { name, spec } => {
            format!("{{{name}:{}}}", spec.as_deref().unwrap_or_default())
        }
        Segment::Link(path) => format!("[`{path}`]"),
    }
}
