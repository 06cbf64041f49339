//! `Server`, on each transport.

mod beside;
mod differential;
mod http;
mod measuring;
mod plain_call;
mod protocol_schema;
mod repeated_keys;
mod stdio;
