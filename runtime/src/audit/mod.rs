//! Checks a toolset for what would mislead a model, or what a client would refuse.
//!
//! An audit tries bad arguments on each tool, and holds the answers, descriptions, schemas and
//! failures to a list of rules. [`Toolset::audit`] is for a test, and gives an [`Audit`]. The
//! `toolfix audit` command (feature `cli`) holds any MCP server to the same rules from outside.
//!
//! The manual has more under [Testing](crate::manual::testing#the-audit).
//!
#![doc = include_str!("../docs/audit.md")]
//!
#![doc = include_str!("../docs/command.md")]
#![cfg_attr(
    not(feature = "cli"),
    allow(dead_code, reason = "some responses come only from another server")
)]

// An audit has four steps:
//
// 1. `probe` plans the probes: calls that each break a tool's schema in one way.
// 2. `toolset` tries them in this process, or `remote` sends them to a server. Each gives a
//    `ProbeResult`. With `--run`, `remote` also sends calls that keep the schema. Each gives a
//    `ValidCall`.
// 3. `review` holds those results, and what the tools list and declare, to the rules of `rule`.
// 4. `report` writes the findings out.

mod calls;
mod disguise;
mod finding;
pub(crate) mod probe;
mod prose;
#[cfg(feature = "cli")]
pub(crate) mod remote;
pub(crate) mod report;
mod response;
pub(crate) mod review;
pub(crate) mod rule;
mod toolset;

use self::calls::{ON_A_VALID_CALL, Row, ValidCall};
pub use self::finding::Finding;
pub(crate) use self::finding::Selector;
#[cfg(doc)]
use crate::Toolset;
use crate::text::words::count;

/// What [`Toolset::audit`] found. It displays as a table of tools against classes of broken input,
/// then the findings.
///
/// Some rules are advice. What they find is displayed apart, and fails nothing unless you
/// [`deny`](Self::deny) it.
///
/// The [module](crate::audit) lists the rules.
///
/// ```
/// use toolfix::prelude::*;
///
/// /// Double a number.
/// #[mcp_tool(read_only)]
/// fn double(
///     /// The number to double.
///     #[arg(range = 1..=100)]
///     number: u8,
/// ) -> u8 {
///     number * 2
/// }
///
/// let toolset = Toolset::builder().tools(tools![double]).build()?;
/// toolset.audit().deny("numeric-enum").assert_clean();
/// # Ok::<(), toolfix::BuildError>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use = "an audit fails a test only through `assert_clean`"]
pub struct Audit {
    rows: Vec<Row>,
    valid_calls: Vec<ValidCall>,
    /// What fails the audit: errors, and advice that was denied.
    findings: Vec<Finding>,
    advice: Vec<Finding>,
    /// How many findings and pieces of advice were allowed.
    allowed: usize,
    /// What was left untried, and why.
    notes: Vec<String>,
}

impl Audit {
    /// Adds what the responses in `rows` show to the findings of a review.
    fn new(rows: Vec<Row>, mut findings: Vec<Finding>, notes: Vec<String>) -> Self {
        findings.extend(review::responses(&rows));
        findings.sort_by_key(|finding| finding.rule);
        findings.dedup();
        let (advice, findings) = findings
            .into_iter()
            .partition(|finding| finding.rule.is_advice());
        Self {
            rows,
            valid_calls: Vec::new(),
            findings,
            advice,
            allowed: 0,
            notes,
        }
    }

    /// The findings that are not allowed, grouped by rule, with the worst first. Advice is among
    /// them only if it was denied.
    pub fn findings(&self) -> &[Finding] {
        &self.findings
    }

    /// Drops the findings of a rule: for every tool with `"vague-fix"`, or for one with
    /// `"vague-fix:book_flight"`.
    ///
    /// # Panics
    ///
    /// If no rule has this id.
    #[track_caller]
    pub fn allow(self, rule: &str) -> Self {
        self.allowing(&Selector::known(rule))
    }

    /// Turns the advice of a rule into findings: for every tool with `"numeric-enum"`, or for one
    /// with `"numeric-enum:book_flight"`. What is allowed stays allowed, in either order.
    ///
    /// # Panics
    ///
    /// If no rule has this id.
    #[track_caller]
    pub fn deny(self, rule: &str) -> Self {
        self.denying(&Selector::known(rule))
    }

    /// Asserts that there are no findings.
    ///
    /// # Panics
    ///
    /// With the whole report, if there are any.
    #[track_caller]
    pub fn assert_clean(&self) {
        assert!(
            self.findings.is_empty(),
            "the audit is not clean.\n\n{self}"
        );
    }

    pub(crate) fn allowing(mut self, selector: &Selector) -> Self {
        for list in [&mut self.findings, &mut self.advice] {
            self.allowed += list
                .extract_if(.., |finding| selector.covers(finding))
                .count();
        }
        self
    }

    pub(crate) fn denying(mut self, selector: &Selector) -> Self {
        let denied = self
            .advice
            .extract_if(.., |finding| selector.covers(finding));
        self.findings.extend(denied);
        self.findings.sort_by_key(|finding| finding.rule);
        self
    }

    /// Whether it fails on the answer to a valid call, even one that only met a rate limit.
    pub(crate) fn faults_a_valid_call(&self) -> bool {
        let is_about = |finding: &Finding| finding.message().starts_with(ON_A_VALID_CALL);
        self.findings.iter().any(is_about)
    }

    /// Whether any probe was tried.
    fn has_results(&self) -> bool {
        self.rows.iter().any(|row| !row.results.is_empty())
    }

    fn failed_valid_calls(&self) -> impl Iterator<Item = &ValidCall> {
        self.valid_calls.iter().filter(|call| call.has_failed())
    }

    fn summary(&self) -> String {
        let probes: usize = self.rows.iter().map(|row| row.results.len()).sum();
        let mut parts = vec![count(self.rows.len(), "tool"), count(probes, "broken call")];
        if !self.valid_calls.is_empty() {
            parts.push(count(self.valid_calls.len(), "valid call"));
        }
        parts.push(count(self.findings.len(), "finding"));
        if !self.advice.is_empty() {
            parts.push(format!("{} of advice", count(self.advice.len(), "piece")));
        }
        let counts = parts.join(", ");
        if self.allowed == 0 {
            format!("{counts}.")
        } else {
            format!("{counts} ({} allowed).", self.allowed)
        }
    }
}

/// Why the audit could not run, or has no valid call for a tool. Escape both parts before printing.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct AuditError {
    pub(crate) reason: String,
    /// Lines that may explain it: what the server printed, or an example's problems.
    pub(crate) details: Vec<String>,
}

impl From<String> for AuditError {
    fn from(reason: String) -> Self {
        Self {
            reason,
            details: Vec::new(),
        }
    }
}
