//! The chart in the docs.

use crate::measure::Measured;

/// A group of bars for each race, all on one scale of wall time.
pub fn bars(races: &[(String, Vec<Measured>)]) -> String {
    const LEFT: f64 = 190.0;
    const LONGEST: f64 = 420.0;
    const ROW: u32 = 22;
    let slowest = races.iter().flat_map(|race| &race.1).map(|it| it.wall).fold(0.0, f64::max);
    let (mut body, mut y) = (String::new(), 0);
    for (title, results) in races {
        y += ROW + 8;
        body += &format!("<text x='12' y='{y}' font-weight='bold'>{title}</text>\n");
        for (index, Measured { label, wall, peak_megabytes, .. }) in results.iter().enumerate() {
            y += ROW;
            let width = (wall / slowest * LONGEST).max(1.0);
            let colour = if index == 0 { "#d9480f" } else { "#868e96" };
            body += &format!(
                "<text x='{}' y='{y}' text-anchor='end'>{label}</text>\
                <rect x='{LEFT}' y='{}' width='{width:.1}' height='15' fill='{colour}'/>\
                <text x='{:.1}' y='{y}'>{wall:.2} s, {peak_megabytes:.0} MB</text>\n",
                LEFT - 8.0,
                y - 12,
                LEFT + width + 6.0,
            );
        }
    }
    format!(
        "<svg xmlns='http://www.w3.org/2000/svg' width='760' height='{}' font-family='sans-serif' \
        font-size='13'>\n<rect width='100%' height='100%' fill='white'/>\n{body}</svg>\n",
        y + ROW
    )
}
