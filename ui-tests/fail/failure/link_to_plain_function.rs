use toolfix::prelude::*;

fn search() {}

#[derive(Debug, ToolFailure)]
enum BookingError {
    #[fix = "find another flight with [`search`]"]
    SoldOut,
}

fn main() {}
