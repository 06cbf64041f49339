use toolfix::prelude::*;

#[derive(Debug, ToolFailure)]
enum BookingError {
    #[fix = "TODO"]
    SoldOut,
}

fn main() {}
