//! The rules, as naively as they can be written: look at each tick.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::synthetic::Answer;

#[derive(Clone, Debug)]
pub struct Call {
    pub track: u8,
    pub name: String,
    pub times: Range<i64>,
    /// Of calls with one interval, the lowest is outermost.
    pub tie: i64,
}

#[derive(Clone, Debug)]
pub struct Filters {
    /// Counted from the first start.
    pub window: Range<i64>,
    pub focus: Option<String>,
    pub hide: Option<String>,
}

impl Default for Filters {
    fn default() -> Self {
        Self { window: 0..i64::MAX, focus: None, hide: None }
    }
}

/// The flat figures, and the self time of each stack.
pub fn by_tick(calls: &[Call], filters: &Filters) -> (Answer, BTreeMap<Vec<String>, u64>) {
    by_tick_where(calls, filters, |_, _| true)
}

/// Likewise, of the ticks in which a track `runs`.
pub fn by_tick_where(
    calls: &[Call],
    filters: &Filters,
    runs: impl Fn(u8, i64) -> bool,
) -> (Answer, BTreeMap<Vec<String>, u64>) {
    let (mut answer, mut stacks) = (Answer::new(), BTreeMap::new());
    let first = calls.iter().map(|call| call.times.start).min().unwrap_or(0);
    let last = calls.iter().map(|call| call.times.end).max().unwrap_or(0);
    let is_shown = |call: &&Call| filters.hide.as_ref() != Some(&call.name);
    let is_in_focus = |stack: &[&Call]| {
        filters.focus.as_ref().is_none_or(|name| stack.iter().any(|call| call.name == *name))
    };
    let tracks: BTreeSet<_> = calls.iter().map(|call| call.track).collect();
    for (track, tick) in
        tracks.iter().flat_map(|&track| (first..=last).map(move |tick| (track, tick)))
    {
        if !filters.window.contains(&(tick - first)) {
            continue;
        }
        let on_track = || calls.iter().filter(|call| call.track == track);
        let mut stack: Vec<_> = on_track().filter(|call| call.times.contains(&tick)).collect();
        stack.sort_by_key(|call| (call.times.start, Reverse(call.times.end), call.tie));
        for call in on_track().filter(|call| call.times.start == tick).filter(is_shown) {
            let mut path: Vec<_> =
                stack.iter().copied().take_while(|open| !std::ptr::eq(*open, call)).collect();
            path.push(call);
            if is_in_focus(&path) {
                answer.entry(call.name.clone()).or_default()[0] += 1;
            }
        }
        let names: Vec<_> =
            stack.iter().copied().filter(is_shown).map(|call| call.name.clone()).collect();
        if let Some(top) = names.last().filter(|_| is_in_focus(&stack) && runs(track, tick)) {
            answer.entry(top.clone()).or_default()[1] += 1;
            for name in names.iter().collect::<BTreeSet<_>>() {
                answer.entry(name.clone()).or_default()[2] += 1;
            }
            *stacks.entry(names).or_default() += 1;
        }
    }
    (answer, stacks)
}

/// An event of a Chrome trace.
#[derive(Clone, Debug)]
pub struct Event {
    pub track: u8,
    pub phase: char,
    pub name: Option<String>,
    pub time: i64,
    pub duration: Option<i64>,
}

/// The calls of one track, and how many ends are unmatched and how many calls unclosed.
pub fn calls_of(track: u8, all: &[Event]) -> (Vec<Call>, [u64; 2]) {
    let events: Vec<_> = (0..).zip(all).filter(|(_, event)| event.track == track).collect();
    let end = |event: &Event| {
        event
            .duration
            .filter(|&length| length >= 0 && event.phase == 'X')
            .map(|length| event.time + length)
    };
    let latest =
        events.iter().map(|(_, event)| end(event).unwrap_or(event.time)).max().unwrap_or(0);
    let whole = || events.iter().filter_map(|(_, event)| Some((event.time, end(event)?)));
    let is_by_end =
        whole().is_sorted_by_key(|times| times.1) && !whole().is_sorted_by_key(|times| times.0);
    let call = |event: &Event, end, tie| Call {
        track,
        name: event.name.clone().unwrap_or("(unnamed)".to_owned()),
        times: event.time..end,
        tie,
    };

    let (mut calls, mut unmatched, mut unclosed) = (Vec::new(), 0, 0);
    for &(index, event) in events.iter().filter(|(_, event)| event.phase == 'X') {
        unclosed += u64::from(end(event).is_none());
        calls.push(call(
            event,
            end(event).unwrap_or(latest),
            if is_by_end { -1 - index } else { index },
        ));
    }
    let mut edges: Vec<_> =
        events.iter().copied().filter(|(_, event)| event.phase != 'X').collect();
    edges.sort_by_key(|(_, event)| event.time);
    let mut open: Vec<(i64, &Event)> = Vec::new();
    for instant in edges.chunk_by(|a, b| a.1.time == b.1.time) {
        let (now, mut held) = (instant[0].1.time, Vec::new());
        for &(index, event) in instant {
            if event.phase == 'B' {
                open.push((index, event));
            } else if let Some((index, begin)) =
                open.pop_if(|(_, top)| event.name.is_none() || event.name == top.name)
            {
                calls.push(call(begin, now, index));
            } else {
                held.push(&event.name);
            }
        }
        while let Some(depth) =
            open.iter().rposition(|(_, begin)| begin.name.is_some() && held.contains(&&begin.name))
        {
            held.remove(
                held.iter().position(|name| **name == open[depth].1.name).expect("it is held"),
            );
            for (place, (index, begin)) in open.split_off(depth).into_iter().enumerate() {
                if place > 0 && begin.time == now {
                    open.push((index, begin));
                } else {
                    unclosed += u64::from(place > 0);
                    calls.push(call(begin, now, index));
                }
            }
        }
        unmatched += held.len() as u64;
    }
    unclosed += open.len() as u64;
    calls.extend(open.into_iter().map(|(index, begin)| call(begin, latest, index)));
    (calls, [unmatched, unclosed])
}
