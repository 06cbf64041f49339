use toolfix::prelude::*;

#[derive(Debug, ToolFailure)]
enum BookingError {
    #[fix = "choose a later date"]
    #[failure(kind = input)]
    PastDate,
}

fn main() {}
