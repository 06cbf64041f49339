use toolfix::prelude::*;

#[derive(Debug, ToolFailure)]
enum BookingError {
    #[fix = "pay {price:money}"]
    Unpaid { price: f64 },
}

fn main() {}
