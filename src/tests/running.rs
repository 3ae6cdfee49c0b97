//! Pre-emption against a simulated machine, which knows of each tick what runs in it.

use std::collections::BTreeSet;

use fastrand::Rng;

use super::reference::{Call, Filters, by_tick_where};
use super::synthetic::Answer;
use super::synthetic::protobuf::schema::*;
use super::synthetic::protobuf::{self, Message, message, on_sequence};
use super::{exactly, for_each_seed};
use crate::Measure;
use crate::crosscheck::{check_with, figures};
use selftime_core::base::options::Options;
use selftime_core::base::time::{Amount, Unit};

const TASKS: u8 = 3;
const FIRST_TID: u8 = 10;

#[derive(Clone, Copy, PartialEq)]
enum Action {
    Enter(&'static str),
    Exit(&'static str),
    SwitchIn,
    SwitchOut,
}

use Action::*;

#[derive(Default)]
struct History {
    /// In the order in which they happened: the time, the task and what it did.
    rows: Vec<(i64, u8, Action)>,
    calls: Vec<Call>,
    /// The tasks that ran, each with a tick in which it did.
    ran: BTreeSet<(u8, i64)>,
    /// By task, indices into `calls`.
    stacks: [Vec<(usize, &'static str)>; TASKS as usize],
}

impl History {
    fn enter(&mut self, time: i64, task: u8, rng: &mut Rng) {
        let (name, index) = (["a", "b", "c"][rng.usize(..3)], self.calls.len());
        self.stacks[usize::from(task)].push((index, name));
        let times = time..time;
        self.calls.push(Call { track: task, name: name.into(), times, tie: index as i64 });
        self.rows.push((time, task, Enter(name)));
    }

    /// A task never has two starts or ends at one instant, whose nesting would be in doubt.
    fn act(&mut self, time: i64, task: u8, must_exit: bool, rng: &mut Rng) {
        match self.stacks[usize::from(task)].pop_if(|_| must_exit || rng.bool()) {
            Some((index, name)) => {
                self.calls[index].times.end = time;
                self.rows.push((time, task, Exit(name)));
            }
            None if must_exit => {}
            None => self.enter(time, task, rng),
        }
    }

    fn is_busy(&self, task: u8) -> bool {
        !self.stacks[usize::from(task)].is_empty()
    }

    /// Each task has a CPU of its own, which it loses and gets back at random.
    fn with_switches(rng: &mut Rng) -> Self {
        let (mut history, mut is_out) = (Self::default(), [false; TASKS as usize]);
        let (length, calm) = (rng.i64(5..120), rng.u8(3..30));
        history.enter(0, 0, rng);
        history.rows.extend([(0, 0, SwitchOut), (0, 0, SwitchIn)]);
        history.ran.insert((0, 0));
        let mut time = 1;
        while time < length || (0..TASKS).any(|task| history.is_busy(task)) {
            for (task, is_out) in (0..).zip(&mut is_out) {
                if *is_out && rng.bool() {
                    history.rows.push((time, task, SwitchIn));
                    *is_out = false;
                }
                if !*is_out && rng.bool() {
                    history.act(time, task, time >= length, rng);
                }
                if !*is_out && rng.u8(..calm) == 0 {
                    history.rows.push((time, task, SwitchOut));
                    *is_out = true;
                }
                history.ran.extend((!*is_out).then_some((task, time)));
            }
            time += 1;
        }
        history
    }

    /// Tasks pre-empt each other on one CPU. In each tick, the busy task that acted last runs.
    fn on_one_core(rng: &mut Rng, most_at_once: usize) -> Self {
        let (mut history, length) = (Self::default(), rng.i64(5..120));
        history.enter(0, 0, rng);
        history.ran.insert((0, 0));
        let (mut time, mut tasks) = (1, Vec::from_iter(0..TASKS));
        while time < length || (0..TASKS).any(|task| history.is_busy(task)) {
            rng.shuffle(&mut tasks);
            for &task in &tasks[..rng.usize(..=most_at_once)] {
                history.act(time, task, time >= length, rng);
            }
            let latest = history.rows.iter().rev().find(|row| history.is_busy(row.1));
            history.ran.extend(latest.map(|row| (row.1, time)));
            time += 1;
        }
        history
    }

    fn cpu_clock(&self, task: u8, time: i64) -> i64 {
        500 + self.ran.range((task, 0)..(task, time)).count() as i64
    }

    fn table(&self) -> Vec<u8> {
        let row = |&(time, task, action): &_| match action {
            Enter(name) => format!("{time},{task},enter,{name}\n"),
            Exit(name) => format!("{time},{task},exit,{name}\n"),
            SwitchIn => format!("{time},{task},switch_in,\n"),
            SwitchOut => format!("{time},{task},switch_out,\n"),
        };
        format!("time_ns,task,event,function\n{}", String::from_iter(self.rows.iter().map(row)))
            .into()
    }

    fn atrace(&self) -> Vec<u8> {
        let line = |&(time, task, action): &(i64, u8, _)| {
            let tid = FIRST_TID + task;
            let event = match action {
                Enter(name) => format!("tracing_mark_write: B|1|{name}"),
                Exit(_) => "tracing_mark_write: E|1".into(),
                SwitchIn => format!("sched_switch: idle:0 [120] R ==> a:1 [b:{tid} [120]"),
                SwitchOut => format!(
                    "sched_switch: prev_comm=a [b] prev_pid={tid} prev_prio=120 prev_state=S ==> \
                    next_comm=idle next_pid=0 next_prio=120"
                ),
            };
            format!("app-{tid} [00{task}] ...1 1.{time:09}: {event}\n")
        };
        format!("# tracer: nop\n{}", String::from_iter(self.rows.iter().map(line))).into()
    }

    /// The middle task has whole calls, so the walk takes it last.
    fn chrome(&self) -> Vec<u8> {
        let event = |phase, name: &str, task, time: i64, rest: &str| {
            let [ts, tts] = [time, self.cpu_clock(task, time)].map(|it| it as f64 / 1000.0);
            format!(
                r#"{{"ph":"{phase}","name":"{name}","tid":{task},"ts":{ts},"tts":{tts}{rest}}}"#
            )
        };
        let edges =
            self.rows.iter().filter(|row| row.1 != 1).filter_map(|&(time, task, action)| {
                match action {
                    Enter(name) => Some(event('B', name, task, time, "")),
                    Exit(name) => Some(event('E', name, task, time, "")),
                    _ => None,
                }
            });
        let whole = self.calls.iter().filter(|call| call.track == 1).map(|call| {
            let (start, end) = (call.times.start, call.times.end);
            let ran = self.cpu_clock(1, end) - self.cpu_clock(1, start);
            let rest = format!(r#","dur":{}e-3,"tdur":{ran}e-3"#, end - start);
            event('X', &call.name, 1, start, &rest)
        });
        format!("[{}]", Vec::from_iter(edges.chain(whole)).join(",\n")).into()
    }

    /// A bundle for each row. The first task's CPU has compact switches.
    fn perfetto_kernel(&self) -> Vec<u8> {
        let packet = |&(time, task, action): &(i64, u8, _)| {
            let tid = u64::from(FIRST_TID + task);
            let bundle = message().number(ftrace_bundle::CPU, task.into());
            let event = message().number(ftrace_event::TIMESTAMP, time as u64);
            let event = event.number(ftrace_event::PID, tid);
            let mark = |text: String| {
                event.clone().bytes(ftrace_event::PRINT, message().bytes(print_event::BUF, text))
            };
            let [previous, next] = if action == SwitchIn { [0, tid] } else { [tid, 0] };
            let (number, content) = match action {
                Enter(name) => (ftrace_bundle::EVENT, mark(format!("B|1|{name}"))),
                Exit(_) => (ftrace_bundle::EVENT, mark("E|1".into())),
                _ if task == 0 => {
                    let compact = message().number(compact_sched::SWITCH_TIMESTAMP, time as u64);
                    let packed = compact.bytes(compact_sched::SWITCH_NEXT_PID, [next as u8]);
                    (ftrace_bundle::COMPACT_SCHED, packed)
                }
                _ => {
                    let switch = message().number(sched_switch::PREV_PID, previous);
                    let switch = switch.number(sched_switch::NEXT_PID, next);
                    (ftrace_bundle::EVENT, event.bytes(ftrace_event::SCHED_SWITCH, switch))
                }
            };
            on_sequence(1)
                .bytes(trace_packet::FTRACE_EVENTS, bundle.bytes(number, content))
                .packet()
        };
        self.rows.iter().flat_map(packet).collect()
    }

    /// Each task has an incremental counter. Its switches are instants, which add to that too.
    fn perfetto_counters(&self) -> Vec<u8> {
        use trace_packet::*;
        let describe = |task: u64| {
            let thread = protobuf::thread_track(task + 1, protobuf::thread(1, task + 1, "t"));
            let defaults = message().number(event_defaults::TRACK_UUID, task + 1);
            let defaults = defaults.number(event_defaults::EXTRA_COUNTER_TRACK_UUIDS, task + 50);
            let defaults = message().bytes(packet_defaults::TRACK_EVENT_DEFAULTS, defaults);
            let counter = message()
                .number(counter_descriptor::TYPE, counter_descriptor::COUNTER_THREAD_TIME_NS)
                .number(counter_descriptor::IS_INCREMENTAL, 1);
            let counter = message().bytes(track_descriptor::COUNTER, counter);
            let first = on_sequence(task + 1).number(SEQUENCE_FLAGS, SEQ_INCREMENTAL_STATE_CLEARED);
            let packets = [
                first.bytes(TRACE_PACKET_DEFAULTS, defaults).bytes(TRACK_DESCRIPTOR, thread),
                on_sequence(task + 1)
                    .bytes(TRACK_DESCRIPTOR, counter.number(track_descriptor::UUID, task + 50)),
            ];
            packets.into_iter().flat_map(Message::packet)
        };
        let (mut trace, mut clocks) = (Vec::from_iter((0..3).flat_map(describe)), [0; 3]);
        for &(time, task, action) in &self.rows {
            let now = self.cpu_clock(task, time);
            let step = now - std::mem::replace(&mut clocks[usize::from(task)], now);
            let event = match action {
                Enter(name) => protobuf::begin(name),
                Exit(_) => protobuf::end(),
                _ => message().number(track_event::TYPE, 3),
            };
            let packet = on_sequence(u64::from(task) + 1).number(TIMESTAMP, time as u64);
            trace
                .extend(packet.event(event.number(track_event::EXTRA_COUNTER_VALUES, step as u64)));
        }
        trace
    }

    fn answer(&self, filters: &Filters) -> Answer {
        by_tick_where(&self.calls, filters, |task, tick| self.ran.contains(&(task, tick))).0
    }
}

fn any_filters(rng: &mut Rng, with_window: bool) -> (Filters, Options) {
    let mut name = || (rng.u8(..4) == 0).then(|| ["a", "b"][rng.usize(..2)].to_owned());
    let (mut filters, mut options) =
        (Filters { focus: name(), hide: name(), ..Filters::default() }, Options::default());
    (options.filters.focus, options.filters.hide) =
        (exactly(&filters.focus), exactly(&filters.hide));
    if with_window && rng.bool() {
        let since = rng.i64(0..40);
        filters.window = since..since + rng.i64(1..60);
        let amount = |value| Some(Amount { value: value as u64, unit: Unit::Nanoseconds });
        options.filters.since = amount(filters.window.start);
        options.filters.until = amount(filters.window.end);
    }
    (filters, options)
}

fn check(trace: &[u8], options: &Options, expected: &Answer) {
    let profile = check_with(trace, options).expect("it is read");
    assert_eq!(&figures(&profile), expected, "{}", String::from_utf8_lossy(trace));
    assert_eq!(profile.measure() == Measure::CpuTime, options.cpu_time);
    assert_eq!(profile.problems(), []);
    assert_eq!(Vec::from_iter(profile.notes().map(ToString::to_string)), [""; 0]);
}

#[test]
fn a_task_gets_the_ticks_between_its_switches() {
    for_each_seed(60, |rng| {
        let (history, (filters, options)) = (History::with_switches(rng), any_filters(rng, true));
        let expected = history.answer(&filters);
        check(&history.table(), &options, &expected);
        let options = Options { cpu_time: true, ..options };
        check(&history.atrace(), &options, &expected);
        check(&history.perfetto_kernel(), &options, &expected);
    });
}

#[test]
fn thread_times_give_the_ticks_in_which_a_task_ran() {
    for_each_seed(60, |rng| {
        let (history, (filters, options)) = (History::with_switches(rng), any_filters(rng, false));
        let (expected, options) = (history.answer(&filters), Options { cpu_time: true, ..options });
        check(&history.chrome(), &options, &expected);
        check(&history.perfetto_counters(), &options, &expected);
    });
}

#[test]
fn without_the_option_switches_and_thread_times_change_nothing() {
    for_each_seed(15, |rng| {
        let (history, (filters, options)) = (History::with_switches(rng), any_filters(rng, true));
        let expected = by_tick_where(&history.calls, &filters, |_, _| true).0;
        for write in [History::atrace, History::chrome, History::perfetto_kernel] {
            check(&write(&history), &options, &expected);
        }
    });
}

#[test]
fn on_one_core_the_busy_task_that_acted_last_runs() {
    for_each_seed(60, |rng| {
        let (filters, options) = any_filters(rng, true);
        let options = Options { single_core: true, ..options };
        let history = History::on_one_core(rng, TASKS.into());
        check(&history.table(), &options, &history.answer(&filters));
        // Whole calls do not tell the order of an instant.
        let history = History::on_one_core(rng, 1);
        check(&history.chrome(), &options, &history.answer(&filters));
    });
}

#[test]
fn with_rows_missing_every_way_of_reading_agrees() {
    for_each_seed(80, |rng| {
        let (mut history, (_, options)) = (History::with_switches(rng), any_filters(rng, true));
        history.rows.retain(|_| rng.u8(..8) > 0);
        history.rows.iter_mut().for_each(|row| row.0 /= 3);
        let options = Options { cpu_time: true, single_core: rng.bool(), ..options };
        check_with(&history.chrome(), &options);
        let covered = check_with(&history.table(), &options).map_or(0, |it| it.covered());
        let length = history.rows.last().map_or(0, |row| row.0) as u64;
        assert!(covered <= length * if options.single_core { 1 } else { TASKS.into() });
    });
}
