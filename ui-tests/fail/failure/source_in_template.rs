use toolfix::prelude::*;

#[derive(Debug, thiserror::Error, ToolFailure)]
enum BookingError {
    #[error("fares")]
    #[message = "The fare service said {source}"]
    #[fix = "keep the same arguments"]
    Fares { source: std::io::Error },
}

fn main() {}
