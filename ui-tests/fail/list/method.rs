use toolfix::prelude::*;

fn main() {
    let _ = tools![Shop::checkout];
}
