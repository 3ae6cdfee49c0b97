//! Commands that look further into a result, worded for the user to paste. They read the inputs as
//! this run has.

use std::ffi::OsStr;

use clap::ArgMatches;
use clap::parser::ValueSource;
use selftime::{Failure, FailureKind, Measure};
use selftime_core::base::settings::Kind;
use selftime_core::base::text::printable;

use crate::flags::reading;

/// The flags of `diff` and `bench` that decide what the two sides hold.
const OF_SIDES: [&str; 6] =
    ["with", "time-limit", "base-since", "base-until", "new-since", "new-until"];

pub(super) fn flag(name: &str, value: &str) -> Vec<String> {
    match value.starts_with('-') {
        true => vec![format!("--{name}={value}")],
        false => vec![format!("--{name}"), value.to_owned()],
    }
}

/// The user's filters and ways of reading, but for those that are `replaced`.
pub(super) fn reading_flags(given: &ArgMatches, replaced: &[&str]) -> Vec<String> {
    let mut words = Vec::new();
    for (option, value) in reading::values(given) {
        if option.kind == Kind::Switch {
            words.push(format!("--{}", option.name));
        } else if !replaced.contains(&option.name) {
            words.extend(flag(option.name, &value.to_string_lossy()));
        }
    }
    words
}

/// Shows the paths of the worst function of a failed gate, or all changes if only a sum has failed.
pub(super) fn after_gate(
    subcommand: &str,
    given: &ArgMatches,
    measure: Measure,
    failures: &[Failure],
) -> Option<String> {
    let raw = |name: &str| given.get_raw(name).into_iter().flatten().map(OsStr::to_string_lossy);
    let is_given = |name: &str| {
        given.ids().any(|id| id == name)
            && given.value_source(name) == Some(ValueSource::CommandLine)
    };
    let sides: Vec<_> = raw("base").chain(raw("new")).collect();
    let side =
        |it: &str| if it.starts_with('-') && it != "-" { format!("./{it}") } else { it.into() };
    let worst = failures.iter().find(|it| it.kind().is_of_function());
    let has_paths = measure != Measure::CallSums;

    let mut words = vec!["selftime".to_owned()];
    match worst.filter(|it| !has_paths && subcommand == "diff" && !it.name().starts_with('-')) {
        Some(worst) => words.extend(["callers".into(), worst.name().into(), side(sides.last()?)]),
        None => {
            words.push(subcommand.to_owned());
            words.extend(sides.iter().map(|it| side(it)));
            words.extend(is_given("runs").then(|| "--runs".to_owned()));
            for name in OF_SIDES.into_iter().filter(|name| is_given(name)) {
                words.extend(raw(name).flat_map(|value| flag(name, &value)));
            }
            // Without paths, the page still has each function's callers.
            words.extend(if has_paths {
                vec!["--tree".into()]
            } else {
                flag("output", "diff.html")
            });
        }
    }
    words.extend(reading_flags(given, &["only"]));
    // A request may take longer though its work is the same, as when parallel calls become serial.
    if !is_given("weight") && failures.iter().all(|it| it.kind() == FailureKind::RequestGrew) {
        words.extend(flag("weight", "critical"));
    }
    let command = shlex::try_join(words.iter().map(String::as_str)).ok()?;
    let Some(worst) = worst.filter(|_| has_paths) else { return Some(command) };
    let matching = |flag, name| format!(" {flag} '{}'", pattern_of(name).replace('\'', r"'\''"));
    // A total is about what a function calls, and self time about who calls it.
    Some(match worst.request() {
        _ if worst.kind().is_of_total() => command + &matching("--root", worst.name()),
        Some(request) => command + &matching("--root", request) + &matching("--only", worst.name()),
        None => command + &matching("--only", worst.name()),
    })
}

/// Matches the name. Of a very long one it spells out only the ends.
fn pattern_of(name: &str) -> String {
    const KEPT: usize = 100;
    let spelt = |part: &[char]| printable(&regex::escape(&String::from_iter(part))).into_owned();
    let chars: Vec<_> = name.chars().collect();
    match chars.len() > 2 * KEPT {
        true => format!("(?s)^{}.*{}$", spelt(&chars[..KEPT]), spelt(&chars[chars.len() - KEPT..])),
        false => format!("^{}$", spelt(&chars)),
    }
}
