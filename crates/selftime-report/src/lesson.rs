//! The steps of the walk in words, as `explain` prints them and the page shows them.

use std::fmt::Display;

use selftime_core::base::text;
use selftime_core::base::time::Unit;
use selftime_core::profile::replay::{IgnoredEnd, Step, Steps, Timeline};

/// A classic answer with more ids is not shown as a list.
pub const LONGEST_LIST: usize = 200;

pub const STACK_METHOD: &str = "\
At each event, the time since the last one goes to the function on top of the
stack. Then a start pushes its function, and an end pops it.";

pub fn short(name: &str) -> String {
    text::fit(&text::printable(name), 40).into_owned()
}

/// What a timestamp means.
pub fn times(steps: Steps<'_>, unit: Unit) -> &'static str {
    match unit {
        Unit::Ticks if steps.has_inclusive_ends() => {
            "An end at t means the end of tick t, so that tick counts too: hence the + 1,\n\
             and the next interval begins at t + 1."
        }
        Unit::Ticks => "Times are ticks, and an end closes at its own timestamp.",
        _ => "Times are nanoseconds, and an end closes at its own timestamp.",
    }
}

/// The entry of the log.
pub fn entry(step: &Step<'_>) -> String {
    let event = if step.is_end { "end" } else { "start" };
    let mark = if step.is_repair { "  (repair: the input lacks this end)" } else { "" };
    format!("{}:{event}:{}{mark}", short(step.name), step.time)
}

pub fn ignored(end: IgnoredEnd<'_>) -> String {
    format!("{}:end:{}  (ignored: it has no open call)", short(end.name), end.time)
}

pub fn stack(step: &Step<'_>) -> String {
    const SHOWN_CALLS: usize = 8;
    let listed = |names: &[&str], depth: usize| {
        let inner = &names[names.len().saturating_sub(SHOWN_CALLS)..];
        let outer = (depth > inner.len()).then(|| format!("… {} more", depth - inner.len()));
        let names: Vec<_> = outer.into_iter().chain(inner.iter().map(|it| short(it))).collect();
        format!("[{}]", names.join(", "))
    };
    let depth_after = if step.is_end { step.depth_before - 1 } else { step.depth_before + 1 };
    let before = listed(&step.stack_before, step.depth_before);
    format!("stack   {before} → {}", listed(&step.stack_after, depth_after))
}

pub fn totals(totals: &[(&str, impl Display)]) -> String {
    let totals: Vec<_> = totals.iter().map(|it| format!("{}: {}", short(it.0), it.1)).collect();
    format!("totals  {}", totals.join(", "))
}

/// What the stack method does at a step.
pub fn lines(step: &Step<'_>) -> Vec<String> {
    let credit = step.credit.as_ref().map_or("none: nothing was running".to_owned(), |it| {
        format!("[{}, {}) to {}: {}", it.from, it.to, short(it.name), it.arithmetic)
    });
    vec![stack(step), format!("credit  {credit}"), totals(&step.totals)]
}

/// What the marks of a timeline mean, and each row's label with its marks.
pub fn timeline<'a>(timeline: &'a Timeline<'_>) -> (String, Vec<(String, &'a str)>) {
    let mut legend = "# running, - paused by a callee, . not on the stack".to_owned();
    if timeline.levels.len() > timeline.rows.len() {
        legend += "; ↳2 is a call within a call of the same function";
    }
    let rows = timeline.levels.iter().map(|(name, level, ticks)| match level {
        1 => (short(name), &**ticks),
        _ => (format!("{} ↳{level}", short(name)), &**ticks),
    });
    (legend, rows.collect())
}
