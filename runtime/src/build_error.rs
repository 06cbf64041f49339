use std::fmt;

use crate::text::escape_to_one_line;
use crate::text::words::count;

/// Everything that is wrong with a toolset or a dynamic tool.
///
/// Its `Debug` is the same as its `Display`, so a `main` that returns it prints a readable list.
#[derive(Clone, PartialEq, Eq)]
pub struct BuildError {
    pub(crate) problems: Vec<String>,
}

impl BuildError {
    pub(crate) fn of_tool(name: &str, problems: &[String]) -> Self {
        let mut error = Self {
            problems: Vec::new(),
        };
        error.add_all(name, problems);
        error
    }

    pub(crate) fn add(&mut self, tool: &str, problem: &str) {
        let line = format!("`{tool}`: {problem}");
        self.problems.push(escape_to_one_line(&line).into_owned());
    }

    pub(crate) fn add_all(&mut self, tool: &str, problems: &[String]) {
        for problem in problems {
            self.add(tool, problem);
        }
    }

    /// One line for each problem.
    pub fn problems(&self) -> &[String] {
        &self.problems
    }
}

impl fmt::Display for BuildError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "the tools have {}:",
            count(self.problems.len(), "problem")
        )?;
        self.problems
            .iter()
            .try_for_each(|problem| write!(f, "\n- {problem}"))
    }
}

impl fmt::Debug for BuildError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for BuildError {}
