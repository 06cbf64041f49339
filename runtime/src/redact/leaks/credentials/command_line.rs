//! The options of a command: `--password …`, `curl -u user:…`, `mysql -p…`.

use std::ops::Range;

use super::label::{Kind, Label};
use super::placeholder::is_placeholder;
use super::value::Value;
use super::{code, prose};
use crate::redact::leaks::line::{Vocabulary, words_before};
use crate::redact::leaks::randomness::looks_random;

/// These take their password with no space after `-p`.
static TAKE_JOINED_P: Vocabulary = Vocabulary::new("mysql mysqldump mysqladmin mariadb 7z");
/// These take it as the next argument. For most others, `-p` is a port.
static TAKE_P: Vocabulary = Vocabulary::new("sshpass login mongo mongosh mongodump sqlcmd bcp");
/// These take it after `-a`.
static TAKE_A: Vocabulary = Vocabulary::new("redis-cli valkey-cli");
/// These take `user:password`. For docker, that is `user:group`.
static TAKE_USER: Vocabulary = Vocabulary::new("curl wget http");

/// How far back the command's name is looked for.
const MOST_ARGUMENTS: usize = 12;

pub(super) fn after_long_option(line: &str, label: &Label) -> Option<Range<usize>> {
    if !label.text.starts_with('-')
        || label.kind == Kind::Doubtful
        || !line[label.span.end..].starts_with(' ')
    {
        return None;
    }
    let value = Value::read(line, label.span.end + 1);
    is_argument(&value).then(|| value.span())
}

/// Whether this is an option's argument, unlike the rest of "--token is required" or of a usage
/// line.
fn is_argument(value: &Value) -> bool {
    let text = value.text;
    if value.is_opaque() {
        return true;
    }
    let is_metavariable = text.chars().all(|c| c.is_ascii_uppercase() || c == '_');
    if value.is_harmless() || text.starts_with(['-', ' ']) || is_metavariable || code::is_type(text)
    {
        return false;
    }
    let ends_arguments = value.after().is_empty() || value.after().starts_with(" -");
    let is_about_option =
        ["option", "flag", "argument", "instead", "value"].contains(&text) || prose::is_state(text);
    value.is_quoted() || !prose::is_word(text) || (ends_arguments && !is_about_option)
}

pub(super) fn after_short_option(line: &str, word: Range<usize>) -> Option<Range<usize>> {
    let option = &line[word.clone()];
    if !option.starts_with('-') {
        return None;
    }
    let follows = |commands: &Vocabulary| {
        words_before(line, word.start)
            .take(MOST_ARGUMENTS)
            .any(|word| commands.has(word))
    };
    if option.starts_with("-p") && follows(&TAKE_JOINED_P) {
        let value = Value::read(line, word.start + "-p".len());
        return (!value.is_harmless()).then(|| value.span());
    }
    if !line[word.end..].starts_with([' ', '=']) {
        return None;
    }
    let value = Value::read(line, word.end + 1);
    let takes_password = match option {
        "-p" | "-P" => follows(&TAKE_P),
        "-a" => follows(&TAKE_A),
        "-u" | "--user" | "--proxy-user" | "--auth" => return user_password(line, &value),
        _ => false,
    };
    let is_option = value.text.starts_with('-') && !value.is_opaque();
    (takes_password && !value.is_harmless() && !is_option).then(|| value.span())
}

fn user_password(line: &str, value: &Value) -> Option<Range<usize>> {
    let (user, password) = value.text.split_once(':').unwrap_or((value.text, ""));
    let is_client = words_before(line, value.start()).any(|word| TAKE_USER.has(word));
    // Some APIs take their key as the user.
    if is_client && looks_random(user) {
        return Some(value.span());
    }
    if password.is_empty() || is_placeholder(password) || !(is_client || looks_random(password)) {
        return None;
    }
    Some(value.start() + user.len() + 1..value.span().end)
}
