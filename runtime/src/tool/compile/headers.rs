//! The arguments that HTTP clients mirror into headers.

use serde_json::Value;

use crate::grammar::{HEADER_NAME_RULE, is_header_name};
use crate::schema::{HEADER, View};

#[derive(Debug)]
pub(crate) struct Mirrored {
    /// What follows `Mcp-Param-`.
    pub(crate) header: String,
    pub(crate) path: Vec<String>,
}

/// Finds them in an advertised schema. A client must drop a tool that breaks the protocol's rules
/// for them.
pub(crate) fn mirrored(schema: &Value, problems: &mut Vec<String>) -> Vec<Mirrored> {
    let mut found = Vec::new();
    visit(View::of(schema), Some(&[]), &mut found, problems);
    found
}

/// `path` holds the property names that lead here. It is `None` under any other keyword.
fn visit(
    schema: View<'_>,
    path: Option<&[String]>,
    found: &mut Vec<Mirrored>,
    problems: &mut Vec<String>,
) {
    if let Some(header) = schema.get(HEADER) {
        match check(header, schema, path, found) {
            Ok(mirrored) => found.push(mirrored),
            Err(problem) => problems.push(problem),
        }
    }
    for child in schema.children() {
        let path = match (path, child.keyword, child.name) {
            (Some(path), "properties", Some(name)) => Some([path, &[name.to_owned()]].concat()),
            _ => None,
        };
        visit(child.schema, path.as_deref(), found, problems);
    }
}

fn check(
    header: &Value,
    schema: View<'_>,
    path: Option<&[String]>,
    others: &[Mirrored],
) -> Result<Mirrored, String> {
    let name = header.as_str().unwrap_or_default();
    if !is_header_name(name) {
        return Err(format!(
            "{header} cannot be a header's name: {HEADER_NAME_RULE}"
        ));
    }
    if !schema
        .types()
        .any(|name| matches!(name, "string" | "integer" | "boolean"))
    {
        return Err(format!(
            "the header {header} needs a string, an integer or a boolean"
        ));
    }
    if others
        .iter()
        .any(|other| other.header.eq_ignore_ascii_case(name))
    {
        return Err(format!("two arguments are sent as the header {header}"));
    }
    match path {
        Some(path) if !path.is_empty() => Ok(Mirrored {
            header: name.to_owned(),
            path: path.to_vec(),
        }),
        _ => Err(format!(
            "the header {header} must be reached by `properties` alone, not through a list or a union"
        )),
    }
}
