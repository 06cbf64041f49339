//! Leaving out the middle of a text that is too long to show, before the rules read it.
//!
//! A plain cut could part a credential from the label or the prefix that it is known by. So the
//! rules also get what stands near each cut, and that is never shown.

use std::ops::Range;

use super::line::REACH;
use crate::text::ends::gap;

/// How far the rules read past what may be shown.
const MARGIN: usize = 4 << 10;
/// The signs after which a value may begin. Such a value may be of any length.
const OPENERS: [char; 11] = [' ', '"', '\'', '`', '>', '=', ':', ',', ';', '&', '('];

/// A line of a redacted text.
pub(crate) enum Line {
    Shown(String),
    /// This many lines, which were too far from both ends to be shown.
    LeftOut(usize),
}

impl Line {
    pub(crate) fn into_text(self) -> String {
        match self {
            Self::Shown(text) => text,
            Self::LeftOut(lines) => gap(lines),
        }
    }
}

/// What the rules read of one line.
pub(super) struct Excerpt {
    pub(super) text: String,
    /// The part of `text` that is not to be shown, if the line has lost its middle.
    pub(super) gap: Option<Range<usize>>,
}

/// The last boundary of a character that is not after `at`.
pub(crate) fn boundary(text: &str, at: usize) -> usize {
    let mut at = at.min(text.len());
    while !text.is_char_boundary(at) {
        at -= 1;
    }
    at
}

/// The lines that have no byte within `kept` of either end of the text.
pub(super) fn middle(lines: &[String], kept: usize) -> Range<usize> {
    fn count_within<'a>(lines: impl Iterator<Item = &'a String>, kept: usize) -> usize {
        let mut bytes = 0;
        let within = lines.take_while(|line| {
            let starts_within = bytes < kept;
            bytes += line.len() + 1;
            starts_within
        });
        within.count()
    }
    let first = count_within(lines.iter(), kept);
    first..lines.len() - count_within(lines[first..].iter().rev(), kept)
}

impl Excerpt {
    /// All of the line, or `kept` bytes at each end and what the rules need to judge those.
    pub(super) fn of(line: String, kept: usize) -> Self {
        let read = kept.saturating_add(MARGIN);
        if line.len() / 2 <= read {
            return Self {
                text: line,
                gap: None,
            };
        }
        let (head_end, tail_start) = (boundary(&line, read), boundary(&line, line.len() - read));
        let mut text = line[..head_end].to_owned();
        let mut copied = head_end;
        for at in last_openers(&line[..tail_start]) {
            let from = boundary(&line, at.saturating_sub(REACH)).max(copied);
            let to = boundary(&line, at + REACH).min(tail_start);
            if from < to {
                text += &line[from..to];
                copied = to;
            }
        }
        text += &line[tail_start..];
        let shown_end = line.len() - boundary(&line, line.len() - kept);
        Self {
            gap: Some(boundary(&line, kept)..text.len() - shown_end),
            text,
        }
    }
}

/// In order, the places at which a value that reaches the end of this text may have begun.
fn last_openers(text: &str) -> Vec<usize> {
    let mut places = Vec::new();
    for opener in OPENERS {
        places.extend(text.rfind(opener));
        // A quote that is escaped may open a value, or be inside one.
        let mut all = text.rmatch_indices(opener).map(|(at, _)| at);
        places.extend(all.find(|at| !text[..*at].ends_with('\\')));
    }
    places.sort_unstable();
    places
}
