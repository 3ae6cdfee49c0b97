//! Names without what differs between two runs of the same work, so that a comparison can pair them.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::{Figures, Profile, Sums};
use crate::base::error::Result;
use crate::base::filters::Key;
use crate::base::ids::RowId;
use crate::base::limits;
use crate::base::names::Names;
use crate::base::sorting::IndirectSort;

const BETWEEN_KEYS: &str = ": ";
const ANY_ADDRESS: &str = "0x…";
const ANY_FILE: &str = "(file)";

/// Shorter numbers are mostly constants.
static ADDRESS: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?-u:\b)0x[0-9a-fA-F]{6,}(?-u:\b)").expect("it is valid"));

/// What follows the name in `worker (pid 1, tid 2)`.
static IDS: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r" \([pt]id [^()]*\)(: |$)").expect("it is valid"));

/// In `pid 1, tid worker`, the thread has a name in the place of its id.
static PID_BEFORE_NAME: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(^|: )pid [^,:]*, (tid [^-0-9])").expect("it is valid"));

/// PyTorch's `thread 1234 (python)` and uftrace's `[1234] server` have the id in the name too.
static ID_IN_NAME: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(^|: )(?:(thread )[0-9]+ (\()|\[[0-9]+\] )").expect("it is valid")
});

/// The rows whose names can differ between runs, in groups by what is left of their names.
#[derive(Clone, Default)]
pub struct Groups {
    pub names: Names<RowId>,
    /// Each group with each of its rows, sorted.
    members: Vec<(RowId, RowId)>,
    /// By rising row: its group.
    pub rows: Vec<(RowId, RowId)>,
}

impl Groups {
    pub fn name_of(&self, row: RowId) -> Option<&str> {
        let index = self.rows.binary_search_by_key(&row, |it| it.0).ok()?;
        Some(self.names.text(self.rows[index].1))
    }

    pub fn has(&self, name: &str) -> bool {
        self.names.find(name.as_bytes()).is_some()
    }

    pub fn rows_of(&self, name: &str) -> impl Iterator<Item = RowId> + '_ {
        let group = self.names.find(name.as_bytes());
        let first = self.members.partition_point(|it| Some(it.0) < group);
        self.members[first..].iter().take_while(move |it| Some(it.0) == group).map(|it| it.1)
    }

    /// Whether the rows of the group with this name have an address in theirs.
    pub fn drops_address(name: &str) -> bool {
        name.contains(ANY_ADDRESS)
    }
}

impl Profile {
    /// They are kept in the profile, since a `Change` borrows its name from there.
    #[doc(hidden)]
    pub fn groups(&self, ignores_file: bool) -> Result<&Groups> {
        let known = &self.groups[usize::from(ignores_file)];
        if let Some(groups) = known.get() {
            return Ok(groups);
        }
        let keys = self.figures.row_names().grouping_keys();
        let file = self.provenance.file_label().filter(|_| ignores_file);
        let mut groups = Groups::default();
        for row in self.figures.rows() {
            let Cow::Owned(name) = stable(self.figures.label(row), keys, file) else { continue };
            let group = groups.names.intern(name.as_bytes())?;
            limits::reserve(&mut groups.members, 1)?;
            groups.members.push((group, row));
            limits::reserve(&mut groups.rows, 1)?;
            groups.rows.push((row, group));
        }
        groups.members.indirect_sort();
        Ok(known.get_or_init(|| groups))
    }
}

impl Figures {
    /// The total is too high where one of the rows calls the other, but never above the whole.
    pub fn sum_of_rows(&self, one: Sums, other: Sums) -> Sums {
        Sums {
            self_time: one.self_time.saturating_add(other.self_time),
            total: one.total.saturating_add(other.total).min(self.covered()),
            calls: one.calls.saturating_add(other.calls),
            pauses: 0,
        }
    }
}

