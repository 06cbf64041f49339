//! Finding what a failure must not leak: credentials, stack frames and private addresses.
//!
//! The time taken is linear in the text: a rule reads at most `line::REACH` bytes round a word,
//! unless it takes out what it read, and then the search goes on after that.

mod credentials;
mod cut;
mod frames;
mod hosts;
mod line;
mod randomness;
#[cfg(test)]
mod tests;

use std::ops::Range;

use self::credentials::Carry;
use self::cut::Excerpt;
pub(crate) use self::cut::Line;
pub(super) use self::cut::boundary;
use self::frames::is_frame;
use self::line::{is_word_byte, run_end};
pub(super) use self::randomness::looks_random;
use crate::text::ends::{lines_behind, total};
use crate::text::escape_to_one_line;

const STACK: &str = "[stack trace]";
const CREDENTIAL: &str = "[redacted]";
const HOST: &str = "[private host]";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Sort {
    Credential,
    Host,
    Frame,
}

impl Sort {
    pub(crate) const ALL: &[Self] = &[Self::Credential, Self::Host, Self::Frame];
    pub(crate) const ALL_BUT_HOSTS: &[Self] = &[Self::Credential, Self::Frame];
}

pub(super) struct Leak {
    pub(super) span: Range<usize>,
    sort: Sort,
}

/// Takes these sorts of leak out of lines that have been escaped. Whatever `was_sent` recognises is
/// the caller's own, and stays. What is over `kept_bytes` from both ends may be left out.
pub(super) fn lines(
    lines: Vec<String>,
    kept_bytes: usize,
    sorts: &[Sort],
    was_sent: impl Fn(&str) -> bool,
) -> Vec<Line> {
    let middle = cut::middle(&lines, kept_bytes);
    let left_out = total(lines[middle.clone()].iter().map(|line| lines_behind(line)));
    let mut kept: Vec<Line> = Vec::new();
    let (mut in_key, mut after_python_frame) = (false, false);
    let mut carry = Carry::default();
    let mut lines = lines.into_iter().enumerate().peekable();
    while let Some((index, line)) = lines.next() {
        let is_key = std::mem::take(&mut in_key) && credentials::may_be_in_private_key(&line)
            || credentials::opens_private_key(&line);
        in_key = is_key && !line.contains("-----END");
        let is_source = std::mem::take(&mut after_python_frame) && line.starts_with("    ");
        // A key or a block that begins in the middle may go on into the lines that are shown.
        if middle.contains(&index) {
            carry.pass(&line);
            after_python_frame = is_source || line.trim_start().starts_with("File \"");
            if index == middle.start {
                kept.push(Line::LeftOut(left_out));
            }
            continue;
        }
        let excerpt = Excerpt::of(line, kept_bytes);
        let line = excerpt.text.as_str();
        let next = lines.peek().map_or("", |(_, next)| next.as_str());
        let mut carried = carry.read(line, next);
        carried.retain(|_| !was_sent(line.trim()));
        let whole = if is_key {
            Some(CREDENTIAL)
        } else if sorts.contains(&Sort::Frame) && (is_source || is_frame(line)) {
            after_python_frame = is_source || line.trim_start().starts_with("File ");
            Some(STACK)
        } else {
            None
        };
        match whole.filter(|_| !was_sent(line.trim())) {
            Some(marker) if matches!(kept.last(), Some(Line::Shown(last)) if last == marker) => {}
            Some(marker) => kept.push(Line::Shown(marker.to_owned())),
            None => {
                let mut leaks = leaks_with(line, sorts, carried);
                leaks.retain(|leak| !was_sent(&line[leak.span.clone()]));
                kept.push(Line::Shown(without_leaks(excerpt, leaks)));
            }
        }
    }
    kept
}

fn without_leaks(Excerpt { text, gap }: Excerpt, leaks: Vec<Leak>) -> String {
    let mut removals = Vec::from_iter(gap.map(|gap| (gap, "…")));
    for leak in leaks {
        let marker = match leak.sort {
            Sort::Credential => CREDENTIAL,
            Sort::Host => HOST,
            Sort::Frame => STACK,
        };
        removals.push((leak.span, marker));
    }
    if removals.is_empty() {
        return text;
    }
    removals.sort_by_key(|(span, _)| span.start);
    let (mut out, mut copied) = (String::new(), 0);
    for (span, marker) in removals {
        // A leak may lie inside the gap, or the gap inside a leak.
        if span.start >= copied || span.end > copied {
            out.extend([&text[copied..span.start.max(copied)], marker]);
            copied = span.end;
        }
    }
    out + &text[copied..]
}

/// The first leak that redaction would take out of this line: its sort, and its text. `sorts` has
/// credentials and frames, and may have hosts.
pub(crate) fn first_leak(line: &str, sorts: &[Sort]) -> Option<(Sort, String)> {
    // Redaction sees a line with its tabs as spaces, and without its colour codes.
    let line = &escape_to_one_line(line);
    if credentials::opens_private_key(line) {
        Some((Sort::Credential, line.trim().to_owned()))
    } else if is_frame(line) {
        Some((Sort::Frame, line.trim().to_owned()))
    } else {
        let leak = leaks(line, sorts).into_iter().next()?;
        Some((leak.sort, line[leak.span].to_owned()))
    }
}

/// The leaks of these sorts within one line, in order. Those that overlap become one.
pub(super) fn leaks(line: &str, sorts: &[Sort]) -> Vec<Leak> {
    leaks_with(line, sorts, Vec::new())
}

/// `carried` has the credentials whose labels came on earlier lines.
fn leaks_with(line: &str, sorts: &[Sort], carried: Vec<Range<usize>>) -> Vec<Leak> {
    let mut found = addresses_and_frames(line);
    found.retain(|leak| sorts.contains(&leak.sort));
    for span in credentials::find(line).into_iter().chain(carried) {
        found.push(Leak {
            span,
            sort: Sort::Credential,
        });
    }
    found.sort_by_key(|leak| leak.span.start);
    let mut merged: Vec<Leak> = Vec::new();
    for leak in found {
        match merged.last_mut() {
            Some(last) if leak.span.start < last.span.end => {
                last.span.end = last.span.end.max(leak.span.end);
                if leak.sort == Sort::Credential {
                    last.sort = Sort::Credential;
                }
            }
            _ => merged.push(leak),
        }
    }
    merged
}

fn addresses_and_frames(line: &str) -> Vec<Leak> {
    let mut found = Vec::new();
    let mut report = |span: Range<usize>, sort| found.push(Leak { span, sort });
    let mut at = 0;
    while at < line.len() {
        let byte = line.as_bytes()[at];
        if !is_word_byte(byte) && byte != b':' {
            at += 1;
        } else if line[at..].starts_with("://") {
            let authority = hosts::authority(line, at + 3);
            if let Some(user_info) = authority.user_info
                && !credentials::has_placeholder_password(&line[user_info.clone()])
            {
                report(user_info, Sort::Credential);
            }
            if let Some(host) = authority.dotless_host {
                report(host, Sort::Host);
            }
            at = authority.end;
        } else if let Some(end) = hosts::private_ipv6(line, at) {
            report(at..end, Sort::Host);
            at = end;
        } else {
            let end = run_end(line, at, is_word_byte).max(at + 1);
            let word = at..at + line[at..end].trim_end_matches(['.', '-']).len();
            at = end;
            if let Some(host) = hosts::at_word(line, word.clone()) {
                at = host.end;
                report(host, Sort::Host);
            } else if let Some(frame) = frames::inline(line, word) {
                at = frame.end;
                report(frame, Sort::Frame);
            }
        }
    }
    found
}
