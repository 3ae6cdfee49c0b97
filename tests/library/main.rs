//! The library, through its public interface alone.

mod analyzer;
mod gate;
mod interface;
mod limits;
mod noise;
mod profile;
mod refactoring;

use selftime::{Analyzer, Error, ErrorKind, Profile};

/// Self times: main 3, read 3, lock 4. Each of the first two calls `lock` once.
const LOG: &str = "main:start:0\nread:start:1\nlock:start:2\nlock:end:4\nread:end:6\n\
    lock:start:7\nlock:end:7\nmain:end:9\n";

fn analyze(analyzer: Analyzer, text: &str) -> Profile {
    analyzer.analyze_reader(text.as_bytes()).unwrap()
}

fn self_times(profile: &Profile) -> Vec<(&str, u64)> {
    profile.functions().map(|it| (it.name(), it.self_time())).collect()
}

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(result: Result<T, Error>, kind: ErrorKind, words: &str) {
    let error = result.unwrap_err();
    assert_eq!(error.kind(), kind, "{error}");
    assert!(error.to_string().contains(words) && !error.to_string().contains(" --"), "{error}");
}
