//! The names of perf's events, such as `cycles:ppp` and `cpu_atom/cycles/P`.

/// The events whose periods are nanoseconds of running.
pub(super) const CLOCKS: [&[u8]; 2] = [b"cpu-clock", b"task-clock"];

/// The event of `perf record --off-cpu`, whose periods are nanoseconds of waiting.
pub(super) const OFF_CPU: &[u8] = b"offcpu-time";

/// How the names of the counters of a kind of core begin, on x86 and on Arm.
const CORES: [&[u8]; 5] = [b"cpu_core/", b"cpu_atom/", b"cpu_lowpower/", b"armv", b"apple_"];

/// `cycles/P` of `cpu_core/cycles/P`. A hybrid processor has each event once for each kind of core.
pub(super) fn without_core(event: &[u8]) -> Option<&[u8]> {
    let slash = memchr::memchr(b'/', event)?;
    CORES.iter().any(|core| event.starts_with(core)).then(|| &event[slash + 1..])
}

/// `cycles` of `cycles:ppp` and of `cpu_atom/cycles/P`; `cpu-clock` of `cpu-clock/period=9/`.
pub(super) fn without_modifiers(event: &[u8]) -> &[u8] {
    let event =
        without_core(event).and_then(|it| it.split(|&it| it == b'/').next()).unwrap_or(event);
    let is_modifier = |text: &[u8]| text.iter().all(|byte| b"ukhIGHpPSDWeb".contains(byte));
    match (memchr::memchr(b'/', event), memchr::memrchr(b':', event)) {
        (Some(at), _) if CLOCKS.contains(&&event[..at]) => &event[..at],
        (_, Some(at)) if is_modifier(&event[at + 1..]) => &event[..at],
        _ => event,
    }
}
