//! The server as its users meet it. `--show-output` prints the drill: all that a model reads when a
//! call fails.

mod access;
mod export;
mod failures;
mod fixture;
mod issuer;
mod program;
mod tokens;
