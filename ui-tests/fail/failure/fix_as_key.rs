use toolfix::prelude::*;

#[derive(Debug, ToolFailure)]
enum BookingError {
    #[failure(fix = "choose another flight")]
    SoldOut,
}

fn main() {}
