use toolfix::ToolFailure;

#[derive(Debug, ToolFailure)]
enum BookingError {
    #[fix("book another day", otherwise)]
    SoldOut,
}

fn main() {}
