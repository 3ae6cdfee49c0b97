//! The body of a saved profile of any version, with a checksum that lets it in.
#![no_main]

libfuzzer_sys::fuzz_target!(|body: &[u8]| {
    for version in [1u32, 2, 3] {
        let mut file = [b"SELFTIME", &version.to_le_bytes()[..], body].concat();
        file.extend(crc32fast::hash(&file).to_le_bytes());
        selftime::crosscheck::check("selftime", &file);
    }
});
