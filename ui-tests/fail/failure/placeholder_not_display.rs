use toolfix::prelude::*;

#[derive(Debug, ToolFailure)]
enum BookingError {
    #[fix = "pay one of {prices:.2}"]
    Unpaid { prices: Vec<f64> },
}

fn main() {}
