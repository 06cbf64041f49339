use toolfix::prelude::*;

#[derive(Debug, ToolFailure)]
enum BookingError {
    #[fix = "choose another flight"]
    #[failure(code = "sold out")]
    SoldOut,
}

fn main() {}
