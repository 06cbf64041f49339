//! Whole servers to copy. Each has a module here, and a `main` under `bin/`.

pub mod basket;
pub mod flights;
