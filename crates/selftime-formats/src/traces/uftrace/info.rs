//! How a recording was made: a binary header, then lines of `key:value`.

use std::ops::RangeInclusive;

use super::Directory;
use selftime_core::base::error::{Error, Position, Result};
use selftime_core::base::problem::{ProblemKind, Problems};
use selftime_core::base::time::{self, Amount, SECONDS};

pub(super) const FILE: &str = "info";
pub(super) const MAGIC: &[u8] = b"Ftrace!\0";

const HEADER_SIZE: usize = 40;
const VERSION_AT: usize = 8;
const BYTE_ORDER_AT: usize = 14;
const FEATURES_AT: usize = 16;

const VERSION: u32 = 4;
const BIG_ENDIAN: u8 = 2;
const KERNEL_FUNCTIONS: u8 = 1 << 2;
const RELATIVE_SYMBOLS: u8 = 1 << 5;

/// Options that turn scheduling events off, or may. uftrace takes them abbreviated too.
const NO_SWITCHES: [&str; 3] = ["--no-sc", "--no-e", "--op"];

#[derive(Default)]
pub(super) struct Info {
    pub has_kernel_functions: bool,
    /// Shorter calls were not recorded (`-t`).
    pub shortest_call: i64,
    /// Its command line leaves scheduling events on.
    pub asks_for_switches: bool,
    duration: Option<i64>,
}

impl Info {
    pub fn read(directory: &Directory<'_>, problems: &mut Problems) -> Result<Self> {
        let bytes = directory.bytes(FILE)?.unwrap_or_default();
        let Some((header, lines)) = bytes.split_first_chunk::<HEADER_SIZE>() else {
            let end = Position::Byte(bytes.len() as u64);
            directory.report(FILE, ProblemKind::Truncated, end, problems);
            return Ok(Self::default());
        };
        check(header)?;
        // A line without its line break may have lost digits.
        let value = |key: &[u8], end: &[u8]| {
            let mut lines = lines.split_inclusive(|&byte| byte == b'\n');
            lines.find_map(|line| line.strip_prefix(key)?.strip_suffix(end))
        };
        let seconds = value(b"elapsed_time:", b" sec\n");
        let command = value(b"cmdline:", b"\n").map(String::from_utf8_lossy);
        let options = directory.text("default.opts")?;
        let shortest = options.split_whitespace().skip_while(|&word| word != "-t").nth(1);
        let shortest = shortest.and_then(|time| time.parse::<Amount>().ok()?.value.try_into().ok());
        Ok(Self {
            has_kernel_functions: header[FEATURES_AT] & KERNEL_FUNCTIONS != 0,
            shortest_call: shortest.unwrap_or(0),
            asks_for_switches: command
                .is_some_and(|it| !NO_SWITCHES.iter().any(|no| it.contains(no))),
            duration: seconds.and_then(|seconds| time::decimal(seconds, SECONDS)),
        })
    }

    /// With room to spare. What lies outside is damage, or an argument and no record.
    pub fn possible_times(&self, start: Option<i64>) -> RangeInclusive<i64> {
        const SPARE: i64 = 60_000_000_000;
        const LATEST: i64 = i64::MAX - 1;
        let end = start.zip(self.duration).and_then(|(start, duration)| {
            start.checked_add(duration.checked_mul(2)?)?.checked_add(SPARE)
        });
        start.unwrap_or(0).saturating_sub(SPARE).max(1)..=end.unwrap_or(LATEST).min(LATEST)
    }
}

fn check(header: &[u8; HEADER_SIZE]) -> Result<()> {
    let version = u32::from_le_bytes(std::array::from_fn(|byte| header[VERSION_AT + byte]));
    let what = if !header.starts_with(MAGIC) {
        return Err(Error::malformed("its file `info` is not uftrace's").with_fix("copy it again"));
    } else if header[BYTE_ORDER_AT] == BIG_ENDIAN {
        "is from a big-endian machine".to_owned()
    } else if version != VERSION {
        format!("has file version {version}, not {VERSION}")
    } else if header[FEATURES_AT] & RELATIVE_SYMBOLS == 0 {
        "has the symbol files of an old uftrace".to_owned()
    } else {
        return Ok(());
    };
    Err(Error::malformed(format!("this uftrace recording {what}, which selftime does not read"))
        .with_fix("run `uftrace dump --chrome | selftime`"))
}
