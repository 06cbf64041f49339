//! Making a [`Failure`] of a spec and the values of one error.

use std::collections::BTreeSet;

use super::class::{Actionable, Class, Code, FieldText, Fix, Param, Part, Redaction, Wait};
use super::spec::{FailureSpec, FixTemplate, Piece, Source, Template};
use super::{Failure, builtin};

impl Failure {
    /// `so_far` is the work's progress, or else its age.
    pub(crate) fn still_running(so_far: &str, ticket: &str) -> Self {
        let failure = builtin::STILL_RUNNING.fill(&[FieldText::of(so_far), FieldText::of("")]);
        failure.edit(|actionable| {
            for part in actionable.fixes.iter_mut().flat_map(|fix| &mut fix.parts) {
                if let Part::Field(_) = part {
                    *part = Part::Ticket(ticket.to_owned());
                }
            }
        })
    }
}

impl FailureSpec {
    /// Whether this is the spec that a failure with that template was filled from.
    pub(crate) fn has(&self, template: &Template) -> bool {
        let own = self.template.as_ref();
        own.is_some_and(|own| std::ptr::eq(own, template))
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
            // Some call may get any of the fixes, so all are listed.
            for fix in &mut actionable.fixes {
                fix.is_otherwise = false;
            }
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
        let fix = |fix: &FixTemplate| Fix {
            is_otherwise: fix.is_otherwise,
            ..Fix::new(fix.pieces.iter().map(part).collect())
        };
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
            relayed_links: BTreeSet::new(),
            redaction: Redaction::SecretsAndLeaks,
            had_blank_fix: false,
        }
    }
}
