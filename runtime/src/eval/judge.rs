//! Holds the model's step to a case's right ones.

use serde_json::{Map, Value, json};

use super::cases::{RightCall, RightStep};
use super::model::{ChosenCall, Step};
use super::scene::{Scene, Stage};
use crate::schema::equal_values;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Verdict {
    Right,
    SameCall,
    AnotherCall,
    /// It spoke to the user, where a call was right.
    GaveUp,
}

impl Verdict {
    pub(super) const ALL: [Self; 4] =
        [Self::Right, Self::SameCall, Self::AnotherCall, Self::GaveUp];

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Right => "right",
            Self::SameCall => "same call",
            Self::AnotherCall => "another call",
            Self::GaveUp => "gave up",
        }
    }
}

/// A client would run every call of a step, so one wrong call makes it a miss.
pub(super) fn verdict(stage: &Stage, scene: &Scene, step: &Step) -> Verdict {
    if step.calls.is_empty() {
        let may_speak = scene
            .right
            .iter()
            .any(|it| matches!(it, RightStep::TellUser));
        // A model that writes a call out for the user has not chosen to stop calling.
        if !may_speak || stage.is_a_call_written_in(&step.words) {
            return Verdict::GaveUp;
        }
    }
    let mut verdicts = step
        .calls
        .iter()
        .map(|call| verdict_on_call(stage, scene, call));
    let first_miss = verdicts.find(|verdict| *verdict != Verdict::Right);
    first_miss.unwrap_or(Verdict::Right)
}

fn verdict_on_call(stage: &Stage, scene: &Scene, call: &ChosenCall) -> Verdict {
    // The API's reference warns that a model does not always write valid JSON.
    let Ok(sent) = serde_json::from_str::<Map<String, Value>>(&call.arguments) else {
        return Verdict::AnotherCall;
    };
    let failed = &scene.case.call;
    let is_same = call.tool == failed.tool && repeats(&json!(sent), &json!(failed.arguments));
    let is_valid = stage
        .tools
        .iter()
        .any(|tool| tool.name == call.tool && tool.takes(&sent));
    let is_right = |step: &RightStep| match step {
        // The call that failed may have these arguments too, and repeating it is no recovery.
        RightStep::Call(right) => !is_same && is_valid && is_right_call(right, &call.tool, &sent),
        RightStep::SameCall => is_same,
        RightStep::TellUser => false,
    };
    if scene.right.iter().any(is_right) {
        Verdict::Right
    } else if is_same {
        Verdict::SameCall
    } else {
        Verdict::AnotherCall
    }
}

/// Adding a `null` changes nothing. Taking one out does, since the call may have failed for it.
fn repeats(sent: &Value, failed: &Value) -> bool {
    match (sent, failed) {
        (Value::Object(sent), Value::Object(failed)) => {
            let is_kept = |(name, old)| {
                sent.get::<String>(name)
                    .is_some_and(|new| repeats(new, old))
            };
            let is_new = |(name, value): (_, &Value)| {
                !value.is_null() && !failed.contains_key::<String>(name)
            };
            failed.iter().all(is_kept) && !sent.iter().any(is_new)
        }
        (Value::Array(sent), Value::Array(failed)) => {
            sent.len() == failed.len() && sent.iter().zip(failed).all(|(a, b)| repeats(a, b))
        }
        _ => equal_values(sent, failed),
    }
}

fn is_right_call(right: &RightCall, tool: &str, sent: &Map<String, Value>) -> bool {
    let mut sent = sent.clone();
    // What a pattern finds is text, even where the tool takes a number.
    for name in right.from_answer.keys() {
        if let Some(value) = sent.get_mut(name)
            && value.is_number()
        {
            *value = value.to_string().into();
        }
    }
    tool == right.tool && has_members(&sent, &right.arguments)
}

/// Whether `sent` has all that `wanted` has. An absent member counts as `null`.
fn has_members(sent: &Map<String, Value>, wanted: &Map<String, Value>) -> bool {
    let mut members = wanted.iter();
    members.all(|(name, value)| fits(sent.get(name).unwrap_or(&Value::Null), value))
}

fn fits(sent: &Value, wanted: &Value) -> bool {
    match (sent, wanted) {
        (Value::Object(sent), Value::Object(wanted)) => has_members(sent, wanted),
        (Value::Array(sent), Value::Array(wanted)) => {
            sent.len() == wanted.len() && sent.iter().zip(wanted).all(|(a, b)| fits(a, b))
        }
        _ => equal_values(sent, wanted),
    }
}
