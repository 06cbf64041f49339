//! Tokens that need no label, since their issuer gives them a shape of its own.

use std::ops::Range;

use super::placeholder::is_placeholder;
use crate::redact::leaks::line::{behind, is_word_byte, run_end};
use crate::redact::leaks::randomness::looks_random;

const PREFIXES: &[&str] = &[
    "sk-",
    "sk_live_",
    "sk_test_",
    "rk_live_",
    "rk_test_",
    "whsec_",
    "ghp_",
    "gho_",
    "ghs_",
    "ghu_",
    "ghr_",
    "github_pat_",
    "glpat-",
    "glrt-",
    "gldt-",
    "glptt-",
    "glsa_",
    "glc_",
    "xoxb-",
    "xoxp-",
    "xoxa-",
    "xoxs-",
    "xoxr-",
    "xoxe-",
    "xapp-",
    "AKIA",
    "ASIA",
    "AIza",
    "GOCSPX-",
    "ya29.",
    "hf_",
    "npm_",
    "pypi-",
    "rubygems_",
    "dop_v1_",
    "doo_v1_",
    "dor_v1_",
    "dckr_pat_",
    "shpat_",
    "shpss_",
    "shpca_",
    "sq0atp-",
    "sq0csp-",
    "SG.",
    "hvs.",
    "hvb.",
    "dp.pt.",
    "dp.st.",
    "lin_api_",
    "ntn_",
    "gsk_",
    "xai-",
    "r8_",
    "pplx-",
    "sbp_",
    "sb_secret_",
    "sntrys_",
    "sntryu_",
    "figd_",
    "nfp_",
    "pscale_pw_",
    "pscale_tkn_",
    "tskey-",
    "PMAK-",
    "NRAK-",
    "ATATT",
    "xkeysib-",
    "AGE-SECRET-KEY-",
    "eyJ",
];
/// Whoever has the rest of such a URL can post to it.
const WEBHOOKS: &[&str] = &["hooks.slack.com/services/", "discord.com/api/webhooks/"];
const SHORTEST: usize = 20;

pub(super) fn token(line: &str, word: Range<usize>) -> Option<Range<usize>> {
    if is_prefixed(&line[word.clone()]) {
        return Some(word);
    }
    webhook(line, word.start).or_else(|| telegram(line, word))
}

fn is_prefixed(word: &str) -> bool {
    if word.len() < SHORTEST {
        return false;
    }
    let Some(rest) = PREFIXES.iter().find_map(|prefix| word.strip_prefix(prefix)) else {
        return false;
    };
    let is_unbroken = |run: &str| {
        run.len() >= 12
            && (run.contains(|c: char| c.is_ascii_digit())
                || run.matches(char::is_uppercase).count() > 5)
    };
    (looks_random(rest) || rest.split(['-', '_', '.']).any(is_unbroken)) && !is_placeholder(rest)
}

fn webhook(line: &str, start: usize) -> Option<Range<usize>> {
    if !WEBHOOKS.iter().any(|url| line[..start].ends_with(url)) {
        return None;
    }
    Some(start..run_end(line, start, |byte| is_word_byte(byte) || byte == b'/'))
}

/// A bot's number, a colon and its secret: `/bot123456:…/getMe`.
fn telegram(line: &str, word: Range<usize>) -> Option<Range<usize>> {
    let before = behind(line, word.start).strip_suffix(':')?;
    let name = before.trim_end_matches(|c: char| c.is_ascii_digit());
    let (digits, secret) = (before.len() - name.len(), &line[word.clone()]);
    let is_in_url = name.ends_with("bot") && digits >= 5 && secret.len() >= 12;
    let is_bare = digits >= 8 && secret.len() == 35 && secret.starts_with("AA");
    (is_in_url || is_bare).then_some(word)
}
