//! Writes an evaluation out: as text for a terminal, as Markdown for a page, and as JSON for a
//! program.

use serde_json::{Map, Value, json};

use super::judge::Verdict;
use super::{Evaluation, Form, Outcome, Trial};
use crate::text::markdown::{fenced, inline, table};
use crate::text::words::{count, series};
use crate::text::{escape_for_terminal, json_text};

const JSON_VERSION: u32 = 1;
const NOT_JUDGED: &str = "not judged";
/// Of one speaker's part in a transcript. The JSON has all of it.
const MOST_LINES: usize = 20;

pub(crate) fn text(evaluation: &Evaluation) -> String {
    let mut lines = Vec::new();
    for trial in shown(evaluation) {
        lines.push(escape_for_terminal(&heading(trial)));
        lines.extend(transcript(trial).iter().map(|line| format!("  {line}")));
        lines.push(String::new());
    }
    lines.push(escape_for_terminal(&summary(evaluation)));
    let forms = evaluation.forms.iter();
    let totals = forms.map(|form| totals(evaluation, *form));
    for [form, cells @ ..] in [columns().map(str::to_owned)].into_iter().chain(totals) {
        let cells = cells.map(|cell| format!("{cell:>14}"));
        lines.push(format!("{form:<5}{}", cells.concat()));
    }
    lines.join("\n") + "\n"
}

pub(crate) fn markdown(evaluation: &Evaluation) -> String {
    let forms = evaluation.forms.iter();
    let mut blocks = vec![
        "# Evaluation\n".to_owned(),
        inline(&summary(evaluation)) + "\n",
        table(columns(), forms.map(|form| totals(evaluation, *form))),
    ];
    for trial in shown(evaluation) {
        blocks.push(format!("## {}\n", inline(&heading(trial))));
        blocks.push(fenced("text", &transcript(trial).join("\n")));
    }
    blocks.join("\n")
}

pub(crate) fn json(evaluation: &Evaluation) -> String {
    let mut totals = Map::new();
    for &form in evaluation.forms {
        let mut counts = Map::new();
        for verdict in Verdict::ALL.map(Some).into_iter().chain([None]) {
            counts.insert(id_of(verdict), evaluation.count(form, verdict).into());
        }
        totals.insert(form.name().to_owned(), counts.into());
    }
    let report = json!({
        "version": JSON_VERSION,
        "model": evaluation.model.name(),
        "totals": totals,
        "trials": Value::from_iter(evaluation.trials.iter().map(trial_as_json)),
    });
    json_text(&report) + "\n"
}

fn trial_as_json(trial: &Trial) -> Value {
    let scene = trial.scene;
    let mut json = json!({
        "case": scene.case.name,
        "form": trial.form.name(),
        "verdict": id_of(trial.verdict()),
        "user": scene.case.user,
        "call": { "tool": scene.case.call.tool, "arguments": scene.case.call.arguments },
        "answer": trial.form.of(&scene.answer),
    });
    match &trial.outcome {
        Outcome::NotAsked => {}
        Outcome::Failed(why) => json["error"] = json!(why),
        Outcome::Judged(step, _) => {
            let calls = step.calls.iter();
            let calls = calls.map(|it| json!({ "tool": it.tool, "arguments": it.arguments }));
            json["step"] = json!({ "words": step.words, "calls": Value::from_iter(calls) });
        }
    }
    json
}

fn name_of(verdict: Option<Verdict>) -> &'static str {
    verdict.map_or(NOT_JUDGED, Verdict::name)
}

fn id_of(verdict: Option<Verdict>) -> String {
    name_of(verdict).replace(' ', "_")
}

fn summary(evaluation: &Evaluation) -> String {
    let cases = count(evaluation.stage.scenes.len(), "case");
    format!("The next step of {}, in {cases}:", evaluation.model.name())
}

fn columns() -> [&'static str; 6] {
    let [right, same, another, gave_up] = Verdict::ALL.map(Verdict::name);
    ["text", right, same, another, gave_up, NOT_JUDGED]
}

/// One row under [`columns`].
fn totals(evaluation: &Evaluation, form: Form) -> [String; 6] {
    let total = |verdict| evaluation.count(form, verdict).to_string();
    let [right, same, another, gave_up] = Verdict::ALL.map(Some).map(total);
    let name = form.name().to_owned();
    [name, right, same, another, gave_up, total(None)]
}

/// The misses, and the trials that the model's server failed on.
fn shown<'e>(evaluation: &'e Evaluation) -> impl Iterator<Item = &'e Trial<'e>> {
    let is_shown = |trial: &&Trial| match trial.outcome {
        Outcome::NotAsked | Outcome::Judged(_, Verdict::Right) => false,
        Outcome::Failed(_) | Outcome::Judged(..) => true,
    };
    evaluation.trials.iter().filter(is_shown)
}

fn heading(trial: &Trial) -> String {
    let (verdict, form) = (name_of(trial.verdict()), trial.form.name());
    format!("{verdict} ({form}): {}", trial.scene.case.name)
}

/// Each line is escaped, and starts with its speaker, so that none can pass for another's.
fn transcript(trial: &Trial) -> Vec<String> {
    let mut lines = Vec::new();
    let mut add = |speaker: &str, text: &str| {
        let mut rest = text.lines();
        for line in rest.by_ref().take(MOST_LINES) {
            lines.push(format!("{speaker:<6} | {}", escape_for_terminal(line)));
        }
        if rest.next().is_some() {
            lines.push(format!("{speaker:<6} | …"));
        }
    };
    let scene = trial.scene;
    add("user", &scene.case.user);
    add("call", &scene.case.call.to_string());
    add("server", trial.form.of(&scene.answer));
    match &trial.outcome {
        Outcome::NotAsked => {}
        Outcome::Failed(why) => add("error", why),
        Outcome::Judged(step, _) => {
            add("says", &step.words);
            for call in &step.calls {
                add("calls", &format!("{} {}", call.tool, call.arguments));
            }
            add("right", &series(&scene.right, "or"));
        }
    }
    lines
}
