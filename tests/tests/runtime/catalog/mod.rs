//! The catalogue: what it lists, what changed, and the wording that it holds still.

mod changes;
mod contents;
mod edits;
mod format_1;
mod library_failures;
mod wording;
