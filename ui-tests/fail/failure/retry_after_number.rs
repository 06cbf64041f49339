use toolfix::prelude::*;

#[derive(Debug, ToolFailure)]
enum BookingError {
    #[fix = "keep the same arguments"]
    #[failure(retry_after = 5)]
    Busy,
}

fn main() {}
