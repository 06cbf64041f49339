use toolfix::prelude::*;

struct Shop;

impl Shop {
    fn checkout(&self) {}
}

#[derive(Debug, ToolFailure)]
enum BookingError {
    #[fix = "pay with [`Shop::checkout`]"]
    Unpaid,
}

fn main() {}
