//! The constant tables that `#[derive(ToolFailure)]` writes.

use std::time::Duration;

use super::class::{Actionable, Class, Code, FieldText, Fix, Param, Part, Redaction, Wait};
use super::{Failure, Kind, Then, ToolFailure};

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

    /// The failure with these values for its placeholders. A `param` or a wait that comes from a
    /// field is set afterwards, with the setters of [`Failure`].
    pub fn fill(&'static self, values: &[FieldText]) -> Failure {
        self.to_failure(|template| template.fill(|_, index| values[index].clone()))
    }

    /// Fills a spec that has one placeholder.
    pub(crate) fn fill_with(&'static self, value: impl std::fmt::Display) -> Failure {
        self.fill(&[FieldText::of(value)])
    }

    /// The failure as the catalogue lists it, with `{name}` wherever a field's value would go.
    pub(crate) fn with_placeholders(&'static self) -> Failure {
        self.to_failure(|template| {
            let mut actionable = template
                .fill(|field, _| FieldText::new(format!("{{{field}}}"), Redaction::SecretsOnly));
            if let Some(Source::Field(field)) = template.param {
                actionable.param = Some(Param::Placeholder(field));
            }
            if let Some(Source::Field(field)) = template.retry_after {
                actionable.retry_after = Some(Wait::Placeholder(field));
            }
            actionable
        })
    }

    fn to_failure(&'static self, fill: impl FnOnce(&'static Template) -> Actionable) -> Failure {
        let class = match &self.template {
            Some(template) => Class::Actionable(fill(template)),
            None => Class::Fault {
                cause: String::new(),
            },
        };
        Failure::of_class(Code::Declared(self.code), class)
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
    /// The paths of the tools that it links to.
    pub(crate) fn links(&self) -> impl Iterator<Item = &'static str> {
        self.pieces.iter().filter_map(|piece| match piece {
            Piece::Link(path) => Some(*path),
            _ => None,
        })
    }
}

impl Template {
    /// `value_of` gets each placeholder's name and index.
    fn fill(&'static self, value_of: impl Fn(&str, usize) -> FieldText) -> Actionable {
        let part = |piece: &Piece| match *piece {
            Piece::Words(words) => Part::Words(words),
            Piece::Field(name, index) => Part::Field(value_of(name, index)),
            Piece::Link(path) => Part::Link(path.into()),
            Piece::CalledTool => Part::CalledTool,
        };
        let fix = |fix: &FixTemplate| Fix::new(fix.pieces.iter().map(part).collect());
        Actionable {
            template: Some(self),
            kind: self.kind,
            then: self.then,
            message: self.message.iter().map(part).collect(),
            fixes: self.fixes.iter().map(fix).collect(),
            param: match self.param {
                Some(Source::Fixed(names)) => Some(Param::Declared(names)),
                _ => None,
            },
            retry_after: match self.retry_after {
                Some(Source::Fixed(wait)) => Some(Wait::For(wait)),
                _ => None,
            },
            details: Vec::new(),
            redaction: Redaction::SecretsAndLeaks,
            had_blank_fix: false,
        }
    }
}

/// Every failure that some types can give, those behind `transparent` included.
#[derive(Clone, Debug, Default)]
pub struct FailureList {
    pub(crate) specs: Vec<&'static FailureSpec>,
    /// Some are made at run time, and cannot be listed.
    pub(crate) incomplete: bool,
    /// Ends the walk when a type hands over to itself.
    visited: Vec<&'static str>,
}

impl FailureList {
    pub(crate) fn of<E: ToolFailure>() -> Self {
        let mut list = Self::default();
        list.include::<E>();
        list
    }

    pub fn extend(&mut self, specs: &'static [FailureSpec]) {
        for spec in specs {
            self.push(spec);
        }
    }

    pub(crate) fn push(&mut self, spec: &'static FailureSpec) {
        if !self.contains(spec) {
            self.specs.push(spec);
        }
    }

    pub(crate) fn add_all(&mut self, other: &Self) {
        for spec in &other.specs {
            self.push(spec);
        }
        self.incomplete |= other.incomplete;
    }

    pub(crate) fn contains(&self, spec: &FailureSpec) -> bool {
        self.specs.iter().any(|known| std::ptr::eq(*known, spec))
    }

    pub fn include<E: ToolFailure>(&mut self) {
        let name = std::any::type_name::<E>();
        if !self.visited.contains(&name) {
            self.visited.push(name);
            E::list_failures(self);
        }
    }
}
