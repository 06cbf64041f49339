//! Half of a surrogate pair, such as `\ud83d`. A client that cuts an emoji in two writes one. JSON
//! allows it, and serde_json refuses the whole text, since no Rust string can hold it.

use super::place::Segment;
use crate::json::Json;

const ESCAPE_BYTES: usize = r"\ud83d".len();

#[cfg(any(feature = "stdio", feature = "http"))]
pub(crate) fn has_half_a_pair(json: &[u8]) -> bool {
    next_half(json, 0).is_some()
}

/// The arguments with U+FFFD for each half, and the path of the first value that had one, or of the
/// object whose key did. It is `None` if there is no half, or the text is no JSON even so.
pub(crate) fn read_with_half_a_pair(json: &[u8]) -> Option<(Json, Vec<Segment>)> {
    let first = next_half(json, 0)?;
    let mut mended = json.to_vec();
    let mut next = Some(first);
    while let Some(at) = next {
        mended[at..at + ESCAPE_BYTES].copy_from_slice(br"\ufffd");
        next = next_half(json, at + ESCAPE_BYTES);
    }
    let arguments = Json::parse(&mended).ok()?.json;
    // A second reading, which differs in that one character, shows where it is.
    mended[first..first + ESCAPE_BYTES].copy_from_slice(br"\ufffc");
    let path = path_of_difference(&arguments, &Json::parse(&mended).ok()?.json);
    Some((arguments, path))
}

fn next_half(json: &[u8], mut from: usize) -> Option<usize> {
    loop {
        let at = from + memchr::memchr(b'\\', json.get(from..)?)?;
        let is_low = |at| matches!(code_unit(json, at), Some(0xDC00..=0xDFFF));
        from = match code_unit(json, at) {
            Some(0xD800..=0xDBFF) if is_low(at + ESCAPE_BYTES) => at + 2 * ESCAPE_BYTES,
            Some(0xD800..=0xDFFF) => return Some(at),
            // The character after it may be a second backslash.
            _ => at + 2,
        };
    }
}

fn code_unit(json: &[u8], at: usize) -> Option<u16> {
    let digits = json.get(at..at + ESCAPE_BYTES)?.strip_prefix(br"\u")?;
    u16::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()
}

fn path_of_difference<'v>(mut one: &'v Json, mut other: &'v Json) -> Vec<Segment> {
    let mut path = Vec::new();
    loop {
        let step = match one {
            Json::Array(items) => {
                let index = (0..items.len()).find(|index| items[*index] != *other.item(*index));
                index.map(|index| (Segment::Index(index), &items[index], other.item(index)))
            }
            Json::Object(fields) => fields.iter().find_map(|(key, field)| {
                let twin = other.get(key).filter(|twin| *twin != field)?;
                Some((Segment::Key(key.to_owned()), field, twin))
            }),
            _ => None,
        };
        let Some((segment, inner, twin)) = step else {
            return path;
        };
        path.push(segment);
        (one, other) = (inner, twin);
    }
}
