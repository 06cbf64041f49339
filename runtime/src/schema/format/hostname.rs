//! Host names (RFC 1123), with the rules of RFC 5892 for what an `xn--` label may encode.

use std::sync::LazyLock;

use regex::Regex;

/// A match means that a decoded label breaks one of these rules.
const FORBIDDEN: &[&str] = &[
    r"^\p{M}|^-|-$|^..--",
    // Letters, marks and digits are allowed, with the exceptions of section 2.6.
    r"[^\p{Ll}\p{Lo}\p{Lm}\p{Mn}\p{Mc}\p{Nd}\-\x{6FD}\x{6FE}\x{F0B}\x{3007}\x{B7}\x{375}\x{5F3}\x{5F4}\x{30FB}\x{200C}\x{200D}]",
    r"[\x{640}\x{7FA}\x{302E}\x{302F}\x{3031}-\x{3035}\x{303B}]",
    // The contextual rules of appendix A.
    r"(^|[^l])\x{B7}|\x{B7}([^l]|$)",
    r"\x{375}(\P{Greek}|$)",
    r"(^|\P{Hebrew})[\x{5F3}\x{5F4}]",
    r"^[^\p{Hiragana}\p{Katakana}\p{Han}]*\x{30FB}[^\p{Hiragana}\p{Katakana}\p{Han}]*$",
    r"[\x{660}-\x{669}].*[\x{6F0}-\x{6F9}]|[\x{6F0}-\x{6F9}].*[\x{660}-\x{669}]",
    // A joiner follows a virama, for which any non-spacing mark stands in; a non-joiner may follow
    // Arabic too.
    r"(^|\P{Mn})\x{200D}|(^|[^\p{Mn}\p{Arabic}])\x{200C}",
];

static FORBIDDEN_LABEL: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(&FORBIDDEN.join("|")).expect("the rules are constant"));

/// Compiles the rules, so that no call has to.
pub(super) fn prepare() {
    LazyLock::force(&FORBIDDEN_LABEL);
}

pub(super) fn is_hostname(text: &str) -> bool {
    text.len() <= 253 && text.split('.').all(is_label)
}

fn is_label(label: &str) -> bool {
    let is_plain = (1..=63).contains(&label.len())
        && label
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
        && !label.starts_with('-')
        && !label.ends_with('-');
    let is_encoded = label
        .get(..4)
        .is_some_and(|prefix| prefix.eq_ignore_ascii_case("xn--"));
    is_plain
        && (!is_encoded
            || punycode(&label[4..].to_ascii_lowercase())
                .is_some_and(|decoded| !FORBIDDEN_LABEL.is_match(&decoded)))
}

/// Decodes Punycode (RFC 3492), whose section 5 gives the constants.
///
/// In `bcher-kva`, the part before the last hyphen is the label's ASCII. The rest is a run of
/// numbers, each of which says which character to insert next, and where: here `ü`, for `bücher`.
fn punycode(encoded: &str) -> Option<String> {
    let (literal, deltas) = encoded.rsplit_once('-').unwrap_or(("", encoded));
    let mut decoded: Vec<char> = literal.chars().collect();
    let mut deltas = deltas.chars().peekable();
    let mut code = 128_u32;
    let mut position = 0_u32;
    let mut bias = 72;
    let mut damping = 700;
    while deltas.peek().is_some() {
        let mut delta = 0_u32;
        let mut weight = 1_u32;
        for place in (36_u32..).step_by(36) {
            // Punycode counts its letters before its digits.
            let digit = (deltas.next()?.to_digit(36)? + 26) % 36;
            delta = delta.checked_add(digit.checked_mul(weight)?)?;
            let threshold = place.saturating_sub(bias).clamp(1, 26);
            if digit < threshold {
                break;
            }
            weight = weight.checked_mul(36 - threshold)?;
        }
        let length = u32::try_from(decoded.len()).ok()? + 1;
        position = position.checked_add(delta)?;
        code = code.checked_add(position / length)?;
        position %= length;
        decoded.insert(position as usize, char::from_u32(code)?);
        position += 1;

        // The bias adapts to the size of the last number. The first is damped more than the rest.
        let mut scaled = delta / damping;
        damping = 2;
        scaled += scaled / length;
        bias = 0;
        while scaled > 455 {
            scaled /= 35;
            bias += 36;
        }
        bias += 36 * scaled / (scaled + 38);
    }
    Some(decoded.into_iter().collect())
}
