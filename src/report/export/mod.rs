//! Files that other programs open. A kind is one module here and one line of [`KINDS`].

mod flame;
mod folded;
mod page;
mod pprof;
mod svg;

use std::io::Write;
use std::path::Path;

use super::Written;
use crate::base::error::{Error, Result};
use crate::profile::{Profile, saved};

/// What is exported: a profile, or its difference from a base.
#[derive(Clone, Copy)]
pub(crate) struct Subject<'a> {
    pub title: &'a str,
    pub profile: &'a Profile,
    pub base: Option<&'a Profile>,
}

pub(crate) struct Kind {
    extension: &'static str,
    pub write: fn(&mut dyn Write, Subject<'_>) -> Written,
    draws_differences: bool,
    /// How many steps of the stack walk it can show.
    pub steps: usize,
}

const KINDS: [Kind; 5] = [
    Kind { extension: ".html", write: page::write, draws_differences: true, steps: 200 },
    Kind { extension: ".svg", write: svg::write, draws_differences: true, steps: 0 },
    Kind { extension: ".folded", write: folded::write, draws_differences: false, steps: 0 },
    Kind { extension: ".pb.gz", write: pprof::write, draws_differences: false, steps: 0 },
    Kind { extension: ".selftime", write: save, draws_differences: false, steps: 0 },
];

fn save(out: &mut dyn Write, Subject { profile, .. }: Subject<'_>) -> Written {
    Ok(out.write_all(&saved::encode(profile, profile.call_tree()?)?)?)
}

impl Kind {
    pub fn of(path: &Path, is_difference: bool) -> Result<&'static Self> {
        let name = path.display().to_string();
        let kinds = || KINDS.iter().filter(|kind| kind.draws_differences || !is_difference);
        kinds().find(|kind| name.to_lowercase().ends_with(kind.extension)).ok_or_else(|| {
            let extensions: Vec<_> = kinds().map(|kind| kind.extension).collect();
            Error::usage("its extension names no kind of file that this command writes")
                .in_file(&name)
                .with_fix(format!("end the name with one of {}", extensions.join(" ")))
        })
    }
}
