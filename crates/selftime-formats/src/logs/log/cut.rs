//! Tells a last entry that has been cut off from one that is wrong.

use selftime_core::input::Block;

/// Whether the input ends in the midst of the entry at `start`, as far as can be seen: nothing
/// closes that entry, and no other follows it.
pub(super) fn may_be_cut(block: &Block<'_>, start: usize) -> bool {
    let rest = block.bytes.get(start..).unwrap_or_default();
    let is_closed = matches!(rest.trim_ascii(), [_, .., b'"' | b'\'' | b',' | b']' | b'}' | b')']);
    let goes_on_after_time = |part: &[u8]| {
        let part = part.trim_ascii();
        part.first().is_some_and(u8::is_ascii_digit)
            && part.iter().any(|byte| b" \t,;\"'".contains(byte))
    };
    block.is_last
        && !is_closed
        && memchr::memchr2(b'\n', b'\r', rest).is_none()
        && !rest.split(|&byte| byte == b':').skip(1).any(goes_on_after_time)
}
