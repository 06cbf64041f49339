#[allow(dead_code, unused_imports)]
#[rustfmt::skip]
#[path = "../../../../runtime/src/schema/format/mod.rs"]
mod format;
#[allow(dead_code, unused_imports)]
#[rustfmt::skip]
#[path = "../../../../runtime/src/schema/pattern/mod.rs"]
mod pattern;

use chrono::{DateTime, NaiveDate, NaiveTime};
use regex_syntax::hir::Hir;

use self::format::Format;
use self::pattern::javascript;
use crate::grammar::tokenise;

/// The input is a pattern.
pub fn patterns(input: &[u8]) {
    let Ok(pattern) = str::from_utf8(input) else {
        return;
    };
    if let Ok(tokens) = tokenise(pattern) {
        let pieces: String = tokens.iter().map(|token| token.source).collect();
        assert_eq!(pieces, pattern);
    }
    let respelt = javascript::respell(pattern);
    if let Some(ours) = meaning(pattern) {
        assert!(!javascript::refuses(&respelt), "{pattern:?} as {respelt:?}");
        assert!(
            meaning(&respelt) == Some(ours),
            "{pattern:?} as {respelt:?}"
        );
    }
}

/// What the checker would compile, in a form that spelling does not change. `None` if it refuses the pattern.
fn meaning(pattern: &str) -> Option<Hir> {
    let mut translated = String::new();
    for token in tokenise(pattern).ok()? {
        translated += &token.in_regex_syntax().ok()?;
    }
    regex_syntax::parse(&translated).ok()
}

/// The input is a string, which is held to each format.
pub fn formats(input: &[u8]) {
    let Ok(text) = str::from_utf8(input) else {
        return;
    };
    let is = |format: Format| format.matches(text);

    let date = text.parse::<NaiveDate>();
    let is_date = text.len() == 10 && date.is_ok_and(|date| date.to_string() == text);
    assert_eq!(is(Format::Date), is_date);
    let is_uuid = text.len() == 36 && uuid::Uuid::try_parse(text).is_ok();
    assert_eq!(is(Format::Uuid), is_uuid);

    // What passes must also decode.
    if is(Format::DateTime) {
        DateTime::parse_from_rfc3339(text).unwrap();
    }
    if is(Format::LocalTime) {
        text.parse::<NaiveTime>().unwrap();
    }

    let on_a_day = format!("2000-01-01T{text}");
    assert_eq!(is(Format::Time), Format::DateTime.matches(&on_a_day));
    assert_eq!(
        is(Format::LocalTime),
        Format::LocalDateTime.matches(&on_a_day)
    );
    assert!(is(Format::IsoDuration) || !is(Format::Duration));
    if is(Format::Uri) {
        assert!(text.contains(':') && text.bytes().all(|byte| byte.is_ascii_graphic()));
    }
    if is(Format::Email) {
        assert!(text.contains('@') && !text.contains(char::is_control));
    }
    if is(Format::Hostname) {
        assert!(text.is_ascii() && text.split('.').all(|label| label.len() <= 63));
        assert!(Format::Uri.matches(&format!("https://{text}/")));
    }
}
