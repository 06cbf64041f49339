//! Which sort of rule a value breaks.

use crate::failure::ProblemRule;
use crate::json::Json;
use crate::schema::{Checker, Id, Node, Types};

/// The rule that a failing value breaks. In a union, the branches that allow its type must agree.
pub(super) fn broken_by(checker: &Checker, ids: &[Id], value: &Json) -> ProblemRule {
    let sent_type = Types::of(value);
    if !checker.allowed_types(ids).has_any(sent_type) {
        return ProblemRule::Type;
    }
    let mut validator = checker.validator();
    let mut broken = None;
    for id in checker.with_branches(ids) {
        if !checker[id].allowed_types.has_any(sent_type) || validator.passes_itself(id, value) {
            continue;
        }
        let rule = own_rule(&checker[id], value);
        if broken.is_some_and(|earlier| earlier != rule) {
            return ProblemRule::Other;
        }
        broken = Some(rule);
    }
    broken.unwrap_or(ProblemRule::Other)
}

/// The first of the node's own rules that the value breaks, given that it breaks one.
fn own_rule(node: &Node, value: &Json) -> ProblemRule {
    if !node.has_member(value) {
        return ProblemRule::Member;
    }
    if value.is_number() && node.number.is_some() {
        return ProblemRule::Range;
    }
    if let (Json::String(text), Some(rules)) = (value, &node.text) {
        if !rules.length.contains(&text.chars().count()) {
            return ProblemRule::Length;
        }
        if rules.format.is_some_and(|format| !format.matches(text)) {
            return ProblemRule::Format;
        }
        if rules.pattern.is_some() {
            return ProblemRule::Pattern;
        }
    }
    if let (Json::Array(items), Some(rules)) = (value, &node.list)
        && !rules.length.contains(&items.len())
    {
        return ProblemRule::Length;
    }
    if let (Json::Object(fields), Some(rules)) = (value, &node.object)
        && !rules.size.contains(&fields.len())
    {
        return ProblemRule::Length;
    }
    ProblemRule::Other
}
