//! The text of a message or a fix: words, `{placeholders}` and [`links`].

#[derive(Debug, PartialEq)]
pub enum Segment {
    Words(String),
    /// `spec` is what follows the colon, if any.
    Placeholder {
        name: String,
        spec: Option<String>,
    },
    Link(String),
}

#[derive(Debug, PartialEq)]
pub enum BraceError {
    Unclosed,
    Unopened,
}

/// Splits a template in one pass. Line breaks become spaces, since a failure's lines have meaning.
pub fn parse(template: &str) -> Result<Vec<Segment>, BraceError> {
    let one_line = template
        .lines()
        .map(str::trim)
        .filter(|line| !line.is_empty())
        .collect::<Vec<_>>()
        .join(" ");
    let mut segments = Vec::new();
    let mut rest = one_line.as_str();
    while let Some(c) = rest.chars().next() {
        if let Some((path, after)) = link(rest) {
            segments.push(Segment::Link(path.to_owned()));
            rest = after;
            continue;
        }
        rest = &rest[c.len_utf8()..];
        match c {
            // A doubled brace stands for one.
            '{' | '}' if rest.starts_with(c) => rest = &rest[1..],
            '}' => return Err(BraceError::Unopened),
            '{' => {
                let (inside, after) = rest.split_once('}').ok_or(BraceError::Unclosed)?;
                let (name, spec) = match inside.split_once(':') {
                    Some((name, "")) => (name, None),
                    Some((name, spec)) => (name, Some(spec.to_owned())),
                    None => (inside, None),
                };
                segments.push(Segment::Placeholder {
                    name: name.trim().trim_start_matches("r#").to_owned(),
                    spec,
                });
                rest = after;
                continue;
            }
            _ => {}
        }
        match segments.last_mut() {
            Some(Segment::Words(words)) => words.push(c),
            _ => segments.push(Segment::Words(c.to_string())),
        }
    }
    Ok(segments)
}

/// The path of the link that `text` starts with, and what follows the link.
fn link(text: &str) -> Option<(&str, &str)> {
    let (path, after) = text.strip_prefix("[`")?.split_once('`')?;
    Some((path, after.strip_prefix(']')?))
}

/// The trait in `std::fmt` that a format spec calls on, unless it is malformed or not for a model's
/// eyes.
///
/// A spec is `[[fill]align][sign][#][width][.precision][type]`. Each part is stripped in turn,
/// which leaves the type.
pub fn format_trait(spec: &str) -> Option<&'static str> {
    const ALIGNMENTS: [char; 3] = ['<', '^', '>'];
    let after_fill = &spec[spec.chars().next()?.len_utf8()..];
    let rest = after_fill
        .strip_prefix(ALIGNMENTS)
        .or_else(|| spec.strip_prefix(ALIGNMENTS))
        .unwrap_or(spec);
    let rest = rest.strip_prefix(['+', '-']).unwrap_or(rest);
    let rest = rest.strip_prefix('#').unwrap_or(rest);
    let is_digit = |c: char| c.is_ascii_digit();
    let mut rest = rest.trim_start_matches(is_digit);
    if let Some(precision) = rest.strip_prefix('.')
        && precision.starts_with(is_digit)
    {
        rest = precision.trim_start_matches(is_digit);
    }
    match rest {
        "" => Some("Display"),
        "x" => Some("LowerHex"),
        "X" => Some("UpperHex"),
        "o" => Some("Octal"),
        "b" => Some("Binary"),
        "e" => Some("LowerExp"),
        "E" => Some("UpperExp"),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn written(segments: &[Segment]) -> String {
        let write = |segment: &Segment| match segment {
            Segment::Words(words) => words.replace('{', "{{").replace('}', "}}"),
            Segment::Placeholder { name, spec: None } => format!("{{{name}}}"),
            Segment::Placeholder {
                name,
                spec: Some(spec),
            } => format!("{{{name}:{spec}}}"),
            Segment::Link(path) => format!("[`{path}`]"),
        };
        segments.iter().map(write).collect()
    }

    #[test]
    fn splits_words_placeholders_and_links() {
        let placeholder = Segment::Placeholder {
            name: "price".into(),
            spec: Some(".2".into()),
        };
        let expected = [
            Segment::Words("pay {x} ".into()),
            placeholder,
            Segment::Words(" by ".into()),
            Segment::Link("a::b".into()),
        ];
        assert_eq!(
            parse("pay {{x}} {price:.2}\n   by [`a::b`]").unwrap(),
            expected
        );
        assert_eq!(
            parse("[`a`, `b`]").unwrap(),
            [Segment::Words("[`a`, `b`]".into())]
        );
        assert_eq!(parse("{left"), Err(BraceError::Unclosed));
        assert_eq!(parse("left}"), Err(BraceError::Unopened));
    }

    #[test]
    fn a_format_spec_names_its_trait() {
        for (spec, name) in [
            (".2", "Display"),
            ("é^+9.1", "Display"),
            ("$>8", "Display"),
            ("#06x", "LowerHex"),
        ] {
            assert_eq!(format_trait(spec), Some(name), "{spec}");
        }
        for spec in ["?", "#x?", "p", "money", ".*", ".digits$", "1$", "."] {
            assert_eq!(format_trait(spec), None, "{spec}");
        }
    }

    #[test]
    fn a_long_run_of_openings_is_one_segment() {
        let template = "[`".repeat(200_000);
        assert_eq!(parse(&template).unwrap(), [Segment::Words(template)]);
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 4000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
        })]

        #[test]
        fn nothing_is_lost_and_nothing_panics(template in r"(\{\{|\}\}|\{a\}|\{0:\.2\}|\[`|`\]|`|é|日|a|\{|\}){0,12}") {
            if let Ok(segments) = parse(&template) {
                prop_assert_eq!(written(&segments), template);
            }
        }

        #[test]
        fn words_hold_no_line_break(template in r"(\PC|\n|\r\n|\{|\}){0,40}") {
            prop_assert!(!written(&parse(&template).unwrap_or_default()).contains('\n'));
        }
    }
}
