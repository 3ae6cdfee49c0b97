//! Which `.sym` files are cut off.

use std::collections::BTreeSet;
use std::io::Read;

use super::Directory;
use crate::symbols::for_each_line;
use selftime_core::base::error::{Position, Result};
use selftime_core::base::problem::Problems;

pub(super) const SUFFIX: &str = ".sym";

const COUNT: &[u8] = b"# symbols: ";

/// Lines that mark where a run of symbols ends, and are not counted.
const END_MARKS: [&[u8]; 3] = [b" __sym_end\n", b" __dynsym_end\n", b" __func_end\n"];

/// Reports them and returns their names. All are checked, since which ones are looked into depends
/// on where blocks begin.
pub(super) fn find_cut(
    directory: &Directory<'_>,
    problems: &mut Problems,
) -> Result<BTreeSet<String>> {
    let mut cut = BTreeSet::new();
    for name in directory.names()?.into_iter().filter(|name| name.ends_with(SUFFIX)) {
        directory.with_file(&name, problems, |source, problems| {
            if let Some(line) = line_of_cut(source)? {
                problems.report_truncation(Position::Line(line));
                cut.insert(name.clone());
            }
            Ok(())
        })?;
    }
    Ok(cut)
}

fn line_of_cut(text: impl Read) -> Result<Option<u64>> {
    let (mut whole_lines, mut ends_with_line, mut stated, mut found) = (0, false, 0, 0u64);
    for_each_line(text, |line| {
        ends_with_line = line.ends_with(b"\n");
        whole_lines += u64::from(ends_with_line);
        if let Some(count) = line.strip_prefix(COUNT) {
            stated = String::from_utf8_lossy(count).trim().parse().unwrap_or(0);
        } else if !line.starts_with(b"#") && !END_MARKS.iter().any(|mark| line.ends_with(mark)) {
            found += 1;
        }
        Ok(())
    })?;
    Ok((!ends_with_line || found < stated).then_some(whole_lines + 1))
}
