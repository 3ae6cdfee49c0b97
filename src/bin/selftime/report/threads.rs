//! How busy each thread was, and with what.

use std::io::Write;

use selftime::{Profile, Track};

use super::document::Document;
use super::sheet::{Cell, Sheet};
use super::{Format, Style, write_what_counts};
use crate::error::Written;
use selftime_core::base::text;

const USUAL_ROWS: usize = 20;

const EXACT: &[&str] =
    &["thread", "process", "file", "span", "busy", "idle", "calls", "top", "top_self"];
const READABLE: &[&str] = &["span", "busy", "percent", "idle", "thread", "top_function"];

fn exact<'a>(track: &'a Track, profile: &Profile) -> Vec<Cell<'a>> {
    let names = [track.name(), track.process(), track.file()].map(|name| Cell::Name(name, 0));
    let [span, idle] =
        [track.span(), track.idle()].map(|it| Cell::Time(it).known_if(profile.has_starts()));
    let times = [span, Cell::Time(track.busy()), idle];
    let top = [Cell::Name(track.top_function(), 0), Cell::Time(track.top_self_time())];
    [&names[..], &times, &[Cell::Count(track.calls()).known_if(profile.has_calls())], &top].concat()
}

fn readable(track: &Track, has_starts: bool) -> Vec<Cell<'_>> {
    vec![
        Cell::Time(track.span()).known_if(has_starts),
        Cell::Time(track.busy()),
        Cell::Percent(text::percent(track.busy(), track.span())).known_if(has_starts),
        Cell::Time(track.idle()).known_if(has_starts),
        Cell::optional_name(track.name()),
        Cell::Name(track.top_function(), 0),
    ]
}

pub(crate) fn write(out: &mut dyn Write, profile: &Profile, style: Style) -> Written {
    let (tracks, unit) = (profile.tracks()?, profile.unit());
    let (count, most) = (tracks.len(), style.rows(USUAL_ROWS));
    let (tracks, sheet) = (tracks.take(most), Sheet { keys: EXACT, unit });
    let exact = |track| exact(track, profile);
    if style.format == Format::Json {
        let mut document = Document::new(out, unit, profile.measure())?;
        document.value("covered", profile.covered())?;
        document.list("threads", tracks.map(|track| sheet.object(exact(track))))?;
        return Ok(document.problems("problems", profile.problems())?.end()?);
    }
    if !style.is_for_people() {
        return Ok(sheet.write(out, style, tracks.map(exact))?);
    }
    let readable = |track| readable(track, profile.has_starts());
    Sheet { keys: READABLE, unit }.write(out, style, tracks.map(readable))?;
    write_what_counts(out, profile.measure())?;
    // Under `--only` that is less than the covered time.
    let busy = text::time_with_unit(profile.tracks()?.map(Track::busy).sum(), unit);
    writeln!(out, "\n{busy} busy on {}.", text::counted(count as u64, "thread"))?;
    if count > most {
        writeln!(out, "{} more not shown; --limit 0 shows all.", count - most)?;
    }
    Ok(())
}
