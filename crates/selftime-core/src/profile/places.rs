//! Tells functions apart that would have the same label, each by as little of its place as it needs.

use std::collections::{HashMap, HashSet};

use foldhash::fast::RandomState;

use crate::base::identity::{Detail, Identity, MOST_PATH_PARTS};
use crate::base::sorting::IndirectSort;

type Counts<K> = HashMap<K, usize, RandomState>;

/// By key, a label for each function that has a place. All are different, from each other and from
/// the names that are `taken`. The `unlisted` functions take what the `listed` ones leave.
pub(super) fn labels<'a>(
    listed: &[&'a str],
    unlisted: &[&'a str],
    mut taken: HashSet<String, RandomState>,
) -> HashMap<&'a str, String, RandomState> {
    let mut labels = HashMap::default();
    for keys in [listed, unlisted] {
        let mut keys: Vec<_> = keys.iter().copied().filter(|it| !labels.contains_key(it)).collect();
        keys.indirect_sort();
        keys.dedup();
        let functions: Vec<_> = keys.iter().map(|key| Identity::of(key)).collect();
        for (key, mut label) in keys.into_iter().zip(shortest(&functions, &taken)) {
            if taken.contains(&label) {
                // Not even the whole place tells it apart.
                let numbered = (labels.len() + 1..).map(|number| format!("{label} #{number}"));
                label = { numbered }.find(|it| !taken.contains(it)).unwrap_or_default();
            }
            taken.insert(label.clone());
            labels.insert(key, label);
        }
    }
    labels
}

fn shortest(functions: &[Identity<'_>], taken: &HashSet<String, RandomState>) -> Vec<String> {
    let line_of = |it: &Identity<'_>| it.label(Detail { parts: usize::MAX, has_column: false });
    let mut labels: Vec<String> = functions.iter().map(|it| it.usual_label().into()).collect();
    let mut unclear: Vec<_> = (0..functions.len()).collect();
    let mut on_line = Counts::default();
    for parts in 1..=MOST_PATH_PARTS + 1 {
        let mut counts = Counts::default();
        unclear.iter().for_each(|&at| *counts.entry(&labels[at]).or_default() += 1);
        let is_unclear = |&at: &usize| counts[&labels[at]] > 1 || taken.contains(&labels[at]);
        unclear = unclear.iter().copied().filter(is_unclear).collect();
        if parts == 1 {
            unclear
                .iter()
                .for_each(|&at| *on_line.entry(line_of(&functions[at])).or_default() += 1);
        }
        for &at in &unclear {
            let has_column = on_line[&line_of(&functions[at])] > 1;
            labels[at] = functions[at].label(Detail { parts, has_column });
        }
    }
    labels
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::identity::Place;

    #[test]
    fn a_label_gains_the_shortest_place_that_tells_it_apart() {
        let cases = [
            ("parse", "/app/csv.js", 3, 1, "parse"),
            ("walk", "", 0, 0, "walk"),
            ("walk", "/app/a.js", 3, 1, "walk (a.js:3)"),
            ("walk", "/app/a.js", 9, 1, "walk (a.js:9)"),
            ("walk", "/app/x/b.js", 3, 1, "walk (x/b.js:3)"),
            ("walk", "/app/y/b.js", 3, 1, "walk (y/b.js:3)"),
            ("walk", "/app/min.js", 1, 20, "walk (min.js:1:20)"),
            ("walk", "/app/min.js", 1, 90, "walk (min.js:1:90)"),
            ("init", r"C:\app\a.go", 0, 0, "init (a.go)"),
            ("init", r"C:\app\b.go", 0, 0, "init (b.go)"),
            ("(anonymous)", "/app/a.js", 3, 1, "(anonymous) a.js:3"),
            ("(anonymous)", "/app/x/b.js", 3, 1, "(anonymous) x/b.js:3"),
            ("(anonymous)", "/app/y/b.js", 3, 1, "(anonymous) y/b.js:3"),
            ("taken", "/app/a.js", 1, 1, "taken (a.js:1)"),
        ];
        let keys = cases.map(|(name, file, line, column, _)| {
            Identity { name, place: Place { file, line, column, object: "" } }.key()
        });
        let unlisted =
            Identity { name: "parse", place: Place { file: "/b.js", ..Place::default() } }.key();
        let taken = ["taken".to_owned()].into_iter().collect();
        let labels = labels(&keys.each_ref().map(String::as_str), &[&unlisted], taken);
        assert_eq!(keys.each_ref().map(|key| &*labels[&**key]), cases.map(|it| it.4));
        assert_eq!(labels[&*unlisted], "parse (b.js)");
    }
}
