//! The start and the end of a text that may be too long to keep.

use std::collections::VecDeque;

use super::words::count;

/// Far more than a failure shows of each end, so that redaction sees what surrounds that.
const BYTES_FOR_A_FAILURE: usize = 128 << 10;

/// Takes any number of bytes, and keeps those at each end.
pub(crate) struct Ends {
    bytes_per_end: usize,
    start: Vec<u8>,
    end: VecDeque<u8>,
    bytes: usize,
    line_breaks: usize,
}

impl Ends {
    pub(crate) fn new(most_bytes: usize) -> Self {
        Self {
            bytes_per_end: most_bytes / 2,
            start: Vec::new(),
            end: VecDeque::new(),
            bytes: 0,
            line_breaks: 0,
        }
    }

    pub(crate) fn for_a_failure() -> Self {
        Self::new(BYTES_FOR_A_FAILURE)
    }

    pub(crate) fn push(&mut self, bytes: &[u8]) {
        self.bytes = self.bytes.saturating_add(bytes.len());
        self.line_breaks = self.line_breaks.saturating_add(line_breaks(bytes));
        let (first, rest) = bytes.split_at(bytes.len().min(self.bytes_per_end - self.start.len()));
        self.start.extend(first);
        let last = &rest[rest.len().saturating_sub(self.bytes_per_end)..];
        let excess = (self.end.len() + last.len()).saturating_sub(self.bytes_per_end);
        self.end.drain(..excess);
        self.end.extend(last);
    }

    /// How many it has been given.
    #[cfg(feature = "process")]
    pub(crate) fn bytes(&self) -> usize {
        self.bytes
    }

    pub(crate) fn is_whole(&self) -> bool {
        self.bytes == self.start.len() + self.end.len()
    }

    /// All that it was given, or else the two ends with a mark between them.
    pub(crate) fn into_bytes(self) -> Vec<u8> {
        let is_whole = self.is_whole();
        let (mut start, end) = (self.start, Vec::from(self.end));
        if is_whole {
            start.extend(end);
            return start;
        }
        // Half a line may hold half a credential, which redaction would not know.
        if let Some(at) = memchr::memrchr(b'\n', &start) {
            start.truncate(at + 1);
        }
        let end_of_half_line = memchr::memchr(b'\n', end.trim_ascii_end());
        let end = &end[end_of_half_line.map_or(0, |at| at + 1)..];

        let mut lost_breaks = self.line_breaks - line_breaks(&start) - line_breaks(end);
        if !start.ends_with(b"\n") {
            start.extend("…".bytes());
            if lost_breaks == 0 {
                start.extend(end);
                return start;
            }
            start.push(b'\n');
            lost_breaks -= 1;
        }
        if lost_breaks > 0 {
            start.extend(gap(lost_breaks).bytes());
            start.push(b'\n');
        }
        if end_of_half_line.is_none() {
            start.extend("…".bytes());
        }
        start.extend(end);
        start
    }

    pub(crate) fn into_text(self) -> String {
        String::from_utf8_lossy(&self.into_bytes()).into_owned()
    }
}

fn line_breaks(bytes: &[u8]) -> usize {
    memchr::memchr_iter(b'\n', bytes).count()
}

/// The line that stands for so many others.
pub(crate) fn gap(lines: usize) -> String {
    format!("[{} left out]", count(lines, "line"))
}

/// How many lines this one stands for: itself, unless it is a [`gap`].
pub(crate) fn lines_behind(line: &str) -> usize {
    let number = line
        .strip_prefix('[')
        .and_then(|rest| rest.strip_suffix(" lines left out]"));
    number.and_then(|number| number.parse().ok()).unwrap_or(1)
}

/// The sum of such counts. A text can claim any number of lines, so it must not overflow.
pub(crate) fn total(counts: impl Iterator<Item = usize>) -> usize {
    counts.fold(0, usize::saturating_add)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_cut_is_marked_however_the_text_arrives() {
        for (text, expected) in [
            ("", ""),
            ("0123456789ab", "0123456789ab"),
            ("0123456789abc", "012345…789abc"),
            ("0123456789abc\n", "012345…89abc\n"),
            (
                "a\nb\nccc\nddd\neee\nf\ng\n",
                "a\nb\n[3 lines left out]\nf\ng\n",
            ),
            (
                "0123456789\nb\ncccc\nd\n",
                "012345…\n[2 lines left out]\nd\n",
            ),
            ("a\n0123456789abcdef", "a\n…abcdef"),
            ("0123456789\n0123456789", "012345…\n…456789"),
        ] {
            for chunk in [1, 5, 100] {
                let mut ends = Ends::new(12);
                for bytes in text.as_bytes().chunks(chunk) {
                    ends.push(bytes);
                }
                assert_eq!(ends.into_text(), expected);
            }
        }
    }
}
