//! A failure as it was really sent, with its values filled in.

use serde_json::Value;

use super::echoes::Echoes;
use super::leaks::internals;
use super::person::for_a_person;
use super::wording::{about_accounts, vague, without_report};
use crate::audit::finding::{Fault, Finding, says};
use crate::audit::rule::Rule;
use crate::{Caller, ProblemRule, Report, Then, ToolInfo, Toolset};

/// Applies the rules about text to a failure of `tool`.
pub(crate) fn rendered(
    toolset: &Toolset,
    caller: &Caller,
    tool: &str,
    report: &Report,
) -> Vec<Finding> {
    let is_known = |name: &str| {
        report.tools().iter().any(|linked| linked == name)
            || toolset.list(caller).any(|other| is_word_of(other, name))
    };
    let mut fixes = vec![report.fix().unwrap_or(report.text())];
    for problem in report.problems() {
        if problem.rule() == Some(ProblemRule::Check) {
            fixes.push(problem.expected());
        }
    }

    let info = toolset.list(caller).find(|info| info.name() == tool);
    let schema = info.map_or(&Value::Null, ToolInfo::input_schema);
    let echoes = Echoes::of(tool, schema, &Value::Null);
    let mut faults = Vec::new();
    for fix in fixes {
        faults.extend(vague(fix));
        if report.then() != Some(Then::AskUser) {
            faults.extend(for_a_person(fix, &echoes));
        }
        faults.extend(empty_choice(fix));
        faults.extend(absent_tool(fix, Sentence::Fix, is_known));
    }
    let message = report.message().unwrap_or_default();
    faults.extend(absent_tool(message, Sentence::Message, is_known));
    let text = without_report(report.text(), report.code());
    faults.extend(internals(&text));
    faults.extend(about_accounts(&text));

    let code = report.code().unwrap_or_default();
    Finding::of_faults(tool, &format!("the failure `{code}` "), faults)
}

/// Whether this is the tool's name, or a name or a value in one of its schemas.
fn is_word_of(tool: &ToolInfo, word: &str) -> bool {
    let schemas = serde_json::json!([tool.input_schema(), tool.output_schema()]);
    tool.name() == word || schemas.to_string().contains(&format!("\"{word}\""))
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Sentence {
    Message,
    Fix,
}

/// A fix that offers a list with nothing in it: "use one of none", or "choose from []".
fn empty_choice(fix: &str) -> Option<Fault> {
    let fix = fix.to_lowercase();
    for opening in ["one of", "any of", "choose from", "pick from"] {
        for (at, _) in fix.match_indices(opening) {
            let rest = &fix[at + opening.len()..];
            let choices = rest.split(['.', ';']).next().unwrap_or_default();
            let choices = choices.split(", or ").next().unwrap_or_default();
            if matches!(choices.trim_matches([' ', ':']), "none" | "[]")
                || rest.trim_matches([' ', ':', '.']).is_empty()
            {
                return Some(says(Rule::EmptyChoice, &format!("{opening}{choices}")));
            }
        }
    }
    None
}

/// A name in backticks that reads as a tool's, and is neither a tool nor a word of any schema.
///
/// After "call" any name reads so. Elsewhere it could as well be a value, so it must have a `_`. A
/// message often quotes what it is about, so there it must also follow a word such as "with".
fn absent_tool(text: &str, sentence: Sentence, is_known: impl Fn(&str) -> bool) -> Option<Fault> {
    let pieces: Vec<_> = text.split('`').collect();
    for pair in pieces.chunks_exact(2) {
        let (before, name) = (pair[0].to_lowercase(), pair[1]);
        let reads_as_tool = match before.split_whitespace().next_back() {
            Some("call" | "calling" | "run" | "tool") => true,
            Some("with" | "use" | "using" | "via" | "from" | "try" | "see") => name.contains('_'),
            _ => sentence == Sentence::Fix && name.contains('_'),
        };
        let is_name = name.starts_with(|c: char| c.is_ascii_lowercase())
            && name
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || "_-".contains(c));
        if reads_as_tool && is_name && !is_known(name) {
            return Some((
                Rule::AbsentTool,
                format!("names `{name}`, which is no tool of its caller's"),
            ));
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::rendered;
    use crate::{Caller, Report, Tool, Toolset};

    fn rules_of(fix: &str) -> Vec<String> {
        let schema =
            json!({ "type": "object", "properties": { "page_size": { "type": "integer" } } });
        let tool = Tool::dynamic("list_notes", "List the notes.", schema, |_, _| async {}).unwrap();
        let toolset = Toolset::builder().tools([tool]).build().unwrap();
        let report = Report::read(
            format!("No such note.\nFix: {fix}"),
            &serde_json::Value::Null,
        );
        let findings = rendered(&toolset, &Caller::local(), "list_notes", &report);
        findings
            .iter()
            .map(|finding| finding.rule().to_owned())
            .collect()
    }

    #[test]
    fn what_was_really_sent_is_reviewed() {
        for (fix, rule) in [
            (
                "use one of none. Then call `list_notes` again.",
                "empty-choice",
            ),
            ("choose from [].", "empty-choice"),
            ("write it with `save_note`.", "absent-tool"),
            ("call `save` first.", "absent-tool"),
            ("try again later.", "vague-fix"),
            ("read /var/lib/notes.db.", "leaks-internals"),
            ("use redis://:hunter2@cache.", "leaks-internals"),
        ] {
            assert_eq!(rules_of(fix), [rule], "{fix}");
        }
        for fix in [
            "use one of none, some.",
            "find it with `list_notes`.",
            "try with `page_size` 5.",
            "use `draft`.",
            "use db1.internal:5432.",
        ] {
            assert!(rules_of(fix).is_empty(), "{fix}");
        }
    }
}
