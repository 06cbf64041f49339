//! The calls that were made, the response that each got, and how much that helps the model.

use serde_json::Value;

use super::probe::{Class, Fillers, Probe};
use super::prose::Prose;
use super::response::{CallResponse, Obstacle, ResponseKind};

/// How each finding about a valid call opens.
pub(super) const ON_A_VALID_CALL: &str = "on the valid call";
/// A refusal that has none of these words is not a validator's.
const VALIDATION_WORDS: &[&str] = &[
    "invalid",
    "valid",
    "validation",
    "validating",
    "argument",
    "arguments",
    "parameter",
    "parameters",
    "params",
    "input",
    "schema",
    "must",
    "should",
    "expected",
    "required",
    "missing",
    "too",
    "additional",
    "unrecognized",
    "deserialize",
    "unmarshal",
];

/// A model that guesses a name reads such an answer too, so it is judged even about filler.
const ABSENT: &[&str] = &[
    "not found",
    "no such",
    "not exist",
    "doesn't exist",
    "enoent",
];

/// The three things that the text of a refusal should give the model.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Checks {
    pub(super) names_argument: bool,
    pub(super) states_rule: bool,
    pub(super) gives_step: bool,
}

impl Checks {
    fn of(tool: &str, probe: &Probe, text: &str) -> Self {
        // A text that mentions the tool `get_city` has not thereby named the argument `city`.
        let prose = if tool != probe.key && Prose::new(tool).names(&probe.key) {
            Prose::new(&text.replace(tool, " "))
        } else {
            Prose::new(text)
        };
        let states_rule = probe.clues.iter().any(|clue| prose.has(clue));
        Self {
            names_argument: prose.names(&probe.key),
            states_rule,
            // "expected string, received undefined" gives no order, and yet says what to send.
            gives_step: states_rule || prose.gives_instruction(),
        }
    }

    fn count_failed(self) -> usize {
        usize::from(!self.names_argument)
            + usize::from(!self.states_rule)
            + usize::from(!self.gives_step)
    }

    /// A letter for each check that passed and a dash for each that failed, such as `A-S`.
    fn letters(self) -> String {
        let argument = if self.names_argument { 'A' } else { '-' };
        let rule = if self.states_rule { 'R' } else { '-' };
        let step = if self.gives_step { 'S' } else { '-' };
        format!("{argument}{rule}{step}")
    }
}

#[derive(Clone, Debug)]
pub(super) struct ProbeResult {
    pub(super) probe: Probe,
    pub(super) response: CallResponse,
    /// All fail unless the call was refused.
    pub(super) checks: Checks,
    /// The call was refused for something other than its break, so the checks say nothing about the
    /// server.
    pub(super) is_off_topic: bool,
    /// It is off topic, since it is about a value that the audit made up.
    pub(super) is_about_filler: bool,
}

impl ProbeResult {
    pub(super) fn new(tool: &str, probe: Probe, response: CallResponse) -> Self {
        let checks = if response.is_refusal() {
            Checks::of(tool, &probe, &response.text)
        } else {
            Checks::default()
        };
        // A tool may have a rule that its schema does not show, such as "send `id` or `name`". The
        // made-up call breaks it, and the refusal rightly asks for an argument that was left out.
        let prose = Prose::new(&response.text);
        let asks_for_another = prose.gives_instruction()
            && probe
                .unsent
                .iter()
                .any(|name| is_quoted_or_asked_for(name, &response.text));
        let is_about_filler = response.is_failure(tool, &probe.arguments)
            && !Checks::of(tool, &probe, &response.text).names_argument
            && probe
                .fillers
                .are_topic_of(&response.text.replace(tool, " "));
        Self {
            is_off_topic: is_about_filler
                || (response.is_refusal() && checks.count_failed() > 0 && asks_for_another),
            is_about_filler,
            probe,
            response,
            checks,
        }
    }

