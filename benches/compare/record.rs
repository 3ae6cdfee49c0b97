//! Real traces, recorded with the real tools and kept for later runs.

use std::path::Path;
use std::process::Command;

use crate::Result;
use crate::measure::{directory, megabytes};

pub const PROGRAMS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/programs");

/// Runs a script in `folder`, where `$PROGRAMS` is set, and gives its output.
pub fn shell(folder: &Path, script: &str) -> Result<String> {
    let googletest = std::env::var("GOOGLETEST").unwrap_or("/usr/src/googletest".into());
    let output = Command::new("bash")
        .args(["-e", "-o", "pipefail", "-c", script])
        .envs([("PROGRAMS", PROGRAMS), ("GOOGLETEST", &googletest)])
        .current_dir(folder)
        .output()?;
    if !output.status.success() {
        let messages = String::from_utf8_lossy(&output.stderr);
        return Err(format!("`{script}` failed: {messages}See docs/performance.md.").into());
    }
    Ok(String::from_utf8(output.stdout)?)
}

/// The folder in which `script` has run to its end.
pub fn recorded(name: &str, script: &str) -> Result<String> {
    let folder = directory()?.join(format!("{name}-{}", megabytes()));
    if !folder.join("done").exists() {
        std::fs::create_dir_all(&folder)?;
        shell(&folder, &format!("{script}\ntouch done"))?;
    }
    Ok(folder.display().to_string())
}

pub const BUILD_SORTS: &str = r#"cc -pg -O0 "$PROGRAMS/sorts.c" -o sorts"#;
pub const RECORD_SORTS: &str = "uftrace record --no-sched --no-libcall ./sorts";

/// `trace.json`.
pub fn uftrace() -> Result<String> {
    let rounds = megabytes() * 17 / 10;
    let dump = "uftrace dump --chrome > trace.json";
    recorded("uftrace", &format!("{BUILD_SORTS}; {RECORD_SORTS} {rounds}; {dump}"))
}

pub fn viztracer() -> Result<String> {
    let rounds = megabytes().div_ceil(23);
    let entries = rounds * 250_000;
    let record = format!("--tracer_entries {entries} -o trace.json \"$PROGRAMS/queens.py\"");
    recorded("viztracer", &format!("python3 -m viztracer {record} {rounds}"))
}

/// One large file of GoogleTest, with every slice kept.
pub fn clang() -> Result<String> {
    let source = match megabytes() {
        100.. => "googlemock/test/gmock-actions_test.cc",
        _ => "googletest/samples/sample2.cc",
    };
    let script = format!(
        "clang++ -O2 -c -ftime-trace -ftime-trace-granularity=0 -o trace.o \
        -I \"$GOOGLETEST/googletest/include\" -I \"$GOOGLETEST/googlemock/include\" \
        \"$GOOGLETEST/{source}\""
    );
    recorded("clang", &script)
}

/// GoogleTest's build directory, with all that CMake and the compiler leave there.
pub fn cmake_build() -> Result<String> {
    let target = if megabytes() >= 100 { "all" } else { "gtest" };
    let script = format!(
        "cmake -S \"$GOOGLETEST\" -B . -G Ninja -DCMAKE_EXPORT_COMPILE_COMMANDS=ON \
        -Dgtest_build_samples=ON -DCMAKE_CXX_COMPILER=clang++ -DCMAKE_CXX_FLAGS=-ftime-trace
        cmake --build . --target {target}"
    );
    recorded("cmake", &script)
}
