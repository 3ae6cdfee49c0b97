//! Profiles this very program: `cargo run --example tracing --features tracing`.

use selftime::ProfileLayer;
use tracing::info_span;
use tracing_subscriber::prelude::*;

fn fib(n: u32) -> u32 {
    let _span = info_span!("fib").entered();
    if n < 2 { n } else { fib(n - 1) + fib(n - 2) }
}

fn main() -> Result<(), selftime::Error> {
    let layer = ProfileLayer::new();
    tracing_subscriber::registry().with(layer.clone()).init();

    let _main = info_span!("main").entered();
    std::thread::scope(|scope| {
        for n in [15, 18] {
            scope.spawn(move || info_span!("worker").in_scope(|| fib(n)));
        }
    });

    // `main` is still entered, and counts until now.
    let profile = layer.snapshot()?;
    println!("{:>12} {:>12} {:>6}  name", "self ns", "total ns", "calls");
    for f in profile.functions() {
        println!("{:>12} {:>12} {:>6}  {}", f.self_time(), f.total_time(), f.calls(), f.name());
    }
    assert_eq!(profile.function("fib").map(|fib| fib.calls()), Some(1973 + 8361));
    Ok(())
}
