//! Reading the words of a line, and what stands round them.

use std::ops::Range;
use std::sync::OnceLock;

/// How many bytes a rule may read on either side of a word without taking them out.
pub(super) const REACH: usize = 160;

/// A list of words, in which case does not count.
pub(super) struct Vocabulary {
    /// The words, with spaces between them.
    text: &'static str,
    by_length: OnceLock<Vec<Vec<&'static str>>>,
}

impl Vocabulary {
    pub(super) const fn new(text: &'static str) -> Self {
        Self {
            text,
            by_length: OnceLock::new(),
        }
    }

    pub(super) fn has(&self, word: &str) -> bool {
        let by_length = self.by_length.get_or_init(|| {
            let mut by_length = Vec::new();
            for known in self.text.split(' ') {
                by_length.resize(by_length.len().max(known.len() + 1), Vec::new());
                by_length[known.len()].push(known);
            }
            by_length
        });
        by_length
            .get(word.len())
            .is_some_and(|words| words.iter().any(|known| known.eq_ignore_ascii_case(word)))
    }
}

pub(super) fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'_' | b'-')
}

fn is_gap(c: char) -> bool {
    !u8::try_from(c).is_ok_and(is_word_byte)
}

/// The end of the run of bytes that `belongs` takes, starting at `from`.
pub(super) fn run_end(line: &str, from: usize, belongs: impl Fn(u8) -> bool) -> usize {
    from + line.as_bytes()[from..]
        .iter()
        .take_while(|byte| belongs(**byte))
        .count()
}

/// Moves `end` past a `:port`.
pub(super) fn with_port(line: &str, end: usize) -> usize {
    let digits = line[end..].strip_prefix(':').map_or(end, |_| {
        run_end(line, end + 1, |byte| byte.is_ascii_digit())
    });
    if digits > end + 1 { digits } else { end }
}

/// The first word at or after `from`, without the full stop that may follow it.
pub(super) fn next_word(line: &str, from: usize) -> Option<Range<usize>> {
    let mut end = from;
    while end < line.len() {
        let start = run_end(line, end, |byte| !is_word_byte(byte));
        end = run_end(line, start, is_word_byte);
        let word = line[start..end].trim_end_matches(['.', '-']);
        if !word.is_empty() {
            return Some(start..start + word.len());
        }
    }
    None
}

/// The text from `at` on, as far as a rule may read.
pub(super) fn ahead(line: &str, at: usize) -> &str {
    let mut end = line.len().min(at + REACH);
    while !line.is_char_boundary(end) {
        end -= 1;
    }
    &line[at..end]
}

/// The text up to `at`, as far back as a rule may read.
pub(super) fn behind(line: &str, at: usize) -> &str {
    let mut start = at.saturating_sub(REACH);
    while !line.is_char_boundary(start) {
        start += 1;
    }
    &line[start..at]
}

/// The nearest comes first.
pub(super) fn words_before(line: &str, at: usize) -> impl Iterator<Item = &str> {
    behind(line, at)
        .rsplit(is_gap)
        .filter(|word| !word.is_empty())
}

pub(super) fn words_after(line: &str, at: usize) -> impl Iterator<Item = &str> {
    let words = ahead(line, at)
        .split(is_gap)
        .map(|word| word.trim_end_matches('.'));
    words.filter(|word| !word.is_empty())
}

/// Whether this is source as a compiler or a test runner quotes it: `12 | …`, or `> 12 | …`.
pub(super) fn has_gutter(line: &str) -> bool {
    let numbered = ahead(line, 0).trim_start_matches([' ', '>']);
    let rest = numbered.trim_start_matches(|c: char| c.is_ascii_digit());
    rest.len() < numbered.len() && rest.trim_start().starts_with(['|', '│'])
}
