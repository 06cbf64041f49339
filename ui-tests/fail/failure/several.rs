use toolfix::prelude::*;

#[derive(Debug, ToolFailure)]
enum BookingError {
    SoldOut,
    #[fix = "choose a date after {tody}"]
    #[failure(kind = input)]
    PastDate {
        today: String,
    },
    #[fix = "wait until {0} has passed"]
    Fares(std::io::Error),
}

fn main() {}
