use toolfix::prelude::*;

#[derive(Debug, ToolFailure)]
enum BookingError {
    #[fix = "pay with [`Shop::checkout`]"]
    Unpaid,
}

fn main() {}
