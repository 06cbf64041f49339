//! What changes as calls are made: the state of the rate limits, and the counters.
//!
//! It is kept apart from the tools themselves, and by tool name, so that it can outlive any one
//! set of tools.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, Mutex, MutexGuard};

use super::repeats::Repeats;
use super::{Overload, ToolStats};
use crate::Limits;
use crate::arguments::Repair;
use crate::budget::Budget;
use crate::failure::ProblemLabel;
use crate::mutex::lock;
use crate::rate_limit::MemoryState;
use crate::work::Registry;

/// A code made at run time may come from anywhere, so only this many are told apart.
const MOST_CODES: usize = 256;
/// A recursive type has any number of paths.
const MOST_PATHS: usize = 256;

/// The memory for `after` hooks that are running, and as much again for those that are late.
const HOOK_BYTES: usize = 128 << 20;

/// What belongs to the toolset as a whole.
pub(super) struct OverallUsage {
    pub(super) rate: MemoryState,
    pub(super) repeats: Repeats,
    pub(super) work: Arc<Registry>,
    /// Those of tasks, and of functions that wait at a question.
    pub(super) task_arguments: Budget,
    /// Those of writes that run on with no call.
    pub(super) abandoned_arguments: Budget,
    /// What `after` hooks hold, until they are late.
    pub(super) hooks: Budget,
    pub(super) late_hooks: Budget,
    pub(super) overload: Overload,
    /// That of all calls to tools that the caller does not have.
    pub(super) unknown_tools: Arc<ToolUsage>,
}

impl OverallUsage {
    pub(super) fn new(limits: &Limits) -> Self {
        Self {
            rate: MemoryState::default(),
            repeats: Repeats::default(),
            work: Arc::default(),
            task_arguments: Budget::new(limits.serving.running_bytes),
            abandoned_arguments: Budget::new(limits.serving.running_bytes),
            hooks: Budget::new(HOOK_BYTES),
            late_hooks: Budget::new(HOOK_BYTES),
            overload: Overload::default(),
            unknown_tools: Arc::default(),
        }
    }
}

/// What belongs to one tool's name.
#[derive(Default)]
pub(super) struct ToolUsage {
    pub(super) rate: MemoryState,
    /// Set once the log has said that a result holds an integer that JavaScript rounds.
    pub(super) warned_of_unsafe_integer: AtomicBool,
    /// Set once its function has waited at a question.
    has_asked: AtomicBool,
    // These two are atomic so that a good call takes no lock.
    calls: AtomicU64,
    successes: AtomicU64,
    other_counts: Mutex<ToolStats>,
}

/// What a finished call counts as.
pub(super) enum Counted {
    Success,
    Question,
    Cancelled,
    Failure(FailedCall),
}

#[derive(Default)]
pub(super) struct FailedCall {
    pub(super) code: Cow<'static, str>,
    /// The declared arguments at fault.
    pub(super) arguments: Vec<String>,
    pub(super) has_unknown_key: bool,
    pub(super) problems: Vec<ProblemLabel>,
}

impl FailedCall {
    pub(super) fn new(code: Cow<'static, str>) -> Self {
        Self {
            code,
            ..Self::default()
        }
    }
}

impl ToolUsage {
    pub(super) fn count(&self, counted: Counted) {
        self.calls.fetch_add(1, Relaxed);
        match counted {
            Counted::Success => {
                self.successes.fetch_add(1, Relaxed);
            }
            Counted::Question | Counted::Cancelled => {}
            Counted::Failure(failed) => self.count_failure(&failed),
        }
    }

    /// It is apart from [`count`](Self::count), since a write that is cancelled goes on to its end.
    pub(super) fn count_cancellation(&self) {
        self.other_counts().cancelled += 1;
    }

    pub(super) fn was_called(&self) -> bool {
        self.calls.load(Relaxed) > 0
    }

    pub(super) fn note_question(&self) {
        self.has_asked.store(true, Relaxed);
    }

    pub(super) fn has_asked(&self) -> bool {
        self.has_asked.load(Relaxed)
    }

    pub(super) fn count_repairs(&self, repairs: &[Repair]) {
        let stats = &mut *self.other_counts();
        stats.repaired += 1;
        for repair in repairs {
            increment_at(&mut stats.repairs, &repair.path, repair.kind);
        }
    }

    pub(super) fn stats(&self) -> ToolStats {
        ToolStats {
            successes: self.successes.load(Relaxed),
            calls: self.calls.load(Relaxed),
            ..self.other_counts().clone()
        }
    }

    fn count_failure(&self, failed: &FailedCall) {
        let stats = &mut *self.other_counts();
        if stats.failures.len() < MOST_CODES || stats.failures.contains_key(&*failed.code) {
            increment(&mut stats.failures, &failed.code);
        } else {
            increment(&mut stats.failures, "other");
        }
        for argument in &failed.arguments {
            increment(&mut stats.arguments, argument);
        }
        for problem in &failed.problems {
            increment_at(&mut stats.problems, &problem.path, problem.rule);
        }
        if failed.has_unknown_key {
            stats.unknown_keys += 1;
        }
    }

    fn other_counts(&self) -> MutexGuard<'_, ToolStats> {
        lock(&self.other_counts)
    }
}

/// Copies the label only the first time.
fn increment(counts: &mut BTreeMap<String, u64>, label: &str) {
    if let Some(count) = counts.get_mut(label) {
        *count += 1;
    } else {
        counts.insert(label.to_owned(), 1);
    }
}

fn increment_at<K: Ord>(paths: &mut BTreeMap<String, BTreeMap<K, u64>>, path: &str, key: K) {
    let counts = match paths.get_mut(path) {
        Some(counts) => counts,
        None => {
            let path = if paths.len() < MOST_PATHS { path } else { "*" };
            paths.entry(path.to_owned()).or_default()
        }
    };
    *counts.entry(key).or_default() += 1;
}
