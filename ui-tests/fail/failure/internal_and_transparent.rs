use toolfix::prelude::*;

#[derive(Debug, ToolFailure)]
enum BookingError {
    #[failure(internal, transparent)]
    Basket(HandleError),
}

fn main() {}
