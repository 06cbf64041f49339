//! The command `toolfix eval`.

use std::env::{self, VarError};
use std::process::ExitCode;

use super::credentials::Credentials;
use super::options::{EvalOptions, ReportFormat};
use super::{HAS_FINDINGS, block_on, interruption, json_file, print, target};
use crate::audit::AuditError;
use crate::audit::remote::{Session, Target, Variable};
use crate::eval::{CaseFile, Evaluation, Form, KEY_VARIABLE, Model, ModelSettings, Stage, report};

pub(super) fn run(options: &EvalOptions) -> Result<ExitCode, AuditError> {
    let file: CaseFile = json_file::read_strictly(&options.cases)?;
    file.check()
        .map_err(|why| format!("in `{}`, {why}", options.cases.display()))?;
    let key = key()?;
    let mut target = target(&options.server)?;
    let credentials = Credentials::with_key(&target, key.as_deref());
    if let Target::Stdio(launch) = &mut target {
        // The server inherits our environment, and has no business with the model's key.
        let (name, value) = (KEY_VARIABLE.to_owned(), String::new());
        launch.variables.insert(0, Variable { name, value });
    }
    let model = Model::new(ModelSettings {
        url: options.model_url.clone(),
        name: options.model.clone(),
        key,
        parameters: options.parameters.clone(),
        timeout: options.model_timeout,
    })?;
    let session = Session::new(target, options.server.timeout);
    block_on(evaluate(session, &file, &model, options, &credentials))
        .map_err(|error| credentials.hide_in_error(error))
}

fn key() -> Result<Option<String>, String> {
    match env::var(KEY_VARIABLE) {
        Ok(key) if key.trim().is_empty() => Ok(None),
        Ok(key) => Ok(Some(key.trim().to_owned())),
        Err(VarError::NotPresent) => Ok(None),
        Err(VarError::NotUnicode(_)) => Err(format!("{KEY_VARIABLE} is not text")),
    }
}

/// Once the model has been asked, the report is printed however the run ends.
async fn evaluate(
    mut session: Session,
    file: &CaseFile,
    model: &Model,
    options: &EvalOptions,
    credentials: &Credentials,
) -> Result<ExitCode, AuditError> {
    const INTERRUPTED: &str = "the evaluation was interrupted";

    // One listener serves both halves, so that a signal between them is not lost. It is polled
    // first, which installs its handlers before the server starts.
    let mut interrupted = std::pin::pin!(interruption());
    let stage = tokio::select! {
        biased;
        () = &mut interrupted => Err(INTERRUPTED.to_owned().into()),
        stage = Stage::set(&mut session, file, |text| credentials.hide(text)) => stage,
    };
    session.close().await;
    let stage = stage?;

    let forms: &[Form] = if options.bare {
        &[Form::Whole, Form::Bare]
    } else {
        &[Form::Whole]
    };
    let mut evaluation = Evaluation::new(&stage, model, forms);
    let ending = tokio::select! {
        () = interrupted => Err(INTERRUPTED.to_owned()),
        ending = evaluation.run() => ending,
    };
    print(&credentials.hide(&match options.format {
        ReportFormat::Text => report::text(&evaluation),
        ReportFormat::Json => report::json(&evaluation),
        ReportFormat::Markdown => report::markdown(&evaluation),
    }))?;
    ending?;
    if evaluation.reaches(options.threshold) {
        Ok(ExitCode::SUCCESS)
    } else {
        Ok(HAS_FINDINGS.into())
    }
}
