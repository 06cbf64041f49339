//! What stands between a caller and a tool: rate limits, and the net under panics.

mod ledger;
mod limiter;
pub(crate) mod panics;
mod rate;

pub(crate) use self::limiter::Limiter;
pub use self::rate::Rate;
