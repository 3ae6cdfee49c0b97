//! A flame graph as a picture without scripts, which any viewer or wiki shows.

use std::io::Write;

use super::flame::{Flame, Frame, Room};
use super::markup::markup;
use super::{Subject, Written};
use selftime_core::base::text;
use selftime_core::profile::{Profile, summary};

const WIDTH: f64 = 1200.0;
const MARGIN: f64 = 10.0;
const HEADING: usize = 52;
const ROW: usize = 17;
const CHARACTER: f64 = 7.3;
const ROOM: Room = Room { frames: 20_000, depth: 300, resolution: 6000 };

fn self_change(frame: &Frame) -> Option<i128> {
    frame.before.map(|before| text::change([before.self_time, frame.figures.self_time]))
}

/// Red has grown and blue has shrunk. Without a base, a name always has the same warm colour.
fn colour(frame: &Frame, name: &str, largest_change: i128) -> String {
    let Some(change) = self_change(frame) else {
        let hash =
            name.bytes().fold(0u32, |hash, byte| hash.wrapping_mul(31).wrapping_add(byte.into()));
        return format!("rgb(245,{},{})", 140 + hash % 80, 80 + hash / 80 % 40);
    };
    let pale = 235 - 140 * change.abs() / largest_change.max(1);
    if change > 0 {
        format!("rgb(245,{pale},{pale})")
    } else {
        format!("rgb({pale},{pale},{})", if change < 0 { 245 } else { pale })
    }
}

/// `whole` is the time of which the frame is a share.
fn description(frame: &Frame, whole: u64, profile: &Profile) -> String {
    let time = |time| summary::amount(profile, time);
    let now = frame.figures;
    let calls = match frame.before {
        _ if !profile.has_calls() => String::new(),
        None => format!(", {}", text::counted(now.calls, "call")),
        Some(before) => format!(", calls {} → {}", before.calls, now.calls),
    };
    match frame.before.zip(self_change(frame)) {
        None => format!(
            "total {} ({:.1}%), self {}{calls}",
            time(now.total),
            text::percent(now.total, whole),
            time(now.self_time),
        ),
        Some((before, change)) => format!(
            "self {} → {} ({}), total {} → {}{calls}",
            time(before.self_time),
            time(now.self_time),
            text::signed(change, time),
            time(before.total),
            time(now.total),
        ),
    }
}

pub(super) fn write(out: &mut dyn Write, subject: Subject<'_>) -> Written {
    let (flame, profile) = (Flame::new(subject.base, subject.profile, &ROOM)?, subject.profile);
    let levels = flame.frames.iter().map(|frame| frame.depth + 1).max().unwrap_or(0);
    let height = HEADING + levels * ROW + MARGIN as usize;
    let covered = summary::covered_of_what(profile);
    let mut legend = format!("{} covered.", markup(&covered));
    legend.extend(subject.base.map(|_| " Red: self time grew. Blue: it shrank."));
    if subject.diff.is_some_and(|it| !it.requests().is_empty()) {
        legend += " It shows one mean request of each kind.";
    }
    if flame.left_out > 0 {
        legend += &format!(
            " Too narrow or too deep to draw: {}.",
            text::counted(flame.left_out as u64, "path")
        );
    }
    writeln!(
        out,
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" viewBox="0 0 {WIDTH} {height}" font-family="monospace" font-size="12">"#
    )?;
    writeln!(out, r#"<rect width="100%" height="100%" fill="white"/>"#)?;
    writeln!(
        out,
        r#"<text x="{MARGIN}" y="22" font-size="16">{}</text>"#,
        markup(&text::fit(subject.title, 120))
    )?;
    writeln!(out, r#"<text x="{MARGIN}" y="40" fill="dimgray">{legend}</text>"#)?;

    let scale = (WIDTH - 2.0 * MARGIN) / flame.width.max(1) as f64;
    let largest_change =
        flame.frames.iter().filter_map(self_change).map(i128::abs).max().unwrap_or(0);
    let (sides, mut whole) = (profile.host_and_device(), profile.covered());
    for frame in &flame.frames {
        if let Some(sides) = sides.filter(|_| frame.depth == 0) {
            whole = sides.whole_of(flame.names.text(frame.name));
        }
        let name = text::printable(flame.names.text(frame.name));
        let (x, width) = (MARGIN + frame.left as f64 * scale, frame.width as f64 * scale);
        let y = HEADING + (levels - 1 - frame.depth) * ROW;
        write!(
            out,
            "<g><title>{}: {}</title>",
            markup(&text::fit(&name, 1000)),
            description(frame, whole, profile)
        )?;
        let fill = colour(frame, &name, largest_change);
        write!(
            out,
            r#"<rect x="{x:.2}" y="{y}" width="{width:.2}" height="{ROW}" fill="{fill}" stroke="white" stroke-width="0.4"/>"#
        )?;
        if let room @ 3.. = ((width - 6.0) / CHARACTER) as usize {
            write!(
                out,
                r#"<text x="{:.2}" y="{}">{}</text>"#,
                x + 3.0,
                y + 13,
                markup(&text::fit(&name, room))
            )?;
        }
        writeln!(out, "</g>")?;
    }
    Ok(writeln!(out, "</svg>")?)
}
