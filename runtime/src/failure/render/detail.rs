//! The quoted block of a failure's detail.
//!
//! A long report has its verdict at one end or the other: a compiler puts the first error first,
//! and a test runner puts the failures last. So what is too long loses its middle.

use std::borrow::Cow;

use crate::redact::Line;
use crate::text::ends::{gap, lines_behind, total};

const PREFIX: &str = "\n> ";

/// The lines, each after a line break and `> `, in at most `limit` characters.
pub(super) fn quote(lines: Vec<Line>, limit: usize) -> String {
    let counts: Vec<usize> = lines.iter().map(stands_for).collect();
    let lines: Vec<String> = lines.into_iter().map(Line::into_text).collect();
    let lines: Vec<&str> = lines.iter().map(|line| line.trim_end()).collect();
    if lines.iter().map(|line| width(line)).sum::<usize>() <= limit {
        return join(&lines);
    }
    if let [only] = lines[..] {
        return match limit.checked_sub(PREFIX.len()) {
            None | Some(0) => String::new(),
            Some(room) => join(&[without_middle(only, room)]),
        };
    }

    // Under a very small limit, the lines matter more than the count of those left out.
    let gap_width = width(&gap(total(counts.iter().copied())));
    let has_gap = limit >= 2 * gap_width;
    let room = if has_gap { limit - gap_width } else { limit };
    // No line may take over half the room, so that there is a line from each end.
    let longest = (room / 2).saturating_sub(PREFIX.len()).max(1);
    let lines: Vec<_> = lines
        .iter()
        .map(|line| without_middle(line, longest))
        .collect();
    let (first, used) = fitting(lines.iter(), room / 2);
    let (last, _) = fitting(lines[first..].iter().rev(), room - used);
    let left_out = total(counts[first..lines.len() - last].iter().copied());

    let mut block = join(&lines[..first]);
    if left_out > 0 && has_gap {
        block += &join(&[gap(left_out)]);
    }
    block + &join(&lines[lines.len() - last..])
}

/// How many lines of the original this is.
fn stands_for(line: &Line) -> usize {
    match line {
        Line::Shown(line) => lines_behind(line),
        Line::LeftOut(lines) => *lines,
    }
}

fn width(line: &str) -> usize {
    PREFIX.len() + line.chars().count()
}

fn join(lines: &[impl AsRef<str>]) -> String {
    let mut block = String::new();
    for line in lines {
        block.extend([PREFIX, line.as_ref()]);
    }
    block
}

/// How many of these lines fit in the room, and how much of it they take.
fn fitting<'a>(lines: impl Iterator<Item = &'a Cow<'a, str>>, room: usize) -> (usize, usize) {
    let mut taken = 0;
    let mut used = 0;
    for line in lines {
        if used + width(line) > room {
            break;
        }
        taken += 1;
        used += width(line);
    }
    (taken, used)
}

/// At most `limit` characters, which must be one or more, with `…` for those that went.
fn without_middle(line: &str, limit: usize) -> Cow<'_, str> {
    let length = line.chars().count();
    if length <= limit {
        return Cow::Borrowed(line);
    }
    let at_end = (limit - 1) / 2;
    let mut cut: String = line.chars().take(limit - 1 - at_end).collect();
    cut.push('…');
    cut.extend(line.chars().skip(length - at_end));
    Cow::Owned(cut)
}
