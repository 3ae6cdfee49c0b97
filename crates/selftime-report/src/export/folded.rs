//! Folded stacks: `main;parse;read 1200`, a line for each path with self time.

use std::io::Write;

use super::{Subject, Written};
use selftime_core::base::limits::EXPORT_BYTES;
use selftime_core::base::text;
use selftime_core::profile::Stamp;

/// A `;` would split the name, and readers skip a line that starts with `# ` as a comment.
fn harmless(name: &str) -> String {
    let name = join_last_number(text::printable(name).replace(';', ":"));
    name.strip_prefix("# ").map(|rest| format!("#_{rest}")).unwrap_or(name)
}

/// `doFrame 48211` becomes `doFrame_48211`. Readers take two numbers at the end of a line for the
/// counts before and after a change, and some trim blanks first, so those do not help.
fn join_last_number(name: String) -> String {
    let is_number = |word: &str| word.chars().all(|it| it.is_ascii_digit() || it == '.');
    match name.trim_end().rsplit_once(char::is_whitespace) {
        Some((rest, last)) if is_number(last) => {
            format!("{rest}_{last}{}", &name[name.trim_end().len()..])
        }
        _ => name,
    }
}

pub(super) fn write(out: &mut dyn Write, Subject { profile, .. }: Subject<'_>) -> Written {
    let tree = profile.call_tree()?;
    let visits = tree.depth_first(profile.figures.names(), |_| 0);
    let stamp = Stamp::of(profile).map(|stamp| harmless(&stamp.to_string()));
    // Every line repeats its whole path, so a first pass measures, and only the second writes.
    for is_writing in [false, true] {
        let (mut line, mut ends, mut size) = (String::new(), vec![0], 0);
        if let Some(stamp) = stamp.as_ref().filter(|_| is_writing) {
            // To a reader that knows no comments, it is a stack without weight.
            writeln!(out, "# {stamp} 0")?;
        }
        for visit in &visits {
            let node = tree[visit.id];
            ends.truncate(visit.depth + 1);
            line.truncate(ends[visit.depth]);
            line.extend((visit.depth > 0).then_some(';'));
            line.push_str(&harmless(profile.figures.label(node.row)));
            ends.push(line.len());
            size += if node.self_time > 0 { line.len() } else { 0 };
            EXPORT_BYTES.check(size)?;
            if is_writing && node.self_time > 0 {
                writeln!(out, "{line} {}", node.self_time)?;
            }
        }
    }
    Ok(())
}
