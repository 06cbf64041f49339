use toolfix::prelude::*;

#[derive(Debug, ToolFailure)]
enum BookingError {
    #[message = "The fare service said {0}"]
    #[fix = "wait until {0} has passed"]
    Fares(std::io::Error),
}

fn main() {}
