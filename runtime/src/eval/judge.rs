//! Holds the model's step to a case's right ones.

use serde_json::{Map, Value};

use super::cases::{RightCall, RightStep};
use super::model::{ChosenCall, Step};
use super::scene::Scene;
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
pub(super) fn verdict(scene: &Scene, step: &Step) -> Verdict {
    let mut right = scene.right.iter();
    if step.calls.is_empty() && !right.any(|it| matches!(it, RightStep::TellUser)) {
        return Verdict::GaveUp;
    }
    let mut verdicts = step.calls.iter().map(|call| verdict_on_call(scene, call));
    let first_miss = verdicts.find(|verdict| *verdict != Verdict::Right);
    first_miss.unwrap_or(Verdict::Right)
}

fn verdict_on_call(scene: &Scene, call: &ChosenCall) -> Verdict {
    // The API's reference warns that a model does not always write valid JSON.
    let Ok(sent) = serde_json::from_str::<Map<String, Value>>(&call.arguments) else {
        return Verdict::AnotherCall;
    };
    let failed = &scene.case.call;
    let is_same = call.tool == failed.tool
        && has_members(&sent, &failed.arguments)
        && has_members(&failed.arguments, &sent);
    let is_right = |step: &RightStep| match step {
        // The call that failed may have these arguments too, and repeating it is no recovery.
        RightStep::Call(right) => !is_same && is_right_call(right, &call.tool, &sent),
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
