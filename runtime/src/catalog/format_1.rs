//! Reads format 1, in which each tool has its own list of failures, the library's among the
//! author's.

use serde::Deserialize;

use super::record::{FailureRecord, Records, ServerSettings, ToolRecord, Words};

/// Every failure of the library's that a release wrote in format 1, as `code | message | fix`.
/// No release writes the format any more, so the list is complete and never changes.
const LIBRARY_FAILURES: &str = include_str!("format_1.txt");

#[derive(Deserialize)]
struct File<Tool> {
    settings: Option<ServerSettings>,
    tools: Vec<Tool>,
    /// Those that belong to no one tool.
    failures: Vec<FailureRecord>,
}

#[derive(Deserialize)]
struct FailuresOfTool {
    name: String,
    failures: Vec<FailureRecord>,
}

pub(super) fn read(text: &str) -> serde_json::Result<Records> {
    // Reading twice keeps an error's line, which `flatten` would move to the end of the tool.
    let file: File<ToolRecord> = serde_json::from_str(text)?;
    let lists: File<FailuresOfTool> = serde_json::from_str(text)?;

    let mut records = Records {
        settings: file.settings,
        tools: file.tools,
        ..Records::default()
    };
    records.toolfix.errors = file.failures;
    for tool in lists.tools {
        for failure in tool.failures {
            if is_librarys(&tool.name, &failure.words) {
                records.add_library_failure(&tool.name, failure);
            } else {
                records.add_authors_failure(&tool.name, failure);
            }
        }
    }
    Ok(records)
}

fn is_librarys(tool: &str, failure: &Words) -> bool {
    let fix = failure.fix.as_deref().unwrap_or("-");
    let line = format!("{} | {} | {fix}", failure.code, failure.message);
    let mut known = LIBRARY_FAILURES.lines();
    known.any(|known| known.replace("TOOL", tool) == line)
}
