use toolfix::prelude::*;

fn book() {}

fn main() {
    let _ = tools![book];
}
