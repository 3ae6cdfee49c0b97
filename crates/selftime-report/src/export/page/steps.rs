//! A log's answer and, if it is short, its steps in the words of `explain`. `script/data.js`
//! describes the fields.

use selftime_core::base::time::Unit;
use selftime_core::profile::Profile;
use selftime_core::profile::replay::Steps;
use serde_json::{Value, json};

use crate::lesson;

pub(super) fn lesson(profile: &Profile) -> Option<Value> {
    let steps = profile.steps().ok().filter(|_| profile.unit() == Unit::Ticks)?;
    let first_tick = steps.iter().next()?.instant;
    let result = match profile.list(None) {
        Ok(list) if list.len() <= lesson::LONGEST_LIST => format!("Result, by id: {list:?}"),
        Ok(list) => format!("The result has {} ids; the table lists those that ran.", list.len()),
        Err(_) => String::new(),
    };
    if !steps.are_complete() {
        let rule = format!(
            "This log has {} entries, and the page steps through no more than {}. \
             `selftime explain --limit 0` goes further.",
            steps.events(),
            steps.iter().len()
        );
        return Some(json!({ "rule": rule, "result": result, "entries": [], "timeline": null }));
    }
    let timeline = steps.timeline().map(|timeline| {
        let (legend, rows) = lesson::timeline(&timeline);
        json!({ "firstTick": timeline.first_tick.to_string(), "legend": legend, "rows": rows })
    });
    let rule = format!("{}\n{}", lesson::STACK_METHOD, lesson::times(steps, profile.unit()));
    let entries = entries(steps, first_tick);
    Some(json!({ "rule": rule, "result": result, "entries": entries, "timeline": timeline }))
}

fn entries(steps: Steps<'_>, first_tick: i64) -> Vec<Value> {
    let entry = |text: String, lines: Vec<String>, credited: [u64; 2]| json!({ "text": text, "lines": lines, "credited": credited });
    let (mut entries, mut ignored, mut now) = (Vec::new(), steps.ignored().peekable(), 0);
    for (index, step) in steps.iter().map(Some).chain([None]).enumerate() {
        while let Some(end) = ignored.next_if(|end| end.steps_before <= index) {
            entries.push(entry(lesson::ignored(end), Vec::new(), [now; 2]));
        }
        let Some(step) = step else { break };
        let credited = [now, step.instant.abs_diff(first_tick)];
        entries.push(entry(lesson::entry(&step), lesson::lines(&step), credited));
        now = credited[1];
    }
    entries
}
