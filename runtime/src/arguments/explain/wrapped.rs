//! The line for a value that is right, but for an object round it.

use super::Explainer;
use super::wording::Advice;
use crate::arguments::path::Step;
use crate::arguments::{suggest, wrapper};
use crate::failure::{ProblemRule, Suggestion};
use crate::json::Json;
use crate::schema::{Description, Id};

impl Explainer<'_> {
    /// Says whether that was the problem.
    pub(super) fn wrapped_value(&mut self, ids: &[Id], value: &Json) -> bool {
        let name = match self.path.last() {
            Some(Step::Declared(name)) => name,
            Some(_) => "",
            None => return false,
        };
        let Some(wrapper) = wrapper::find(self.checker, ids, name, value) else {
            return false;
        };
        let Some(location) = self.count_problem() else {
            return true;
        };
        let key = self.redactor.echo(wrapper.key, self.limits.echo_chars);
        let state = if value.is_array() {
            format!("a list with each item wrapped in an object, under the key {key}")
        } else {
            format!("wrapped in an object, under the key {key}")
        };
        let can_be_offered = suggest::is_small(&wrapper.unwrapped, self.limits.echo_chars)
            && suggest::can_be_copied(&wrapper.unwrapped)
            && !self.holds_a_secret(value);
        let advice = if !wrapper.is_neutral {
            Advice::Hint("Leave the object out, if you mean only what is inside it.".into())
        } else if can_be_offered {
            Advice::Offer(Suggestion::Replacement(wrapper.unwrapped.to_value()))
        } else {
            Advice::Hint("Send what is inside, without the object.".into())
        };
        let expected = Description::words_for(self.checker, ids, None);
        self.list(location, ProblemRule::Type, &state, expected, Some(advice));
        true
    }
}
