//! Steps that only a person can take: a command, a setting, a flag, a variable or a web page.

use super::echoes::Echoes;
use crate::audit::finding::{Fault, says};
use crate::audit::prose::{Prose, may_precede_order, without};
use crate::audit::rule::Rule;

/// Each row is a list of phrases.
const FOR_A_PERSON: &[&str] = &[
    "in a terminal, in your terminal, in the terminal, command line, sudo, chmod, auth login",
    "npm install, pip install, brew install, apt install, apt get install, cargo install, npx",
    "docker run, please install, install it, run npm, run the following command, run this command",
    "environment variable, environment variables, env var, env vars, env variable, env file",
    "config file, configuration file, server config, server configuration, server settings",
    "in config, in the config, in your config, in the configuration, in your configuration",
    "client config, client configuration, mcp config, mcp configuration, mcp json, settings json",
    "in settings, in the settings, in your settings, open settings, go to settings, under settings",
    "system settings, in preferences, in the preferences, extension settings",
    "system preferences, enable the setting",
    "restart the server, restart the mcp server, restart the client, restart the app",
    "settings page, billing page, web page, website, in a browser, in your browser",
    "in the dashboard, upgrade your plan, log in, sign in",
    "visit https, open https, go to https, visit http",
];
/// These turn a step for a person into one that the model can take.
const ASKS_THE_USER: &[&str] = &[
    "ask the user",
    "tell the user",
    "inform the user",
    "let the user know",
    "have the user",
    "the user must",
    "the user needs to",
    "ask them",
    "ask your user",
    "prompt the user",
    "instruct the user",
    "notify the user",
    "advise the user",
    "report this to the user",
    "the user should",
    "the user has to",
];
const BEFORE_A_VARIABLE: &[&str] = &[
    "set",
    "setting",
    "unset",
    "export",
    "configure",
    "define",
    "missing",
];
const AFTER_A_VARIABLE: &[&str] = &[
    "is not set",
    "not set",
    "is set",
    "is unset",
    "must be set",
    "is not configured",
    "not configured",
    "is missing",
    "is required",
    "is defined",
    "in the env",
    "env",
];
/// Beside one of these, a name in capitals is part of the data.
const BESIDE_DATA: &[&str] = &["column", "field", "table", "argument", "parameter"];
const BEFORE_A_FLAG: &[&str] = &[
    "with", "without", "pass", "use", "add", "set", "remove", "enable", "requires", "via",
];
/// Through such an argument a model can pass a flag itself.
const FLAG_ARGUMENTS: &[&str] = &["args", "flags", "command"];
const SETTINGS_FILES: &[&str] = &[".env", ".toml", ".ini", ".conf"];

pub(super) fn asks_the_user(text: &str) -> bool {
    Prose::new(text).first_of(ASKS_THE_USER).is_some()
}

pub(super) fn for_a_person(text: &str, echoes: &Echoes<'_>) -> Option<Fault> {
    if asks_the_user(text) {
        return None;
    }
    // "Not found in the config" says where the tool looked.
    let prose = Prose::new(&without(text, &["not found in"]));
    let phrases = FOR_A_PERSON.iter().flat_map(|row| row.split(", "));
    let mut steps = Vec::from_iter(command(text));
    steps.extend(phrases.filter(|phrase| prose.has(phrase)));
    let words = Vec::from_iter(text.split_whitespace());
    steps.extend((0..words.len()).filter_map(|at| step_at(&words, at, echoes)));
    let step = steps.into_iter().find(|step| !echoes.has(step))?;
    Some(says(Rule::NeedsAPerson, step))
}

/// In "run `gh auth`" the code is a shell command and not a tool, since a tool's name has no space
/// in it.
fn command(text: &str) -> Option<&str> {
    for (quote, end) in [('`', '`'), ('\'', '\''), ('"', '"'), (':', '\n')] {
        for (at, _) in text.match_indices(quote) {
            let lead = text[..at].trim_end();
            let (before, verb) = lead.rsplit_once(char::is_whitespace).unwrap_or(("", lead));
            let code = text[at + 1..].split(end).next().unwrap_or_default().trim();
            let is_order = match quote {
                // "Last run: 3 days ago"
                ':' => verb == "Run" || (verb == "run" && before.ends_with(',')),
                // The verb is not itself in quotes, as the name of a tool would be.
                _ => {
                    let verb = verb.trim_matches(['(', ':']).to_lowercase();
                    text[..at].ends_with(' ') && matches!(verb.as_str(), "run" | "execute")
                }
            };
            let line = text[..lead.len() - verb.len()].rsplit('\n').next();
            if is_order && may_precede_order(line.unwrap_or_default()) && is_for_a_shell(code) {
                return Some(code);
            }
        }
    }
    None
}

