use toolfix::prelude::*;

#[derive(Debug, ToolFailure)]
enum BookingError {
    #[fix = "keep the same arguments"]
    #[failure(retry_after = seconds)]
    Busy { seconds: u64 },
}

fn main() {}
