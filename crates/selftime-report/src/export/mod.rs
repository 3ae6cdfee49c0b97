//! Files that other programs open. A kind is one module here and one line of `Export::write`.

mod flame;
mod folded;
mod markup;
pub mod page;
mod pprof;
mod svg;
mod title;

use std::io::{self, BufWriter, Write};

use crate::compare::{Diff, Verdict};
use selftime_core::base::error::{Error, Result};
use selftime_core::base::message::Setting;
use selftime_core::profile::{Exporter, Profile};

/// A kind of file that other programs open.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ExportKind {
    /// One self-contained page with a table and a flame graph. It replays a short log whose
    /// steps (`Analyzer::steps`) were kept.
    Html,
    /// A flame graph without scripts.
    Svg,
    /// Folded stacks: `main;parse;read 1200`, a line for each path.
    Folded,
    /// pprof's `profile.proto`, gzipped.
    Pprof,
}

/// What [`Profile::export`] or [`Diff::export`] is to write.
#[derive(Clone, Debug)]
#[must_use]
pub struct Export {
    kind: ExportKind,
    title: Option<String>,
    naming: Option<fn(Setting) -> String>,
    verdict: Option<Verdict>,
}

impl Export {
    /// A file of this kind.
    pub fn new(kind: ExportKind) -> Self {
        Self { kind, title: None, naming: None, verdict: None }
    }

    /// The heading of a page or a picture. By default it names the inputs, without the folders of
    /// an absolute path.
    pub fn title(self, title: &str) -> Self {
        Self { title: Some(title.to_owned()), ..self }
    }

    /// What the notes in a page call each setting, as in `Message::naming`.
    pub fn naming(self, name: fn(Setting) -> String) -> Self {
        Self { naming: Some(name), ..self }
    }

    /// A gate's verdict, for the page of the [`Diff`] that it has judged.
    pub fn verdict(self, verdict: &Verdict) -> Self {
        Self { verdict: Some(verdict.clone()), ..self }
    }

    /// `diff` is that of which `base` and `profile` are the sides.
    fn write(
        &self,
        out: &mut dyn Write,
        profile: &Profile,
        base: Option<&Profile>,
        diff: Option<&Diff<'_>>,
    ) -> Result<()> {
        let write = match (self.kind, base) {
            (ExportKind::Html, _) => page::write,
            (ExportKind::Svg, _) => svg::write,
            (ExportKind::Folded, None) => folded::write,
            (ExportKind::Pprof, None) => pprof::write,
            (kind, Some(_)) => {
                return Err(Error::usage(format!("{kind:?} cannot show a difference"))
                    .with_fix("export it as Html or Svg"));
            }
        };
        let inputs = diff
            .map_or_else(|| vec![profile.provenance.inputs().to_vec()], |it| it.inputs().into());
        let names = title::of(&inputs.iter().map(Vec::as_slice).collect::<Vec<_>>());
        let subject = Subject {
            title: self.title.as_ref().unwrap_or(&names),
            profile,
            base,
            diff,
            request: None,
            verdict: self.verdict.as_ref().filter(|_| diff.is_some()),
            naming: self.naming,
        };
        let mut out = BufWriter::new(out);
        write(&mut out, subject).and_then(|()| Ok(out.flush()?)).map_err(|Stopped(error)| error)
    }
}

impl Exporter for Export {
    fn write_profile(&self, profile: &Profile, out: &mut dyn Write) -> Result<()> {
        self.write(out, profile, None, None)
    }
}

impl Diff<'_> {
    /// Draws a differential flame graph, as [`ExportKind::Html`] or [`ExportKind::Svg`]. Of repeated
    /// runs it divides each function's median among its paths.
    ///
    /// # Errors
    ///
    /// For any other kind, and as for [`Profile::export`].
    pub fn export(&self, export: &Export, mut out: impl Write) -> Result<()> {
        let [base, new] = self.typical_profiles()?;
        export.write(&mut out, &new, Some(&base), Some(self))
    }
}

/// What is exported: a profile, or its difference from a base.
#[derive(Clone, Copy)]
struct Subject<'a> {
    title: &'a str,
    profile: &'a Profile,
    base: Option<&'a Profile>,
    diff: Option<&'a Diff<'a>>,
    /// The kind of request, where the sides are one mean request each.
    request: Option<&'a str>,
    verdict: Option<&'a Verdict>,
    naming: Option<fn(Setting) -> String>,
}

/// Lets `?` take both a refusal and a failure to write.
struct Stopped(Error);

impl From<Error> for Stopped {
    fn from(error: Error) -> Self {
        Self(error)
    }
}

impl From<io::Error> for Stopped {
    fn from(error: io::Error) -> Self {
        Self(Error::io("write the export", error))
    }
}

type Written = Result<(), Stopped>;
