use toolfix::prelude::*;

#[derive(Debug, ToolFailure)]
enum BookingError {
    #[fix("choose another flight")]
    SoldOut,
}

fn main() {}
