use toolfix::prelude::*;

#[derive(Debug, ToolFailure)]
enum BookingError {
    #[fix("book {left} or fewer", when = *left > 0)]
    #[fix = "n/a"]
    SoldOut { left: u8 },
}

fn main() {}
