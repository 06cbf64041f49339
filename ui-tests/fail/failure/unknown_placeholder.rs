use toolfix::prelude::*;

#[derive(Debug, ToolFailure)]
enum BookingError {
    #[message = "Only {lefts} seats are left"]
    #[fix = "book fewer"]
    SoldOut { left: u8, flight: String },
}

fn main() {}
