//! One self-contained HTML page: the markup, style and script beside this file, and the data.

mod data;
mod remarks;
mod steps;

use std::io::Write;

use self::data::Data;
use super::markup::markup;
use super::{Subject, Written};
use crate::json::write_json;

/// Each comes after those that it imports.
const MODULES: [&str; 12] = [
    include_str!("script/dom.js"),
    include_str!("script/data.js"),
    include_str!("script/format.js"),
    include_str!("script/view.js"),
    include_str!("script/search.js"),
    include_str!("script/overview.js"),
    include_str!("script/lesson.js"),
    include_str!("script/flame.js"),
    include_str!("script/details.js"),
    include_str!("script/columns.js"),
    include_str!("script/table.js"),
    include_str!("script/main.js"),
];

pub(super) fn write(out: &mut dyn Write, subject: Subject<'_>) -> Written {
    let data = Data::of(subject)?;
    let (title, style) = (markup(subject.title), include_str!("page.css"));
    write!(out, include_str!("head.html"), title = title, style = style)?;
    write!(out, "{}<script id=\"data\" type=\"application/json\">", include_str!("body.html"))?;
    write_json(out, &data, true)?;
    writeln!(out, "</script>\n<script type=\"module\">")?;
    // They become one module, so no two of them may use the same name at their top level.
    let lines = MODULES.iter().flat_map(|module| module.lines());
    lines.filter(|line| !line.starts_with("import ")).try_for_each(|it| writeln!(out, "{it}"))?;
    Ok(writeln!(out, "</script>\n</body>\n</html>")?)
}
