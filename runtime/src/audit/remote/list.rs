//! A server's `tools/list`.

use std::collections::HashSet;

use serde_json::{Value, json};

use super::session::Session;
use crate::audit::Finding;
use crate::audit::review::{Entry, listing, whole_list};
use crate::audit::rule::Rule;

const MOST_PAGES: usize = 1000;

pub(crate) struct ListedTool {
    pub(crate) name: String,
    /// As the server sent it, which may not be as the protocol says.
    entry: Value,
}

impl ListedTool {
    pub(crate) fn input_schema(&self) -> &Value {
        &self.entry["inputSchema"]
    }

    pub(crate) fn description(&self) -> &str {
        self.entry["description"].as_str().unwrap_or_default()
    }

    pub(super) fn name_and_schema(&self) -> String {
        format!("{} {}", self.name, self.input_schema())
    }

    pub(super) fn has_read_only_hint(&self) -> bool {
        self.entry["annotations"]["readOnlyHint"] == true
    }

    pub(super) fn has_destructive_hint(&self) -> bool {
        self.entry["annotations"]["destructiveHint"] == true
    }
}

/// The tools of every page.
///
/// The protocol makes `""` a cursor like any other, so it is followed. Some servers write it for
/// "no more", and then refuse it or take it for the start. So the list also ends if it brings an
/// error, or nothing but known tools.
pub(crate) async fn fetch(session: &mut Session) -> Result<Vec<ListedTool>, String> {
    let mut tools: Vec<ListedTool> = Vec::new();
    let mut params = json!({});
    for _ in 0..MOST_PAGES {
        let may_be_past_end = params["cursor"] == "";
        let response = session.request("tools/list", params.clone()).await;
        let (page, next_cursor) = match response.and_then(|response| read_page(&response)) {
            Ok(page) => page,
            Err(_) if may_be_past_end => return Ok(tools),
            Err(why) => return Err(why),
        };
        let is_known = |tool: &ListedTool| tools.iter().any(|known| known.name == tool.name);
        if may_be_past_end && !page.is_empty() && page.iter().all(is_known) {
            return Ok(tools);
        }
        tools.extend(page);
        match next_cursor.as_deref() {
            None => return Ok(tools),
            Some("") if may_be_past_end => return Ok(tools),
            Some(cursor) if params["cursor"] == cursor => break,
            Some(cursor) => params = json!({ "cursor": cursor }),
        }
    }
    Err("its pages never end".to_owned())
}

/// Its tools, and the cursor of the next page.
fn read_page(response: &Value) -> Result<(Vec<ListedTool>, Option<String>), String> {
    if let Some(refusal) = response["error"]["message"].as_str() {
        return Err(format!("the server answered: {refusal}"));
    }
    let entries = response["result"]["tools"]
        .as_array()
        .ok_or("the answer has no `tools`")?;
    let mut tools = Vec::new();
    for entry in entries {
        let name = entry["name"].as_str().ok_or("a tool has no `name`")?;
        tools.push(ListedTool {
            name: name.to_owned(),
            entry: entry.clone(),
        });
    }
    let next_cursor = response["result"]["nextCursor"].as_str();
    Ok((tools, next_cursor.map(str::to_owned)))
}

pub(super) fn review(tools: &[ListedTool]) -> Vec<Finding> {
    let mut findings = Vec::new();
    let mut names = HashSet::new();
    let mut list = Vec::new();
    for tool in tools {
        let description = tool.description();
        let output = tool.entry.get("outputSchema").filter(|it| !it.is_null());
        findings.extend(listing(
            &tool.name,
            description,
            tool.input_schema(),
            output,
        ));
        list.push(Entry {
            name: &tool.name,
            description,
            input: tool.input_schema(),
            output,
        });
        if !names.insert(&tool.name) {
            findings.push(Finding::new(
                Rule::ToolName,
                Some(&tool.name),
                "another tool has the same name",
            ));
        }
    }
    findings.extend(whole_list(&list));
    findings
}
