//! The keys that some clients add to a call's arguments for their own use.

use super::path::Step;
use super::resolve::Resolved;
use super::{Repair, RepairKind, repairs};
use crate::json::{Fields, Json};
use crate::schema::Checker;
use crate::text::near::{closest, same_but_for_style, shares_words};

/// Removes the clients' keys that the schema does not accept, and says whether there were any.
pub(super) fn remove(checker: &Checker, arguments: &mut Json, repaired: &mut Vec<Repair>) -> bool {
    let Json::Object(fields) = &*arguments else {
        return false;
    };
    let mut validator = checker.validator();
    let resolved = Resolved::new(checker, &mut validator, &[checker.root], arguments);
    let mut unwanted = Vec::new();
    for (key, value) in fields {
        if is_one(key, fields, &resolved) && !validator.passes_all(&resolved.field(key).ids, value)
        {
            repairs::record(repaired, &[Step::Sent(key)], RepairKind::ClientKeyDropped);
            unwanted.push(key.to_owned());
        }
    }
    if let Json::Object(fields) = arguments {
        fields.retain(|key| !unwanted.iter().any(|it| it == key));
    }
    !unwanted.is_empty()
}

/// Whether this top-level key is a client's own, and cannot have been meant for the tool.
pub(super) fn is_one(key: &str, arguments: &Fields, resolved: &Resolved) -> bool {
    is_added_by_a_client(key, arguments, resolved) && !is_near_miss(key, arguments, resolved)
}

/// Each arm can go once its client stops adding the key.
fn is_added_by_a_client(key: &str, arguments: &Fields, resolved: &Resolved) -> bool {
    match key {
        // Gemini CLI adds this to each tool's schema for its own scheduler, and forwards it to the
        // server.
        "wait_for_previous" => true,
        // n8n's MCP Client Tool node adds `toolCallId` and `tool`, and is reported to add more keys
        // when a chat starts the workflow. All but the first are ordinary names, so they count only
        // beside `toolCallId`.
        "toolCallId" | "sessionId" | "chatInput" | "action" | "tool" => {
            arguments.contains_key("toolCallId")
        }
        // A placeholder for tools that take nothing, described as "Dummy parameter for no-parameter
        // tools". Many public servers declare it too. Which client adds it is not confirmed.
        "random_string" => resolved.names_in_any_branch().is_empty(),
        _ => false,
    }
}

/// Whether the model may have written the key for a declared one, as `sessionId` for `session_id`.
fn is_near_miss(key: &str, arguments: &Fields, resolved: &Resolved) -> bool {
    let mut spellings = resolved.names_in_any_branch();
    // Any key that ends in `Id` shares a word with `id`, which tells nothing.
    let stands_for_an_absent_name = spellings.iter().any(|&name| {
        name != "id" && arguments.get(name).is_none_or(Json::is_null) && shares_words(name, key)
    });
    for property in resolved.declared().chain(resolved.declared_in_branches()) {
        spellings.extend(property.aliases.iter().map(String::as_str));
    }
    stands_for_an_absent_name
        || spellings.into_iter().any(|name| {
            same_but_for_style(name, key) || closest(key, std::iter::once(name)).is_some()
        })
}
