//! Stack frames, as Rust, Python, Java, JavaScript, .NET, Ruby and Go print them.

use std::ops::Range;

const HEADINGS: [&str; 3] = [
    "stack backtrace:",
    "Stack backtrace:",
    "Traceback (most recent call last):",
];
const SOURCE_FILES: &[&str] = &[
    ".rs:",
    ".js:",
    ".mjs:",
    ".cjs:",
    ".ts:",
    ".java:",
    ".kt:",
    ".scala:",
    ".cs:line ",
    ".rb:",
    ".go:",
    ".c:",
];
/// How far an inline frame may reach.
const LONGEST_FRAME: usize = 300;

fn has_location(text: &str) -> bool {
    let is_followed_by_line = |(at, file): (usize, &str)| {
        text[at + file.len()..].starts_with(|c: char| c.is_ascii_digit())
    };
    SOURCE_FILES
        .iter()
        .any(|file| text.match_indices(file).any(is_followed_by_line))
        || [
            "(Native Method)",
            "(Unknown Source)",
            "(<anonymous>)",
            "node:internal",
        ]
        .iter()
        .any(|mark| text.contains(mark))
}

pub(super) fn is_frame(line: &str) -> bool {
    let text = line.trim();
    let is_indented = line.starts_with(' ');
    let is_symbol = |symbol: &str| {
        let is_path = symbol.contains("::")
            && (!symbol.contains(' ') || symbol.starts_with(['<', '0']) || symbol.contains("::<"));
        is_path
            || symbol.starts_with("__")
            || ["main", "_start", "<unknown>", "rust_begin_unwind"].contains(&symbol)
    };
    let numbered = text
        .split_once(": ")
        .filter(|(number, _)| number.parse::<u16>().is_ok());
    HEADINGS.contains(&text)
        || numbered.is_some_and(|(_, symbol)| is_indented && is_symbol(symbol.trim_start()))
        || (text.starts_with("at ") && has_location(text) && (is_indented || text.ends_with(')')))
        || (text.starts_with("from ") && text.contains(":in ") && has_location(text))
        || (text.starts_with("File \"") && text.contains("\", line ") && text.contains(", in "))
        || (text.starts_with("goroutine ") && text.ends_with("]:"))
        || (text.contains(" +0x") && has_location(text))
        || (text.contains("(0x")
            && text.ends_with(')')
            && !text.split('(').next().unwrap_or_default().contains(' '))
}

/// A frame such as `at run (/srv/app.js:3:9)`, in a trace that has lost its line breaks.
pub(super) fn inline(line: &str, word: Range<usize>) -> Option<Range<usize>> {
    if &line[word.clone()] != "at" {
        return None;
    }
    let rest = line[word.end..].strip_prefix(' ')?;
    let close = rest
        .bytes()
        .take(LONGEST_FRAME)
        .position(|byte| byte == b')')?;
    let (function, location) = rest[..=close].split_at(rest[..close].find('(')?);
    (!function.trim_end().contains(' ') && has_location(location))
        .then(|| word.start..word.end + close + 2)
}
