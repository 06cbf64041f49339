use toolfix::prelude::*;

#[derive(Debug, ToolFailure)]
enum BookingError {
    #[fix = "book fewer"]
    #[failure(param = seats)]
    SoldOut { seats: u8 },
}

fn main() {}
