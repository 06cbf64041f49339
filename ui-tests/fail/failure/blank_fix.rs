use toolfix::prelude::*;

#[derive(Debug, ToolFailure)]
enum BookingError {
    #[fix = " "]
    SoldOut,
}

fn main() {}
