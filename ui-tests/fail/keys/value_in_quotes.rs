use toolfix::prelude::*;

#[derive(Debug, ToolFailure)]
enum BookingError {
    #[fix = "choose another flight"]
    #[failure(kind = "not_found")]
    NoFlight,
}

fn main() {}
