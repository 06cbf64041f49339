use toolfix::prelude::*;

#[derive(Debug, ToolFailure)]
enum BookingError {
    #[fix = "book {} or fewer"]
    SoldOut(u8),
}

fn main() {}
