use toolfix::prelude::*;

#[derive(Debug, ToolFailure)]
enum BookingError {
    #[fix = "choose a later date"]
    #[failure(kind = input, param = date)]
    PastDate,
}

fn main() {}
