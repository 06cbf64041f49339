use toolfix::prelude::*;

#[derive(Debug, ToolFailure)]
enum BookingError {
    #[fix = "book left} or fewer"]
    SoldOut { left: u8 },
}

fn main() {}
