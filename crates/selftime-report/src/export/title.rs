//! What an export calls its inputs.

use std::path::{Path, PathBuf};

/// The inputs of each side. An absolute path says more of the exporter's machine than a reader
/// needs, so only as much of its end is kept as tells the inputs apart.
pub(super) fn of(sides: &[&[String]]) -> String {
    let ending = |name: &str, parts: usize| -> PathBuf {
        let path = Path::new(name);
        let dropped = path.iter().count().saturating_sub(parts);
        path.iter().skip(if path.has_root() { dropped } else { 0 }).collect()
    };
    let distinct = |parts: usize| {
        let endings = sides.iter().copied().flatten().map(|name| ending(name, parts));
        endings.collect::<std::collections::HashSet<_>>().len()
    };
    let all = distinct(usize::MAX);
    let parts = (1..).find(|&parts| distinct(parts) == all).unwrap_or(1);
    let side = |names: &&[String]| {
        let names = names.iter().map(|name| ending(name, parts).display().to_string());
        names.collect::<Vec<_>>().join(", ")
    };
    sides.iter().map(side).filter(|side| !side.is_empty()).collect::<Vec<_>>().join(" → ")
}

#[cfg(all(test, unix))]
mod tests {
    #[test]
    fn absolute_paths_keep_what_tells_them_apart() {
        let title = |base: &str, new: &str| super::of(&[&[base.to_owned()], &[new.to_owned()]]);
        assert_eq!(title("/home/me/a.json", "runs/b.json"), "a.json → runs/b.json");
        assert_eq!(title("/home/me/old/t.json", "/tmp/new/t.json"), "old/t.json → new/t.json");
        assert_eq!(title("/home/me/t.json", "/home/me/t.json"), "t.json → t.json");
    }
}
