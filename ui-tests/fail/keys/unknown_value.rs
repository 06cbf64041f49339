use toolfix::prelude::*;

#[derive(Debug, ToolFailure)]
enum BookingError {
    #[fix = "choose another flight"]
    #[failure(kind = NotFound)]
    NoFlight,
}

fn main() {}
