//! `toolfix eval`: whether a model takes the right step after it reads a server's answer.
//!
//! 1. `cases` is the file that the user writes.
//! 2. `scene` makes each case's call. They all come first, so that a mistake in the last case costs
//!    no request to the model, and the server is closed before the model chooses any call.
//! 3. `model` asks for the next step, and `judge` holds that to the case.
//! 4. `report` writes the trials out.

mod cases;
mod judge;
mod model;
pub(crate) mod report;
mod scene;
mod tool;

pub(crate) use self::cases::CaseFile;
use self::judge::Verdict;
pub(crate) use self::model::{KEY_VARIABLE, Model, ModelSettings};
use self::model::{ModelError, Step};
use self::scene::Scene;
pub(crate) use self::scene::Stage;
use crate::audit::remote::ProgressLine;

/// How much of the server's answer the model is shown.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Form {
    Whole,
    /// Only its first line.
    Bare,
}

impl Form {
    fn name(self) -> &'static str {
        match self {
            Self::Whole => "whole",
            Self::Bare => "bare",
        }
    }

    fn of(self, answer: &str) -> &str {
        match self {
            Self::Whole => answer,
            Self::Bare => answer.trim_start().lines().next().unwrap_or_default(),
        }
    }
}

/// One case, in one form.
struct Trial<'a> {
    scene: &'a Scene<'a>,
    form: Form,
    outcome: Outcome,
}

enum Outcome {
    NotAsked,
    /// The model's server gave no step, for this reason. That is no miss.
    Failed(String),
    Judged(Step, Verdict),
}

impl Trial<'_> {
    fn verdict(&self) -> Option<Verdict> {
        match self.outcome {
            Outcome::Judged(_, verdict) => Some(verdict),
            Outcome::NotAsked | Outcome::Failed(_) => None,
        }
    }
}

/// Every trial of a run. It can be reported at any point, so a run that stops early loses nothing.
pub(crate) struct Evaluation<'a> {
    stage: &'a Stage<'a>,
    model: &'a Model,
    forms: &'a [Form],
    trials: Vec<Trial<'a>>,
}

impl<'a> Evaluation<'a> {
    pub(crate) fn new(stage: &'a Stage<'a>, model: &'a Model, forms: &'a [Form]) -> Self {
        let mut trials = Vec::new();
        for scene in &stage.scenes {
            // The forms of a case are side by side, so that a model's server can reuse its prefix.
            for &form in forms {
                trials.push(Trial {
                    scene,
                    form,
                    outcome: Outcome::NotAsked,
                });
            }
        }
        Self {
            stage,
            model,
            forms,
            trials,
        }
    }

    /// Asks the model for each step. It is an error if any could not be judged.
    pub(crate) async fn run(&mut self) -> Result<(), String> {
        let mut progress = ProgressLine::new();
        let total = self.trials.len();
        let mut first_failure = None;
        for (index, trial) in self.trials.iter_mut().enumerate() {
            let name = &trial.scene.case.name;
            let form = trial.form.name();
            progress.show(&format!("Step {} of {total}: {name} ({form})", index + 1));
            let request = self.model.request(self.stage, trial.scene, trial.form);
            match self.model.ask(&request, self.stage, &mut progress).await {
                Ok(mut step) => {
                    let verdict = judge::verdict(self.stage, trial.scene, &step);
                    self.model.hide_key_in(&mut step);
                    trial.outcome = Outcome::Judged(step, verdict);
                }
                Err(ModelError::ThisRequest(why)) => {
                    first_failure.get_or_insert(format!("`{name}` could not be judged: {why}"));
                    trial.outcome = Outcome::Failed(why);
                }
                Err(ModelError::AnyRequest(why)) => {
                    trial.outcome = Outcome::Failed(why.clone());
                    return Err(format!("stopped at `{name}`: {why}"));
                }
            }
        }
        first_failure.map_or(Ok(()), Err)
    }

    /// Whether at least this share of the cases is right with the whole text.
    pub(crate) fn reaches(&self, percent: u8) -> bool {
        let right = self.count(Form::Whole, Some(Verdict::Right));
        right * 100 >= self.stage.scenes.len() * usize::from(percent)
    }

    /// `None` counts the trials that were not judged.
    fn count(&self, form: Form, verdict: Option<Verdict>) -> usize {
        let is_counted = |trial: &&Trial| trial.form == form && trial.verdict() == verdict;
        self.trials.iter().filter(is_counted).count()
    }
}
