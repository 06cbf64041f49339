//! `Server`, on each transport.

mod batches;
mod beside;
mod differential;
mod http;
mod measuring;
mod plain_call;
mod protocol_schema;
mod repeated_keys;
mod server_info;
mod stdio;
mod subscriptions;
