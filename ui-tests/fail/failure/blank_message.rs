use toolfix::prelude::*;

#[derive(Debug, ToolFailure)]
enum BookingError {
    #[message = ""]
    #[fix = "choose another flight"]
    SoldOut,
}

fn main() {}
