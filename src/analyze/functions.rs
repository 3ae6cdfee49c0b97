//! What a profile says where its functions lack names or lines.

use selftime_core::base::error::{Error, Result};
use selftime_core::base::filters::Key;
use selftime_core::base::identity::{Identity, UNKNOWN};
use selftime_core::base::message::{Setting, message};
use selftime_core::base::note::NoteKind;
use selftime_core::profile::Profile;

const UNNAMED_CODE: NoteKind = NoteKind {
    name: "unnamed-code",
    words: |_| {
        message![
            "code without names is one row for each object; ",
            Setting::Symbols,
            " with that object's file, not stripped, names its functions"
        ]
    },
};

/// Hardly a native profile is without a few such samples, so only a share that matters is noted.
pub(super) fn note_unnamed_code(profile: &mut Profile) {
    let figures = &profile.figures;
    if !figures.row_names().keys().any_holds(UNKNOWN) {
        return;
    }
    // Folded stacks have such rows too, but no addresses that symbols could name.
    let is_unnamed = |&row: &_| {
        let mut functions = figures.values(row).into_iter().flatten().filter_map(Identity::placed);
        functions.any(|it| it.name == UNKNOWN)
    };
    let time: u64 = figures.rows().filter(is_unnamed).map(|row| figures[row].self_time).sum();
    let matters = time > figures.covered() / 100;
    profile.diagnostics.note(UNNAMED_CODE, matters.into());
}

/// Refuses rows by line where not one has a line.
pub(super) fn check_lines(profile: &Profile) -> Result<()> {
    let names = profile.figures.row_names();
    let Some(at) = names.grouping_keys().iter().position(|key| *key == Key::Line) else {
        return Ok(());
    };
    let has_line =
        |row| names.values(row).is_some_and(|it| it.get(at).is_some_and(|it| !it.is_empty()));
    if names.keys().len() == 0 || names.keys().ids().any(has_line) {
        return Ok(());
    }
    Err(Error::usage(message![
        Setting::GroupBy,
        " line needs the line that was running, which this input does not record"
    ])
    .in_file(&profile.provenance.name())
    .with_fix(
        "record with py-spy, `node --cpu-prof`, Go's pprof or Java Flight Recorder; for native \
             code, build with -g and use Callgrind or `perf script -F +srcline`",
    ))
}
