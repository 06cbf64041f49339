use toolfix::prelude::*;

#[derive(Debug, ToolFailure)]
enum BookingError {
    #[fix = "pay {price:.digits$}"]
    Unpaid { price: f64, digits: usize },
}

fn main() {}
