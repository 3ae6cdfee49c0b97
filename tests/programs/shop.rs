//! A Rust program for a tracer to record.

use std::hint::black_box;

mod shop {
    pub fn price(count: u64) -> u64 {
        3 * count
    }

    pub fn pay(count: u64) -> u64 {
        price(count) + price(count + 1)
    }
}

fn main() {
    black_box(shop::pay(black_box(2)) + shop::pay(black_box(3)));
}
