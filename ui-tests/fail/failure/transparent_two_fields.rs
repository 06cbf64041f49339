use toolfix::prelude::*;

#[derive(Debug, ToolFailure)]
enum BookingError {
    #[failure(transparent)]
    Basket(HandleError, u8),
}

fn main() {}
