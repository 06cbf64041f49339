use toolfix::prelude::*;

#[derive(Debug, ToolFailure)]
enum BookingError {
    #[fix = "find another flight with [`search-flights`]"]
    SoldOut,
}

fn main() {}
