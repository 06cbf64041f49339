use toolfix::prelude::*;

#[derive(Debug, ToolFailure)]
enum BookingError {
    #[message = "The flight is full"]
    #[fix = "the flight is full."]
    SoldOut,
}

fn main() {}
