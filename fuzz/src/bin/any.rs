//! Recognition by content, compression, and the classic call.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    selftime::crosscheck::check("", bytes);
    let _ = selftime::exclusive_time(4, String::from_utf8_lossy(bytes).lines());
});
