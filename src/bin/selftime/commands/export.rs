//! `export`: a profile as a file for another tool, or saved for later.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{Arg, ArgMatches};
use selftime::{Analyzer, ExportKind, Profile};

use crate::error::Result;
use crate::flags::{self, reading};
use crate::report::columns::Column;
use crate::{inputs, output};

/// By extension. `None` is a saved profile.
pub(super) const KINDS: &[(&str, Option<ExportKind>)] = &[
    (".html", Some(ExportKind::Html)),
    (".svg", Some(ExportKind::Svg)),
    (".folded", Some(ExportKind::Folded)),
    (".pb.gz", Some(ExportKind::Pprof)),
    (".selftime", None),
];

pub(super) fn arguments() -> Vec<Arg> {
    reading::after(vec![
        flags::inputs(),
        flags::output("The file to write; its extension says what kind").required(true),
        flags::columns("With any mean, min, max or percentile, a saved profile stores all of them"),
    ])
}

pub(super) fn run(given: &ArgMatches) -> Result<ExitCode> {
    reading::refuse_only(given, "an export")?;
    let paths = flags::all(given, "inputs");
    let target: PathBuf = flags::one(given, "output").unwrap_or_default();
    let kind = output::kind_of(&target, KINDS)?;
    output::check_target(&target, inputs::or_piped(&paths)?)?;
    let analyzer = Column::gather(&flags::all(given, "columns"), reading::analyzer(given)?);
    let profile = inputs::load(&gather(kind, analyzer), &paths)?;
    // Only now is it known which files of a directory are inputs: an earlier export is none.
    output::check_target(&target, profile.files())?;
    write(&profile, kind, &target)?;
    Ok(ExitCode::SUCCESS)
}

/// Makes the analyzer gather what a file of this kind holds.
pub(super) fn gather(kind: Option<ExportKind>, analyzer: Analyzer) -> Analyzer {
    /// A page replays a log of up to this many events.
    const PAGE_STEPS: usize = 200;
    let is_page = kind == Some(ExportKind::Html);
    if is_page { analyzer.steps(PAGE_STEPS).tracks(true) } else { analyzer }.call_tree(true)
}

pub(super) fn write(profile: &Profile, kind: Option<ExportKind>, target: &Path) -> Result<()> {
    output::write_file(target, |file| match kind {
        Some(kind) => profile.export(&output::export(kind), file),
        None => profile.save(file),
    })
}
