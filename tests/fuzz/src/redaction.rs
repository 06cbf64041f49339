use serde_json::Value;
use toolfix::fuzz::{lines_without_leaks, without_secret};

/// The input is a field's value. What must go is planted in it at its first `|`, or else at its
/// end.
pub fn redaction(input: &[u8]) {
    let Ok(text) = str::from_utf8(input) else {
        return;
    };
    let (before, after) = text.split_once('|').unwrap_or((text, ""));
    leaks_go(before, after);
    secrets_go(before, after);
}

fn leaks_go(before: &str, after: &str) {
    let token = format!("ghp_{}", "a1B2".repeat(9));
    if before.contains("a1B2") || after.contains("a1B2") {
        return;
    }
    // Two spaces, since a colour code that is left open swallows one character.
    let text = format!("{before}  {token} {after}");
    for line in lines_without_leaks(&text) {
        assert!(!line.contains(&token), "{line:?}");
        assert!(!line.contains(char::is_control), "{line:?}");
    }
}

/// Here `after` is part of the secret too, so that the secret has any characters.
fn secrets_go(before: &str, after: &str) {
    const MARK: &str = "Zq8xT2";
    let secret = Value::from(format!("k{after}{MARK}"));
    if before.contains('Z') || after.contains('Z') {
        return;
    }
    let plain = secret.as_str().unwrap();
    let in_json = secret.to_string();
    for spelling in [
        plain,
        &in_json,
        &Value::from(in_json.as_str()).to_string(),
        &format!("{plain:?}"),
        &percent_encoded(plain),
    ] {
        let text = format!("{before} {spelling} {after}");
        let shown = without_secret(&text, &secret);
        assert!(!shown.contains(MARK), "{plain:?} is in {shown:?}");
    }
}

fn percent_encoded(text: &str) -> String {
    let mut encoded = String::new();
    for byte in text.bytes() {
        if byte.is_ascii_alphanumeric() {
            encoded.push(byte.into());
        } else {
            encoded += &format!("%{byte:02X}");
        }
    }
    encoded
}
