use toolfix::prelude::*;

#[derive(Debug, ToolFailure)]
#[fix = "choose another flight"]
enum BookingError {
    SoldOut,
    Cancelled,
}

fn main() {}
