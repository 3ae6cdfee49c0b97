//! One self-contained HTML page: the markup, style and script beside this file, and the data.

mod steps;

use std::io::Write;

use serde::Serialize;

use self::steps::Lesson;
use super::flame::{Figures, Flame, Frame, Room};
use super::json::write_json;
use super::markup::markup;
use super::{Subject, Written};
use crate::base::ids::RowId;
use crate::base::limits::PAGE_ROWS;
use crate::profile::Profile;

const ROOM: Room = Room { frames: 60_000, depth: 400, resolution: 1_000_000 };

/// `page.js` describes these fields.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Data<'a> {
    title: &'a str,
    unit: String,
    covered: u64,
    covered_before: Option<u64>,
    warnings: Vec<String>,
    functions: Vec<Function<'a>>,
    edges: Vec<(u32, u32, u64, u64)>,
    frames: Vec<Frame>,
    flame_width: u64,
    left_out: usize,
    lesson: Option<Lesson>,
}

#[derive(Serialize)]
struct Function<'a> {
    name: &'a str,
    #[serde(flatten)]
    figures: Figures,
    #[serde(skip_serializing_if = "Option::is_none")]
    before: Option<Figures>,
}

fn figures(profile: &Profile, name: &str) -> Figures {
    let function = profile.function(name);
    function.map_or_else(Figures::default, |it| Figures {
        calls: it.calls(),
        self_time: it.self_time(),
        total: it.total_time(),
    })
}

fn warnings(profile: &Profile) -> impl Iterator<Item = String> {
    profile.problems().iter().map(|problem| problem.describe(profile.unit))
}

pub(super) fn write(out: &mut dyn Write, subject: Subject<'_>) -> Written {
    let Subject { title, profile, base, naming } = subject;
    PAGE_ROWS.check(profile.rows().count())?;
    let edges = profile.edges(|caller, _| caller.is_some())?;
    let Flame { names, mut frames, width, left_out } = Flame::new(subject, &ROOM)?;

    // The page knows a function by its place in the order of names.
    let sides = || [Some(profile), base].into_iter().flatten();
    let mut listed: Vec<_> =
        sides().flat_map(|side| side.rows().map(|row| side.names.text(row))).collect();
    listed.extend(edges.iter().filter_map(|edge| edge.caller()));
    listed.sort_unstable();
    listed.dedup();
    PAGE_ROWS.check(listed.len() + edges.len())?;
    let place = |name: &str| listed.partition_point(|other| *other < name) as u32;
    frames.iter_mut().for_each(|frame| frame.name = place(names.text(RowId(frame.name))));

    let mut all_warnings: Vec<_> =
        base.into_iter().flat_map(warnings).map(|warning| format!("base: {warning}")).collect();
    let notes = profile.notes().map(|note| match naming {
        Some(name) => note.message().naming(name),
        None => note.to_string(),
    });
    all_warnings.extend(warnings(profile).chain(notes));
    let data = Data {
        title,
        unit: profile.unit.to_string(),
        covered: profile.covered,
        covered_before: base.map(Profile::covered),
        warnings: all_warnings,
        functions: listed
            .iter()
            .map(|&name| Function {
                name,
                figures: figures(profile, name),
                before: base.map(|base| figures(base, name)),
            })
            .collect(),
        edges: edges
            .iter()
            .filter_map(|edge| {
                Some((place(edge.caller()?), place(edge.callee()), edge.calls(), edge.time()))
            })
            .collect(),
        frames,
        flame_width: width,
        left_out,
        lesson: Lesson::of(profile).filter(|_| base.is_none()),
    };

    write!(
        out,
        include_str!("head.html"),
        title = markup(title),
        style = include_str!("page.css")
    )?;
    write!(out, "{}<script id=\"data\" type=\"application/json\">", include_str!("body.html"))?;
    write_json(out, &data, true)?;
    Ok(writeln!(
        out,
        "</script>\n<script>\n{}</script>\n</body>\n</html>",
        include_str!("page.js")
    )?)
}
