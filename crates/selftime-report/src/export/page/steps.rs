//! A short log's steps, in the words of `explain`.

use serde::Serialize;

use crate::lesson;
use selftime_core::base::time::Unit;
use selftime_core::profile::Profile;

/// `data.js` describes these fields.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Lesson {
    rule: String,
    result: Option<String>,
    entries: Vec<Entry>,
    timeline: Option<Timeline>,
}

#[derive(Serialize)]
struct Entry {
    text: String,
    lines: Vec<String>,
    /// Counted in ticks of the timeline.
    credited: [u64; 2],
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Timeline {
    first_tick: String,
    legend: String,
    rows: Vec<(String, String)>,
}

impl Lesson {
    pub fn of(profile: &Profile) -> Option<Self> {
        let steps = profile.steps().ok().filter(|it| it.are_complete())?;
        let first_tick = steps.iter().next().filter(|_| profile.unit() == Unit::Ticks)?.instant;
        let (mut entries, mut ignored, mut now) = (Vec::new(), steps.ignored().peekable(), 0);
        for (index, step) in steps.iter().map(Some).chain([None]).enumerate() {
            while let Some(end) = ignored.next_if(|end| end.steps_before <= index) {
                let text = lesson::ignored(end);
                entries.push(Entry { text, lines: Vec::new(), credited: [now; 2] });
            }
            let Some(step) = step else { break };
            let credited = [now, step.instant.abs_diff(first_tick)];
            entries.push(Entry {
                text: lesson::entry(&step),
                lines: lesson::lines(&step),
                credited,
            });
            now = credited[1];
        }
        let timeline = steps.timeline().map(|timeline| {
            let (legend, rows) = lesson::timeline(&timeline);
            let rows = rows.into_iter().map(|(label, ticks)| (label, ticks.to_owned())).collect();
            Timeline { first_tick: timeline.first_tick.to_string(), legend, rows }
        });
        let list = profile.list(None).ok().filter(|list| list.len() <= lesson::LONGEST_LIST);
        let rule = format!("{}\n{}", lesson::STACK_METHOD, lesson::times(steps, profile.unit()));
        Some(Self { rule, result: list.map(|list| format!("{list:?}")), entries, timeline })
    }
}
