//! Finding the failures that would leave a model with no step to take.

use super::links::{Links, declared_name};
use crate::BuildError;
use crate::failure::spec::FailureSpec;
use crate::text::words::count;

/// Failures whose every fix links to a tool that is not in the toolset. Many tools share an error
/// type, and one mistake in it is one problem.
#[derive(Default)]
pub(super) struct DeadEnds(Vec<DeadEnd>);

struct DeadEnd {
    spec: &'static FailureSpec,
    absent_tool: &'static str,
    /// The tools that can give this failure.
    tools: Vec<String>,
}

impl DeadEnds {
    pub(super) fn find(&mut self, tool: &str, specs: &[&'static FailureSpec], links: &Links) {
        for &spec in specs {
            let Some(absent_tool) = absent_tool_of_every_fix(spec, links) else {
                continue;
            };
            match self
                .0
                .iter_mut()
                .find(|known| std::ptr::eq(known.spec, spec))
            {
                Some(known) if known.tools.last().is_some_and(|last| last == tool) => {}
                Some(known) => known.tools.push(tool.to_owned()),
                None => self.0.push(DeadEnd {
                    spec,
                    absent_tool,
                    tools: vec![tool.to_owned()],
                }),
            }
        }
    }

    pub(super) fn report(self, error: &mut BuildError) {
        for DeadEnd {
            spec,
            absent_tool,
            tools,
        } in self.0
        {
            let sharers = match tools.len() - 1 {
                0 => String::new(),
                others => format!(", shared with {},", count(others, "other tool")),
            };
            let problem = format!(
                "its failure `{}`{sharers} links to `{absent_tool}`, which is not in this toolset: \
                 give the failure a second fix with no such link, or add that tool and hide it with \
                 `visible_when`",
                spec.code
            );
            error.add(&tools[0], &problem);
        }
    }
}

/// The first absent tool that the fixes link to, if each of them links to one.
fn absent_tool_of_every_fix(spec: &FailureSpec, links: &Links) -> Option<&'static str> {
    let mut first = None;
    for fix in spec.fixes() {
        let absent = fix
            .links()
            .find(|link| links.resolve_anywhere(link).is_none())?;
        first.get_or_insert(declared_name(absent));
    }
    first
}
