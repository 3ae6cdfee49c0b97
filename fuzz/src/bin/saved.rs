//! The body of a saved profile, with a checksum that lets it in.
#![no_main]

libfuzzer_sys::fuzz_target!(|body: &[u8]| {
    let mut file = [b"SELFTIME\x01\0\0\0", body].concat();
    file.extend(crc32fast::hash(&file).to_le_bytes());
    selftime::crosscheck::check("selftime", &file);
});
