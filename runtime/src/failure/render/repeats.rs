//! The text for a call that keeps failing. A model that reads the same words sends the same call.

use super::step::SAME_ARGUMENTS;
use crate::failure::Report;
use crate::failure::report::FIX_PREFIX;

const CLOSING_STEP: &str = "If you cannot, tell the user.";

impl Report {
    /// Tells the model to stop sending the call, which has failed this many times in a row.
    pub(crate) fn mark_as_repeated(&mut self, times: u32) {
        let fix = self.facts.fix.get_or_insert_default();
        if fix.strip_suffix('.') == Some(SAME_ARGUMENTS) {
            *fix = "find another way.".to_owned();
        }
        let before_fix = self.text.rsplit_once('\n').map_or("", |(before, _)| before);
        self.text = format!(
            "{before_fix}\nThis same call has now failed {times} times. Do not send it again \
             unchanged.\n{FIX_PREFIX}{fix} {CLOSING_STEP}"
        );
        self.facts.repeats = Some(times);
    }
}
