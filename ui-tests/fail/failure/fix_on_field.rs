use toolfix::prelude::*;

#[derive(Debug, ToolFailure)]
enum BookingError {
    SoldOut {
        #[fix = "book fewer"]
        left: u8,
    },
}

fn main() {}
