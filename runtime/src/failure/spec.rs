//! The constant tables that `#[derive(ToolFailure)]` writes.

use std::time::Duration;

use super::{Kind, Then};
use crate::redact::Redaction;

/// All that the source shows of one variant.
#[derive(Debug)]
pub struct FailureSpec {
    pub code: &'static str,
    /// What the model is told. A server fault has none.
    pub template: Option<Template>,
}

#[derive(Debug)]
pub struct Template {
    /// Such as `BookingError::SoldOut`. A built-in failure has none.
    pub variant: Option<&'static str>,
    pub kind: Kind,
    pub then: Then,
    pub message: &'static [Piece],
    /// Alternatives. With none, the library gives a fix that suits the closing step.
    pub fixes: &'static [FixTemplate],
    pub param: Option<Source<&'static [&'static str]>>,
    pub retry_after: Option<Source<Duration>>,
    /// The variant's fields, for the catalogue.
    pub fields: &'static [FieldSpec],
}

/// How a field reaches the model, beyond what the templates say.
#[derive(Debug)]
pub struct FieldSpec {
    pub name: &'static str,
    /// The format spec of each of its placeholders, such as `.2`, or `""` for none.
    pub formats: &'static [&'static str],
    pub is_detail: bool,
    pub redaction: Redaction,
}

#[derive(Debug)]
pub struct FixTemplate {
    pub pieces: &'static [Piece],
    /// The source of its `when`, for the catalogue.
    pub when: Option<&'static str>,
    /// It is shown only if no other fix is left.
    pub is_otherwise: bool,
}

#[derive(Debug)]
pub enum Piece {
    Words(&'static str),
    /// A field's name, and its place among the values that fill the spec.
    Field(&'static str, usize),
    /// The path of a tool.
    Link(&'static str),
    /// The name of the tool that was called.
    CalledTool,
}

/// Where a value comes from: the attribute itself, or the field of this name.
#[derive(Clone, Copy, Debug)]
pub enum Source<T> {
    Fixed(T),
    Field(&'static str),
}

impl FailureSpec {
    pub const fn internal(code: &'static str) -> Self {
        let template = None;
        Self { code, template }
    }

    /// The names that its `param` gives in the source.
    pub(crate) fn declared_params(&self) -> &'static [&'static str] {
        match self.template.as_ref().and_then(|template| template.param) {
            Some(Source::Fixed(names)) => names,
            _ => &[],
        }
    }

    pub(crate) fn fixes(&self) -> &'static [FixTemplate] {
        self.template
            .as_ref()
            .map_or(&[], |template| template.fixes)
    }
}

impl FixTemplate {
    /// Its `when` and its `otherwise` as the catalogue gives them, or nothing.
    pub(crate) fn condition(&self) -> String {
        match (self.is_otherwise, self.when) {
            (false, when) => when.unwrap_or_default().to_owned(),
            (true, None) => "otherwise".to_owned(),
            (true, Some(when)) => format!("otherwise, if {when}"),
        }
    }

    /// The paths of the tools that it links to.
    pub(crate) fn links(&self) -> impl Iterator<Item = &'static str> {
        self.pieces.iter().filter_map(|piece| match piece {
            Piece::Link(path) => Some(*path),
            _ => None,
        })
    }
}
