//! The audit's rules, on a toolset and on other servers.

mod advice;
mod filler;
mod refusals;
mod remote;
mod toolset;
mod unjudged;
mod valid_calls;
mod validators;