/// Borrowed where the label has nothing that differs between runs.
fn stable<'a>(label: &'a str, keys: &[Key], file: Option<&str>) -> Cow<'a, str> {
    let mut label = Cow::Borrowed(label);
    if let Some(changed) = file.and_then(|file| without_file(&label, keys, file)) {
        label = changed.into();
    }
    if keys.contains(&Key::Thread)
        && let Cow::Owned(changed) = PID_BEFORE_NAME.replace_all(&label, "$1$2")
    {
        label = changed.into();
    }
    if keys.iter().any(|key| matches!(key, Key::Thread | Key::Process))
        && let Cow::Owned(changed) = IDS.replace_all(&label, "$1")
    {
        label = ID_IN_NAME.replace_all(&changed, "$1$2$3").into_owned().into();
    }
    if let Some(changed) = without_addresses(&label, keys.len() > 1) {
        label = changed.into();
    }
    label
}

fn without_file(label: &str, keys: &[Key], file: &str) -> Option<String> {
    let is_whole_part = |&at: &usize| is_part(&label[..at], &label[at + file.len()..]);
    let mut places = label.match_indices(file).map(|(at, _)| at).filter(is_whole_part);
    let at = if keys.last() == Some(&Key::File) { places.last() } else { places.next() }?;
    Some([&label[..at], ANY_FILE, &label[at + file.len()..]].concat())
}

/// Whether what stands between these texts is all the value of one key.
fn is_part(before: &str, after: &str) -> bool {
    (before.is_empty() || before.ends_with(BETWEEN_KEYS))
        && (after.is_empty() || after.starts_with(BETWEEN_KEYS))
}

/// Whether the address between these texts is one of code, and so all that tells functions apart:
/// `0x401130`, `0x401130 (app)`, `app!0x401130` or `libc.so+0x1a2b3c`.
fn is_code_address(before: &str, after: &str, has_parts: bool) -> bool {
    let starts_name = before.is_empty() || (has_parts && before.ends_with(BETWEEN_KEYS));
    let ends_name = after.is_empty() || (has_parts && after.starts_with(BETWEEN_KEYS));
    let precedes_module = [" (", " [", " in "].iter().any(|it| after.starts_with(it));
    (starts_name && (ends_name || precedes_module)) || before.ends_with(['+', '!', '`'])
}

fn without_addresses(label: &str, has_parts: bool) -> Option<String> {
    if !label.contains("0x") {
        return None;
    }
    let changed = ADDRESS.replace_all(label, |found: &Captures<'_>| {
        let range = found.get_match().range();
        let (before, after) = (&label[..range.start], &label[range.end..]);
        if is_code_address(before, after, has_parts) { &label[range] } else { ANY_ADDRESS }
    });
    (changed != label).then(|| changed.into_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_differs_between_runs_is_dropped() {
        for (by, label, expected) in [
            ("name", "<mm of type object at 0x7fb6f9e14dd0>", "<mm of type object at 0x…>"),
            ("name", "0x7fb6f9e14dd0", "0x7fb6f9e14dd0"),
            ("name", "libc.so+0x1a2b3c", "libc.so+0x1a2b3c"),
            ("name", "0x401130 (app)", "0x401130 (app)"),
            ("name", "app!0x401130", "app!0x401130"),
            ("name", "write<0x1f>", "write<0x1f>"),
            ("name", "wait (pid 5)", "wait (pid 5)"),
            ("thread,name", "main (pid 5, tid 6): 0x401130", "main: 0x401130"),
            ("thread,name", "pid 5, tid 6: f", "pid 5, tid 6: f"),
            ("thread,name", "pid 5, tid worker: f", "tid worker: f"),
            ("name,process", "f: shop (pid 5, 5.json)", "f: shop"),
            ("thread", "thread 77 (python) (pid 77, tid 77)", "thread (python)"),
            ("thread", "[77] shop (tid 77)", "shop"),
            ("file,name", "a.json: a.json", "(file): a.json"),
            ("name,file", "read a.json: a.json", "read a.json: (file)"),
        ] {
            let keys: Vec<Key> = by.split(',').map(|key| key.parse().unwrap()).collect();
            assert_eq!(stable(label, &keys, Some("a.json")), expected);
        }
    }
}
