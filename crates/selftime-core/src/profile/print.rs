//! A profile as text.

use std::fmt;

use super::{Profile, summary};
use crate::base::text;

/// Prints the first rows: each has three figures, and then a name.
pub fn print_table<'a>(
    f: &mut fmt::Formatter<'_>,
    headings: [&str; 3],
    rows: impl ExactSizeIterator<Item = ([String; 3], &'a str)>,
) -> fmt::Result {
    const MOST_ROWS: usize = 20;
    let left_out = rows.len().saturating_sub(MOST_ROWS);
    let lines = [(headings.map(str::to_owned), "name")].into_iter().chain(rows.take(MOST_ROWS));
    for ([first, second, third], name) in lines {
        writeln!(f, "{first:>10}  {second:>10}  {third:>10}  {}", text::printable(name))?;
    }
    if left_out > 0 { writeln!(f, "{left_out} more not shown.") } else { Ok(()) }
}

/// A table of the 20 functions with the most self time, then the covered time and the problems.
impl fmt::Display for Profile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let time = |time| text::time(time, self.unit());
        let rows = self.functions().map(|it| {
            (
                [
                    time(it.self_time()),
                    it.known_total_time().map_or("-".to_owned(), time),
                    it.known_calls().map_or("-".to_owned(), |calls| calls.to_string()),
                ],
                it.name(),
            )
        });
        print_table(f, ["self", "total", "calls"], rows)?;
        write!(f, "{}: {}.", summary::heading(self.measure()), summary::covered(self))?;
        self.problems().iter().try_for_each(|problem| write!(f, "\nWarning: {problem}"))
    }
}

impl fmt::Debug for Profile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Profile")
            .field("unit", &self.unit())
            .field("covered", &self.covered())
            .field("functions", &self.functions().collect::<Vec<_>>())
            .field("problems", &self.problems())
            .finish_non_exhaustive()
    }
}
