//! The catalogue, the test helpers, `Toolset::audit` and the `toolfix audit` command.

mod answers;
mod catalog;
mod changes;
mod command;
mod helpers;
mod http;
mod processes;
mod rules;
mod support;
mod wording;