    /// Whether it reads like a failure of the tool's work, such as "There is no such reader".
    pub(super) fn reads_as_failed_work(&self) -> bool {
        self.response.kind == ResponseKind::ToolError
            && !self.checks.names_argument
            && Prose::new(&self.response.text)
                .first_of(VALIDATION_WORDS)
                .is_none()
    }

    /// 0 if the model has all that it needs, and higher the worse the response is.
    ///
    /// Each failed check adds one. The kinds are four apart, so a worse kind outweighs all three
    /// checks.
    pub(super) fn severity(&self) -> usize {
        let of_kind = match self.response.kind {
            ResponseKind::ToolError => 0,
            ResponseKind::ProtocolError(_) => 4,
            ResponseKind::Accepted => 8,
            ResponseKind::Unanswered => 12,
        };
        if self.is_off_topic {
            return of_kind;
        }
        of_kind + self.checks.count_failed()
    }
}

/// An argument may be called `type` or `value`, so the bare word counts only as one of a choice:
/// "id or name".
fn is_quoted_or_asked_for(name: &str, text: &str) -> bool {
    let is_quoted = ['`', '\'', '"']
        .iter()
        .any(|quote| text.contains(&format!("{quote}{name}{quote}")));
    let is_json = text.contains(['{', '[']);
    let prose = Prose::new(text);
    (is_quoted && !is_json) || prose.has(&format!("or {name}"))
}

/// A call that keeps the tool's schema, and so reaches the tool's own code.
#[derive(Clone, Debug)]
pub(super) struct ValidCall {
    /// As the server listed it. Escape it before printing.
    pub(super) tool: String,
    pub(super) schema: Value,
    pub(super) arguments: Value,
    pub(super) fillers: Fillers,
    pub(super) response: CallResponse,
    /// What stopped it before the tool's work.
    pub(super) obstacle: Option<Obstacle>,
}

impl ValidCall {
    /// On whatever channel.
    pub(super) fn has_failed(&self) -> bool {
        self.response.kind == ResponseKind::Unanswered
            || self.response.is_failure(&self.tool, &self.arguments)
    }

    pub(super) fn is_about_filler(&self) -> bool {
        self.obstacle.is_none()
            && self.response.is_failure(&self.tool, &self.arguments)
            && self
                .fillers
                .are_topic_of(&self.response.text.replace(&self.tool, " "))
    }

    /// The answer finds fault with the filler, which no model would have sent.
    pub(super) fn is_off_topic(&self) -> bool {
        self.is_about_filler() && Prose::new(&self.response.text).first_of(ABSENT).is_none()
    }
}

/// Whether a tool was sent every probe that its schema allows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Coverage {
    Complete,
    /// The tool was not called, or its probes were cut short.
    Incomplete,
}

/// One tool's results: a row of the report's table, which has a column for each class of probe.
#[derive(Clone, Debug)]
pub(super) struct Row {
    /// As the server listed it. Escape it before printing.
    pub(super) tool: String,
    pub(super) schema: Value,
    pub(super) results: Vec<ProbeResult>,
    pub(super) coverage: Coverage,
}

impl Row {
    /// The result that stands for a class: the most severe, and the earliest of those.
    pub(super) fn worst(&self, class: Class) -> Option<&ProbeResult> {
        // `max_by_key` gives the last of equals, hence `rev`.
        self.results
            .iter()
            .rev()
            .filter(|result| result.probe.class == class)
            .max_by_key(|result| result.severity())
    }

    pub(super) fn worst_of_each_class(&self) -> impl Iterator<Item = &ProbeResult> {
        Class::ALL.into_iter().filter_map(|class| self.worst(class))
    }

    /// The text of a cell, such as `isError ARS`.
    pub(super) fn cell(&self, class: Class) -> String {
        match self.worst(class) {
            Some(result) if result.is_off_topic => format!("{} ?", result.response.kind),
            Some(result) if result.response.is_refusal() => {
                format!("{} {}", result.response.kind, result.checks.letters())
            }
            Some(result) => result.response.kind.to_string(),
            None if self.coverage == Coverage::Complete => "n/a".to_owned(),
            None => "not called".to_owned(),
        }
    }
}
