use toolfix::prelude::*;

#[derive(Debug, thiserror::Error, ToolFailure)]
enum BookingError {
    #[error("fare lookup failed: {0}")]
    #[fix = "keep the same arguments"]
    Fares(String),
}

fn main() {}
