use toolfix::prelude::*;

#[derive(Debug, thiserror::Error, ToolFailure)]
enum BookingError {
    #[error("fares")]
    #[message = "The fare service said {0}"]
    #[fix = "keep the same arguments"]
    Fares(#[from] std::io::Error),
}

fn main() {}
