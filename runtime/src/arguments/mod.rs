//! From the JSON that a caller sent to a function's arguments: measure, repair, check, explain and decode.
//!
//! The check goes by a type's schema, and decoding by its `Deserialize`. Where the two can disagree, `probe` asks
//! serde itself: `survey` does so when a tool is built, and `aliases` and `serde_view` during a call.

mod aliases;
mod beside_map;
mod branch;
mod canonical;
mod dates;
mod explain;
mod hazard;
mod hidden_variant;
mod patch;
mod path;
mod probe;
mod quick;
mod repair;
mod repairs;
mod resolve;
mod sent;
mod serde_view;
mod signature;
mod size;
mod slot;
mod suggest;
mod survey;
mod types;

pub(crate) use self::explain::{all_problems, first_problem};
pub(crate) use self::hazard::{Hazard, HazardKind};
pub(crate) use self::quick::QuickWay;
pub(crate) use self::repair::{Strictness, repair};
pub(crate) use self::repairs::Repair;
pub use self::repairs::RepairKind;
pub use self::sent::Arguments;
pub(crate) use self::signature::{Rejection, Signature};
pub(crate) use self::size::exceeds_depth;
pub(crate) use self::slot::{Slot, Take};
pub(crate) use self::survey::survey;
pub use self::types::{ArgumentType, Check, Values};
pub(crate) use self::types::{DebugText, Decode, decode_clearable};
