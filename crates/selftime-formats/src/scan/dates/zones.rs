//! The names of zones.

/// With their minutes ahead of UTC. Only differences count, so a name that several zones share need
/// only be an hour from its summer time.
#[rustfmt::skip]
const ABBREVIATIONS: [(&str, i32); 42] = [
    ("UTC", 0), ("GMT", 0), ("BST", 60), ("IST", 60), ("IDT", 120), ("WET", 0), ("WEST", 60),
    ("CET", 60), ("CEST", 120), ("MEZ", 60), ("MESZ", 120), ("EET", 120), ("EEST", 180), ("MSK", 180),
    ("SAST", 120), ("SGT", 480), ("HKT", 480), ("JST", 540), ("KST", 540), ("AWST", 480),
    ("ACST", 570), ("ACDT", 630), ("AEST", 600), ("AEDT", 660), ("NZST", 720), ("NZDT", 780),
    ("BRT", -180), ("NST", -210), ("NDT", -150), ("AST", -240), ("ADT", -180), ("EST", -300),
    ("EDT", -240), ("CST", -360), ("CDT", -300), ("MST", -420), ("MDT", -360), ("PST", -480),
    ("PDT", -420), ("AKST", -540), ("AKDT", -480), ("HST", -600),
];

/// How many seconds the zone of this name is ahead of UTC.
pub(super) fn offset_of(name: &[u8]) -> Option<i32> {
    ABBREVIATIONS.iter().find(|it| it.0.as_bytes() == name).map(|it| 60 * it.1)
}

/// The length of the blank and the zone that `text` starts with, as in ` CEST`.
pub(super) fn abbreviation_length(text: &[u8]) -> Option<usize> {
    let name = text.strip_prefix(b" ")?;
    let length = name.iter().take(5).take_while(|it| it.is_ascii_alphanumeric()).count();
    offset_of(&name[..length]).map(|_| 1 + length)
}

/// The length of the `[Europe/Paris]` that may follow an offset. `[main]` is a thread.
pub(super) fn brackets_length(text: &[u8]) -> Option<usize> {
    const REGIONS: &str = "Africa America Antarctica Arctic Asia Atlantic Australia Europe Indian \
        Pacific Etc US Canada UTC GMT";
    let inside = text.strip_prefix(b"[")?;
    let length = inside.iter().take(48).position(|&byte| byte == b']')?;
    let region = inside[..length].split(|byte| b"/+-".contains(byte)).next()?;
    REGIONS.split(' ').any(|it| it.as_bytes() == region).then_some(length + "[]".len())
}
