use toolfix::prelude::*;

#[derive(Debug, ToolFailure)]
enum BookingError {
    #[fix = "book fewer"]
    #[fix = "choose another flight"]
    SoldOut,
}

fn main() {}
