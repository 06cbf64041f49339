//! `Server`, on each transport.

mod http;
mod measuring;
mod plain_call;
mod protocol_schema;
mod repeated_keys;
mod stdio;
