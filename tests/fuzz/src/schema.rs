use chrono::{DateTime, NaiveDate, NaiveTime};
use regex_syntax::hir::Hir;
use toolfix::fuzz::{
    has_format, in_regex_syntax, is_iso_duration, javascript_refuses, pattern_tokens,
    respell_for_javascript,
};

/// The input is a pattern.
pub fn patterns(input: &[u8]) {
    let Ok(pattern) = str::from_utf8(input) else {
        return;
    };
    if let Some(tokens) = pattern_tokens(pattern) {
        assert_eq!(tokens.concat(), pattern);
    }
    let respelt = respell_for_javascript(pattern);
    if let Some(ours) = meaning(pattern) {
        assert!(!javascript_refuses(&respelt), "{pattern:?} as {respelt:?}");
        assert!(
            meaning(&respelt) == Some(ours),
            "{pattern:?} as {respelt:?}"
        );
    }
}

/// What the checker would compile, in a form that spelling does not change. `None` if it refuses
/// the pattern.
fn meaning(pattern: &str) -> Option<Hir> {
    regex_syntax::parse(&in_regex_syntax(pattern)?).ok()
}

/// The input is a string, which is held to each format.
pub fn formats(input: &[u8]) {
    let Ok(text) = str::from_utf8(input) else {
        return;
    };
    let is = |format| has_format(text, format);

    let date = text.parse::<NaiveDate>();
    let is_date = text.len() == 10 && date.is_ok_and(|date| date.to_string() == text);
    assert_eq!(is("date"), is_date);
    let is_uuid = text.len() == 36 && uuid::Uuid::try_parse(text).is_ok();
    assert_eq!(is("uuid"), is_uuid);

    // What passes must also decode.
    if is("date-time") {
        DateTime::parse_from_rfc3339(text).unwrap();
    }
    if is("partial-time") {
        text.parse::<NaiveTime>().unwrap();
    }

    let on_a_day = format!("2000-01-01T{text}");
    assert_eq!(is("time"), has_format(&on_a_day, "date-time"));
    assert_eq!(
        is("partial-time"),
        has_format(&on_a_day, "partial-date-time")
    );
    assert!(is_iso_duration(text) || !is("duration"));
    if is("uri") {
        assert!(text.contains(':') && text.bytes().all(|byte| byte.is_ascii_graphic()));
    }
    if is("email") {
        assert!(text.contains('@') && !text.contains(char::is_control));
    }
    if is("hostname") {
        assert!(text.is_ascii() && text.split('.').all(|label| label.len() <= 63));
        assert!(has_format(&format!("https://{text}/"), "uri"));
    }
}
