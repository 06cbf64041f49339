//! Whole servers to copy. Each has a module here, and a `main` under `bin/`.

pub mod basket;
pub mod flights;
pub mod tour;

/// Sends the log to stderr, where an MCP client collects it. Without a subscriber, no failure is
/// logged.
pub fn log_to_stderr() {
    tracing_subscriber::fmt()
        .with_writer(std::io::stderr)
        .init();
}
