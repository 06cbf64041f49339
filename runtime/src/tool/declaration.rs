//! The constant tables that `#[mcp_tool]` writes.

use std::any::TypeId;
use std::time::Duration;

use super::Hints;
use crate::arguments::{ArgumentType, Check, Decode, MakeDefault};
use crate::rate_limit::Rate;
use crate::schema::Number;

#[derive(Debug)]
pub struct Declaration {
    pub name: &'static str,
    /// What links know it by, since two modules may each have a tool of this name.
    pub path: &'static str,
    pub title: Option<&'static str>,
    pub description: &'static str,
    pub hints: Hints,
    pub scopes: &'static [&'static str],
    pub rate: Option<Rate>,
    pub timeout: Option<Duration>,
    pub is_cancel_safe: bool,
    pub asks_first: bool,
    pub is_task: bool,
    pub hand_off_after: Option<Duration>,
    /// The path of the tool that shows whether this one took effect.
    pub check_with: Option<&'static str>,
    pub raw_output: bool,
    pub exactly_one_of: &'static [&'static str],
    pub parameters: &'static [Parameter],
    pub states: &'static [StateType],
}

#[derive(Debug)]
pub struct Parameter {
    pub name: &'static str,
    pub description: Option<&'static str>,
    pub ty: ArgumentType,
    pub is_option: bool,
    /// Only an `Option<Option<T>>` has one.
    pub decode_clearable: Option<Decode>,
    pub rules: &'static [Constraint],
    pub settings: &'static [Setting],
}

#[derive(Debug)]
pub enum Constraint {
    Range(Bounds),
    Length(Bounds),
    /// The pattern, and the same in words.
    Pattern(&'static str, &'static str),
    Each(&'static [Constraint]),
}

#[derive(Clone, Copy, Debug)]
pub struct Bounds {
    pub min: Option<Number>,
    pub max: Option<Number>,
    /// Whether `max` itself is outside.
    pub exclusive: bool,
}

#[derive(Debug)]
pub enum Setting {
    Alias(&'static str),
    Check(fn() -> Check),
    Default(DefaultKind, MakeDefault),
    Flatten,
    Header(&'static str),
    Secret,
    TrustSerde,
}

/// What the spelling of a default shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DefaultKind {
    /// A literal or a path. It is advertised, and one evaluation serves all calls.
    Constant,
    /// A bare `default`, or a converted literal. It is advertised, and evaluated for each call.
    Plain,
    /// Anything else. It is evaluated only for a call.
    Computed,
}

#[derive(Debug)]
pub struct StateType {
    pub(crate) id: fn() -> TypeId,
    pub(crate) name: fn() -> &'static str,
}
