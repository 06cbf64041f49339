use toolfix::prelude::*;

#[derive(Debug, ToolFailure)]
enum BookingError {
    #[fix = "{advice}"]
    SoldOut { advice: String },
}

fn main() {}
