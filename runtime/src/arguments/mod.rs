//! From the JSON that a caller sent to a function's arguments.
//!
//! At `build()`, `vet` refuses a type that serde could read otherwise than its schema says. In a
//! call, `signature` measures the arguments, checks them against the schema, and has `decode` read
//! them. If the check fails, `repair`, `aliases` and `client_keys` mend what they can, and
//! `explain` lists the rest.

mod aliases;
mod branch;
mod client_keys;
mod dates;
pub(crate) mod decode;
pub(crate) mod defaults;
mod explain;
mod markup;
mod patch;
mod path;
mod place;
mod quick;
mod quoted;
mod rejection;
mod repair;
mod repairs;
mod repeated;
mod resolve;
mod rounded;
mod sent;
mod signature;
mod size;
mod slot;
mod suggest;
mod surrogates;
mod types;
mod vet;
mod wrapper;

pub(crate) use self::decode::{Decode, Decoder};
pub(crate) use self::defaults::MakeDefault;
pub(crate) use self::explain::{Flaw, all_problems, first_problem};
pub(crate) use self::place::Segment;
pub(crate) use self::rejection::Rejection;
pub(crate) use self::repair::{Strictness, repair};
pub(crate) use self::repairs::Repair;
pub use self::repairs::RepairKind;
pub(crate) use self::repeated::repeated_key;
pub use self::sent::Arguments;
pub(crate) use self::signature::Signature;
#[cfg(any(feature = "stdio", feature = "http"))]
pub(crate) use self::size::exceeded;
pub(crate) use self::size::exceeds_depth;
pub(crate) use self::slot::{Slot, Take};
#[cfg(any(feature = "stdio", feature = "http"))]
pub(crate) use self::surrogates::has_half_a_pair;
pub(crate) use self::surrogates::read_with_half_a_pair;
pub(crate) use self::types::decode_clearable;
pub use self::types::{ArgumentType, Check, Values};
pub(crate) use self::vet::vet;
