//! A toolset on rmcp: mounted in another server, and with arguments mirrored in headers.

mod changes;
mod headers;
mod mounting;