/// Neither `find(a, b)` nor `SHOW TABLES` is.
fn is_for_a_shell(code: &str) -> bool {
    code.split_once(' ').is_some_and(|(program, _)| {
        !program.contains('(') && !program.chars().all(|c| c.is_ascii_uppercase())
    })
}

/// The word without quotes or punctuation round it.
fn bare(word: &str) -> &str {
    word.trim_start_matches(['`', '\'', '"', '(', '$'])
        .trim_end_matches(['`', '\'', '"', ')', '.', ',', ';', ':', '!'])
}

/// The word at this place, if the words round it make it a step.
fn step_at<'a>(words: &[&'a str], at: usize, echoes: &Echoes<'_>) -> Option<&'a str> {
    let (word, has_value) = match bare(words[at]).split_once('=') {
        Some((name, _)) => (name, true),
        None => (bare(words[at]), false),
    };
    let is_article = |word: &String| matches!(word.as_str(), "the" | "a" | "your");
    let before = words[..at].iter().rev().map(|it| bare(it).to_lowercase());
    let before = before
        .take(2)
        .find(|it| !is_article(it))
        .unwrap_or_default();
    let before = before.as_str();
    let after = &words[at + 1..words.len().min(at + 4)];
    let next = after.first().copied().unwrap_or_default();

    let is_set = has_value && matches!(before, "set" | "export");
    let is_step = if is_in_capitals(word) && (word.contains('_') || is_set) {
        let is_data = BESIDE_DATA.contains(&before) || BESIDE_DATA.contains(&bare(next));
        let after = Prose::new(&after.join(" "));
        !is_data
            && (BEFORE_A_VARIABLE.contains(&before)
                || (has_value && before == "with")
                || words[..at].last() == Some(&"your")
                || AFTER_A_VARIABLE.iter().any(|it| after.starts_with(it)))
    } else if let Some(name) = word.strip_prefix("--") {
        name.starts_with(char::is_alphabetic)
            && (BEFORE_A_FLAG.contains(&before) || matches!(bare(next), "flag" | "option"))
            && !FLAG_ARGUMENTS.iter().any(|name| echoes.has(name))
    } else if words[at].eq_ignore_ascii_case("click") {
        // An order, and no member of an enum: "click Allow", "click the link".
        let has_object = matches!(next, "on" | "the" | "here")
            || next.starts_with(|c: char| c.is_uppercase() || "\"'".contains(c));
        has_object && may_precede_order(&words[at.saturating_sub(2)..at].join(" "))
    } else if word == "settings" {
        // "Enable it in the plugin's settings"
        words[at.saturating_sub(3)..at].contains(&"in") && changes_something(&words[..at])
    } else {
        let name = word.rsplit(['/', '\\']).next().unwrap_or_default();
        let holds_settings = name.contains("config.")
            || name.contains("settings.")
            || SETTINGS_FILES.iter().any(|ending| name.ends_with(ending));
        holds_settings
            && (matches!(before, "edit" | "update")
                || matches!(before, "in" | "to") && changes_something(&words[..at]))
    };
    is_step.then_some(word)
}

/// Whether the last few words have a verb for changing a setting.
fn changes_something(words: &[&str]) -> bool {
    const VERBS: &[&str] = &["set", "add", "enable", "raise", "increase", "change"];
    let mut recent = words.iter().rev().take(8);
    recent.any(|word| VERBS.contains(&word.to_lowercase().as_str()))
}

/// Spelt as `API_KEY` is.
fn is_in_capitals(word: &str) -> bool {
    let is_part = |c: char| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_';
    word.len() > 2 && word.starts_with(char::is_alphabetic) && word.chars().all(is_part)
}
