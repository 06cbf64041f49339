use toolfix::prelude::*;

#[derive(Debug, ToolFailure)]
enum BookingError {
    #[failure(transparent)]
    Basket,
}

fn main() {}
