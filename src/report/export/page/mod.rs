//! One self-contained HTML page: the markup, style and script beside this file, and the data.

use std::io::Write;

use serde::Serialize;

use super::Subject;
use super::flame::{Figures, Flame, Frame, Room};
use crate::base::ids::RowId;
use crate::base::limits::PAGE_ROWS;
use crate::base::time::Unit;
use crate::profile::Profile;
use crate::report::document::write_json;
use crate::report::edges::edges;
use crate::report::replay::{self, Scene, Timeline};
use crate::report::{Written, text, warnings};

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
    steps: Vec<Scene<'a>>,
    timeline: Option<Timeline<'a>>,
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

pub(super) fn write(out: &mut dyn Write, subject: Subject<'_>) -> Written {
    let Subject { title, profile, base } = subject;
    PAGE_ROWS.check(profile.rows().count())?;
    let edges = edges(profile, |caller, _| caller.is_some())?;
    let Flame { names, mut frames, width, left_out } = Flame::new(subject, &ROOM)?;

    // The page knows a function by its place in the order of names.
    let sides = || [Some(profile), base].into_iter().flatten();
    let mut listed: Vec<_> =
        sides().flat_map(|side| side.rows().map(|row| side.names.text(row))).collect();
    listed.extend(edges.iter().filter_map(|edge| Some(profile.names.text(edge.caller?))));
    listed.sort_unstable();
    listed.dedup();
    PAGE_ROWS.check(listed.len() + edges.len())?;
    let place = |name: &str| listed.partition_point(|other| *other < name) as u32;
    frames.iter_mut().for_each(|frame| frame.name = place(names.text(RowId(frame.name))));
    let row_place = |row| place(profile.names.text(row));

    let steps = profile
        .steps
        .as_ref()
        .filter(|steps| steps.are_complete() && profile.unit == Unit::Ticks && base.is_none());
    let mut all_warnings: Vec<_> =
        base.into_iter().flat_map(warnings).map(|warning| format!("base: {warning}")).collect();
    all_warnings
        .extend(warnings(profile).into_iter().chain(profile.notes.iter().map(ToString::to_string)));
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
                Some((row_place(edge.caller?), row_place(edge.callee), edge.calls, edge.time))
            })
            .collect(),
        frames,
        flame_width: width,
        left_out,
        steps: steps.into_iter().flat_map(|steps| replay::scenes(profile, steps)).collect(),
        timeline: steps.and_then(|steps| replay::timeline(profile, steps)),
    };

    write!(
        out,
        include_str!("head.html"),
        title = text::markup(title),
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
