//! The text for a call that keeps failing. A model that reads the same words sends the same call.

use super::step::SAME_ARGUMENTS;
use crate::failure::Report;
use crate::failure::report::FIX_PREFIX;

const COUNT_OPENING: &str = "This same call has now failed";
const ANOTHER_WAY: &str = "find another way.";
const CLOSING_STEP: &str = "If you cannot, tell the user.";

impl Report {
    /// Tells the model to stop sending the call, which has failed this many times in a row.
    pub(crate) fn mark_as_repeated(&mut self, times: u32) {
        let fix = self.facts.fix.get_or_insert_default();
        if fix.strip_suffix('.') == Some(SAME_ARGUMENTS) {
            *fix = ANOTHER_WAY.to_owned();
        }
        let before_fix = self.text.rsplit_once('\n').map_or("", |(before, _)| before);
        self.text = format!(
            "{before_fix}\n{COUNT_OPENING} {times} times. Do not send it again unchanged.\n\
             {FIX_PREFIX}{fix} {CLOSING_STEP}"
        );
        self.facts.repeats = Some(times);
    }

    /// Takes another server's count out. That server sees all callers of a gateway as one, so its
    /// count would tell each of them about the others' calls.
    pub(crate) fn without_repeats(&self) -> Self {
        let mut report = self.clone();
        if report.facts.repeats.take().is_none() {
            return report;
        }
        let lines = self.text.lines();
        let kept = lines.filter(|line| !line.starts_with(COUNT_OPENING));
        report.text = Vec::from_iter(kept).join("\n");
        if report.facts.fix.as_deref() == Some(ANOTHER_WAY) {
            report.facts.fix = Some(format!("{SAME_ARGUMENTS}."));
        }
        report
    }
}
