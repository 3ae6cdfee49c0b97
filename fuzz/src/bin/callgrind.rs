#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| selftime::crosscheck::check("callgrind", bytes));
