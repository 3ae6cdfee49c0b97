//! What is peculiar to zstd. `damage` cuts it off at many places.

use std::io::Write;

use zstd::stream::raw::CParameter;

use crate::support::{CLASSIC, top, zstd};

const FIGURES: &[(&str, [u64; 3])] = &[("0", [1, 3, 7]), ("1", [1, 4, 4])];

/// As from a pipe: the encoder does not know the size.
fn with(parameter: CParameter) -> Vec<u8> {
    let mut encoder = zstd::Encoder::new(Vec::new(), 1).unwrap();
    encoder.set_parameter(parameter).unwrap();
    encoder.write_all(CLASSIC.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn frames_add_up_and_skippable_ones_are_skipped() {
    let skippable = b"\x50\x2a\x4d\x18\x03\0\0\0abc".to_vec();
    let (first, rest) = CLASSIC.split_at(13);
    let frames =
        [skippable.clone(), zstd(first), zstd(""), skippable.clone(), zstd(rest), skippable];
    top("", frames.concat()).gives(FIGURES, "");
}

#[test]
fn the_checksum_must_be_right_and_whole() {
    let mut bytes = with(CParameter::ChecksumFlag(true));
    top("", &bytes).gives(FIGURES, "");
    top("", &bytes[..bytes.len() - 1]).gives(FIGURES, "truncated 1");
    *bytes.last_mut().unwrap() ^= 1;
    top("", &bytes).refuses(&["corrupt", "checksum"]);
}

#[test]
fn a_window_that_is_too_large_is_named_with_the_way_out() {
    top("", with(CParameter::WindowLog(27))).gives(FIGURES, "");
    let long = with(CParameter::WindowLog(30));
    for bytes in [long.clone(), [zstd(CLASSIC), long].concat()] {
        top("", bytes).refuses(&["window is over the limit of 128 MiB", "zstd -dc --long=31"]);
    }
}
