use toolfix::prelude::*;

#[derive(Debug, ToolFailure)]
enum BookingError {
    #[fix = "choose another flight"]
    SoldOut,
    #[fix = "choose another cabin"]
    #[failure(code = "sold_out")]
    CabinFull,
}

fn main() {}
