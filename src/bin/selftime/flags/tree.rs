//! The flags that shape a call tree, for `tree` and `diff --tree`.

use std::num::NonZero;

use clap::{Arg, ArgMatches, value_parser};
use regex::Regex;
use selftime::{Profile, Setting};
use selftime_core::base::settings;

use crate::error::{Error, Result};
use crate::flags::{self, reading};
use crate::messages;
use crate::report::shape::Shape;

pub(crate) fn arguments() -> [Arg; 3] {
    [
        flags::option("root", "RE", "Start from the functions that match, and merge their paths")
            .value_parser(settings::regex),
        flags::option("depth", "N", "Show at most this many levels")
            .value_parser(value_parser!(NonZero<usize>)),
        flags::option("min-percent", "PERCENT", "Leave out paths below this share of the time")
            .value_parser(percent),
    ]
}

fn percent(text: &str) -> Result<f64, &'static str> {
    let number = text.trim_end_matches('%').trim().parse().ok();
    number.filter(|percent| (0.0..=100.0).contains(percent)).ok_or("write a number from 0 to 100")
}

/// The root must match in one of the `profiles`.
pub(crate) fn shape(given: &ArgMatches, profiles: &[&Profile]) -> Result<Shape> {
    let root = flags::one::<Regex>(given, "root");
    let names = || profiles.iter().flat_map(|profile| profile.choices(Setting::Focus));
    let is_found = |root: &Regex| {
        profiles
            .iter()
            .any(|it| it.choices(Setting::Focus).any(|name| it.figures.is_match(root, name)))
    };
    if let Some(root) = root.as_ref().filter(|root| !is_found(root)) {
        let names: std::collections::BTreeSet<_> = names().collect();
        let there_is = messages::listing(names.into_iter().collect(), root.as_str());
        return Err(Error::new(format!("--root {root} matches nothing; {there_is}"))
            .with_fix("give a part of a name, with a \\ before any of ( ) [ ] + * ? ."));
    }
    Ok(Shape {
        root,
        depth: flags::one(given, "depth").map(NonZero::<usize>::get),
        min_percent: flags::one(given, "min-percent"),
        chooses_rows: reading::chooses_rows(given),
    })
}
