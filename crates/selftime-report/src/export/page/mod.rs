//! One self-contained HTML page: the markup, style and script beside this file, and the data.

mod remarks;
mod requests;
mod scope;
mod shares;
mod steps;
mod threads;

use std::io::{self, Write};

use serde::Serialize;
use serde_json::Value;

use self::scope::{Numbers, Scope};
use super::markup::markup;
use super::{Subject, Written};
use crate::compare::PARTS_OF_A_CALL;
use crate::json::write_json;

/// Each comes after those that it imports.
const MODULES: [&str; 17] = [
    include_str!("script/dom.js"),
    include_str!("script/data.js"),
    include_str!("script/unpack.js"),
    include_str!("script/view.js"),
    include_str!("script/shown.js"),
    include_str!("script/format.js"),
    include_str!("script/scroll.js"),
    include_str!("script/columns.js"),
    include_str!("script/overview.js"),
    include_str!("script/threads.js"),
    include_str!("script/requests.js"),
    include_str!("script/lesson.js"),
    include_str!("script/flame.js"),
    include_str!("script/search.js"),
    include_str!("script/details.js"),
    include_str!("script/table.js"),
    include_str!("script/main.js"),
];

const DATA: &str = r#"<script id="data" type="application/json">{"#;

pub(super) fn write(out: &mut dyn Write, subject: Subject<'_>) -> Written {
    let Subject { title, profile, base, .. } = subject;
    let mut numbers = Numbers::default();
    let requests = requests::of(subject, &mut numbers)?;
    // Sums over all kinds of request are not what a gate judges, so the first kind stands for them.
    let first = requests.iter().find_map(|it| it.4.as_ref());
    let sums = first.is_none().then(|| Scope::of(subject, &mut numbers)).transpose()?;
    let threads = threads::of(subject, &mut numbers)?;
    let names: Vec<_> = numbers.0.ids().map(|it| numbers.0.text(it)).collect();
    let basics: [(_, Value); 10] = [
        ("title", title.into()),
        ("unit", profile.unit_name().into()),
        ("hasCalls", profile.has_calls().into()),
        ("partsOfCall", first.map_or(1, |_| PARTS_OF_A_CALL).into()),
        ("hasCallers", (!profile.figures.sampling().lacks_stacks).into()),
        ("hasEdgeTimes", (!profile.figures.lacks_edge_times()).into()),
        ("hasStarts", profile.has_starts().into()),
        ("sides", shares::host_and_device(subject)),
        ("bounded", shares::bounded(subject)),
        ("lesson", steps::lesson(profile).filter(|_| base.is_none()).into()),
    ];

    write_head(out, title)?;
    write!(out, "{}{DATA}", include_str!("body.html"))?;
    for (key, value) in remarks::of(subject).iter().chain(&basics) {
        write_member(out, key, value, ",")?;
    }
    write_member(out, "whole", &first.or(sums.as_ref()), ",")?;
    write_member(out, "requests", &requests, ",")?;
    write_member(out, "threads", &threads, ",")?;
    write_member(out, "names", &names, "}")?;
    writeln!(out, "</script>\n<script type=\"module\">")?;
    // They become one module, so no two of them may use the same name at their top level.
    let lines = MODULES.iter().flat_map(|module| module.lines());
    lines.filter(|line| !line.starts_with("import ")).try_for_each(|it| writeln!(out, "{it}"))?;
    Ok(writeln!(out, "</script>\n</body>\n</html>")?)
}

fn write_head(out: &mut dyn Write, title: &str) -> io::Result<()> {
    write!(out, include_str!("head.html"), title = markup(title), style = include_str!("page.css"))
}

fn write_member(
    out: &mut dyn Write,
    key: &str,
    value: &impl Serialize,
    end: &str,
) -> io::Result<()> {
    write!(out, "\"{key}\":")?;
    write_json(out, value, true)?;
    out.write_all(end.as_bytes())
}

/// Whether a file that begins so is a page of ours with a gate's verdict.
pub fn has_verdict(start: &str) -> bool {
    start.split_once(DATA).is_some_and(|(head, data)| {
        head.contains(" · selftime</title>") && data.contains(r#""verdict":{"#)
    })
}

/// The page that takes the place of an earlier verdict when a gate cannot reach one.
pub fn write_without_verdict(out: &mut dyn Write, reason: &[&str]) -> io::Result<()> {
    write_head(out, "No verdict")?;
    writeln!(out, "<body>\n<h1>No verdict</h1>\n<ul id=\"verdict\" class=\"fails\">")?;
    writeln!(out, "<li>The gate stopped with an error:</li>")?;
    reason.iter().try_for_each(|line| writeln!(out, "<li>{}</li>", markup(line)))?;
    // So that the next error replaces this one too.
    writeln!(out, "</ul>\n{DATA}\"verdict\":{{}}}}</script>\n</body>\n</html>")
}
