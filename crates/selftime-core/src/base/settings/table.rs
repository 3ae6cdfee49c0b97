//! Every option, once. A new one is a row here and the field of [`Options`] that it sets.

use super::Kind::{Choice, Hexadecimal, Number, Template, Text};
use super::Stage::{Filtering, Parsing, Selecting};
use super::row::{file, pair, settings, switch, value};
use super::values::{self, parse, regex};
use super::{Declaration, Group, Parsed};
use crate::base::options::{DateOrder, Options};
use crate::base::time::{Amount, TimeUnit, Unit};

settings! {
    Filters {
        /// What a row is: name, category, thread, process, service, file, line, arg:KEY, or several
        GroupBy => value("by", "KEY", Text, |it, key| push(&mut it.filters.by, parse(key)?))
            .with_commas()
            .common(),
        /// Keep only time under functions that match
        Focus => value("focus", "REGEX", Text, |it, re| push(&mut it.filters.focus, regex(re)?))
            .repeatable()
            .common()
            .recorded(Filtering, |it| texts(&it.filters.focus)),
        /// Give these functions' self time to their callers
        Hide => value("hide", "REGEX", Text, |it, re| push(&mut it.filters.hide, regex(re)?))
            .repeatable()
            .common()
            .recorded(Filtering, |it| texts(&it.filters.hide)),
        /// Show only the rows that match; no figure changes
        Only => value("only", "REGEX", Text, |it, re| push(&mut it.filters.only, regex(re)?))
            .repeatable()
            .common(),
        /// Rewrite names, and merge those that become equal; $1 is a group
        Rename => pair("rename", "REGEX=>TEXT", "=>", |it, old, new| {
                push(&mut it.filters.renames, (regex(old)?, values::replacement(new)?))
            })
            .repeatable()
            .recorded(Filtering, |it| {
                texts(it.filters.renames.iter().map(|(old, new)| format!("{old}=>{new}")))
            }),
        /// Keep time from here on, counted from each file's first call: 7ms, 1.5s, or ticks
        Since => value("since", "TIME", Number, |it, time| put(&mut it.filters.since, parse(time)?))
            .common()
            .recorded(Selecting, |it| texts(it.filters.since.map(exact_time))),
        /// Keep time before this
        Until => value("until", "TIME", Number, |it, time| put(&mut it.filters.until, parse(time)?))
            .common()
            .recorded(Selecting, |it| texts(it.filters.until.map(exact_time))),
        /// Keep only this thread, by name or id
        Thread => value("thread", "THREAD", Number, |it, id| push(&mut it.filters.threads, id.into()))
            .repeatable()
            .common()
            .recorded(Selecting, |it| texts(&it.filters.threads)),
        /// Keep only this process or service, by name, id or label
        Process => value("process", "PROCESS", Number, |it, id| {
                push(&mut it.filters.processes, id.into())
            })
            .repeatable()
            .recorded(Selecting, |it| texts(&it.filters.processes)),
        /// Keep only the calls of this category
        Category => value("category", "CATEGORY", Text, |it, category| {
                push(&mut it.filters.categories, category.into())
            })
            .repeatable()
            .recorded(Selecting, |it| texts(&it.filters.categories)),
        /// Of spans, keep only the trace with this id
        TraceId => value("trace-id", "ID", Hexadecimal, |it, id| {
                push(&mut it.filters.trace_ids, values::trace_id(id)?.into())
            })
            .repeatable()
            .recorded(Selecting, |it| texts(&it.filters.trace_ids)),
    }

    WhatCounts {
        /// Count only the time in which each thread ran
        CpuTime => switch("cpu-time", |it| &mut it.cpu_time),
        /// Count only a GPU's time, and give it to the PyTorch operators that launched the work
        Gpu => switch("gpu", |it| &mut it.filters.gpu),
        /// Count async slices too, each operation on a track of its own
        CountAsync => switch("async", |it| &mut it.count_async),
        /// Count the samples of a DevTools trace or a speedscope file, and not its calls
        Samples => switch("samples", |it| &mut it.samples),
        /// Which value of a pprof profile counts, such as `alloc_space`, or which event of perf or
        /// Callgrind
        SampleType => value("sample-type", "NAME", Text, |it, name| {
            put(&mut it.sample_type, name.into())
        }),
        /// What counts of a span: self, or critical for its time on the critical path
        Weight => value("weight", "WEIGHT", Text, |it, weight| assign(&mut it.weight, parse(weight)?)),
        /// All threads share one CPU: the one with the latest event runs, and the others are paused
        SingleCore => switch("single-core", |it| &mut it.single_core)
            .recorded(Parsing, |it| texts(it.single_core.then_some(true))),
    }

    Reading {
        /// Make the first problem in a trace an error
        Strict => switch("strict", |it| &mut it.strict),
        /// The format, where its content does not tell
        Format => value("from", "FORMAT", Text, |it, name| put(&mut it.format, name.into())),
        /// Name addresses from this executable, or from nm's output
        Symbols => file("symbols"),
        /// Where that program began in memory, if it is position-independent, such as 0x55d0c8a00000
        LoadAddress => value("load-address", "ADDRESS", Hexadecimal, |it, address| {
            put(&mut it.filters.symbols.load_address, values::address(address)?)
        }),
        /// The most threads to use [default: one for each core]
        Jobs => value("jobs", "N", Number, |it, count| {
                assign(&mut it.resources.jobs, values::jobs(count)?)
            })
            .short('j'),
        /// Bound what grows with a trace's length; the rest goes to temporary files [default: 256MB]
        Memory => value("memory", "SIZE", Number, |it, size| {
            assign(&mut it.resources.memory, values::size(size)?)
        }),
    }

    Logs {
        /// Whether an end in a log includes its tick; logs from a real clock are exclusive
        /// [default: inclusive, but exclusive under --pattern]
        ExclusiveEnds => value("end", "END", Choice(&["inclusive", "exclusive"]), set_ends)
            .meaning("exclusive"),
        /// Read any text log by the lines that hold this, such as '{time} {event} {function}'
        Pattern => value("pattern", "PATTERN", Template, |it, text| put(&mut it.pattern, text.into()))
            .common()
            .recorded(Parsing, |it| {
                let ends = if it.inclusive_ends { " (with inclusive ends)" } else { "" };
                texts(it.pattern.as_ref().map(|pattern| format!("'{pattern}'{ends}")))
            }),
        /// Say which column (by header, or number from 1) or JSON key is time, event, function,
        /// thread, start, end or duration
        Column => pair("map", "ROLE=HEADER", "=", |it, role, header| {
                push(&mut it.column_names, (parse(role)?, header.into()))
            })
            .with_commas()
            .recorded(Parsing, |it| {
                let columns = it.column_names.iter();
                texts(columns.map(|(role, header)| format!("{role:?}={header}").to_lowercase()))
            }),
        /// The unit of bare times in a table or a log: ns, us, ms or s
        TimeUnit => value("time-unit", "UNIT", Text, |it, unit| {
                put(&mut it.clock.exponent, parse::<TimeUnit>(unit)?.exponent())
            })
            .recorded(Parsing, |it| texts(it.clock.exponent.and_then(converted_unit))),
        /// Those times are cycles of this clock, such as 168MHz
        ClockRate => value("clock", "RATE", Number, |it, rate| {
                put(&mut it.clock.hertz, values::hertz(rate)?)
            })
            .recorded(Parsing, |it| texts(it.clock.hertz.map(|hertz| format!("{hertz}Hz")))),
        /// Those times come from a counter of this many bits, which overflows
        WrapBits => value("wrap-bits", "BITS", Number, |it, bits| {
                put(&mut it.clock.wrap_bits, values::bits(bits)?)
            })
            .recorded(Parsing, |it| texts(it.clock.wrap_bits)),
        /// The words for a start and an end, in place of the usual ones
        EventWords => pair("events", "START/END", "/", add_event_words)
            .with_commas()
            .recorded(Parsing, |it| texts(it.event_words.iter().map(|pair| pair.join("/")))),
        /// How to read a date such as 01/02/2026: dmy, mdy or ymd
        DateOrder => value("date-order", "ORDER", Text, |it, order| {
                put(&mut it.date_order, parse(order)?)
            })
            .recorded(Parsing, |it| texts(it.date_order.map(DateOrder::letters))),
        /// Where time steps back in a log, another run begins (file) or rows are out of order (time)
        RowOrder => value("row-order", "ORDER", Text, |it, order| put(&mut it.row_order, parse(order)?))
            .recorded(Parsing, |it| texts(it.row_order.map(|it| format!("{it:?}").to_lowercase()))),
    }

    Details {
        /// Gather the call tree
        CallTree => switch("call-tree", |it| &mut it.extras.tree),
        /// Gather the self times and durations of single calls
        Percentiles => switch("percentiles", |it| &mut it.extras.spread),
        /// Count each function's pauses
        Pauses => switch("pauses", |it| &mut it.extras.pauses),
        /// Gather how busy each track was
        Tracks => switch("tracks", |it| &mut it.extras.tracks),
    }

    ; without_text_form {
        /// Keep the slowest single calls of a function
        SlowestCalls,
        /// Set the slowest calls of a function beside its typical ones
        Outliers,
        /// Keep steps of the stack walk
        Steps,
        /// A gate's limit on the growth of self time
        FailOver,
        /// A gate's limit on the growth of a function's total time
        FailTotal,
        /// The least change that a gate judges by itself
        MinChange,
    }
}

fn assign<T>(field: &mut T, value: T) -> Parsed {
    *field = value;
    Ok(())
}

fn put<T>(field: &mut Option<T>, value: T) -> Parsed {
    assign(field, Some(value))
}

fn push<T>(field: &mut Vec<T>, value: T) -> Parsed {
    field.push(value);
    Ok(())
}

fn texts(values: impl IntoIterator<Item = impl ToString>) -> Vec<String> {
    values.into_iter().map(|value| value.to_string()).collect()
}

fn exact_time(Amount { value, unit }: Amount) -> String {
    if unit == Unit::Ticks { value.to_string() } else { format!("{value}{unit}") }
}

/// `None` for nanoseconds, which convert nothing.
fn converted_unit(exponent: u32) -> Option<&'static str> {
    ["us", "ms", "s"].get((exponent as usize / 3).checked_sub(1)?).copied()
}

fn set_ends(options: &mut Options, end: &str) -> Parsed {
    (options.inclusive_ends, options.exclusive_ends) = (end == "inclusive", end == "exclusive");
    match options.inclusive_ends || options.exclusive_ends {
        true => Ok(()),
        false => Err("ends are inclusive or exclusive".to_owned()),
    }
}

fn add_event_words(options: &mut Options, start: &str, end: &str) -> Parsed {
    options.event_words.push([start, end].map(|word| word.trim().to_ascii_lowercase()));
    let pairs = &options.event_words;
    let is_start = |word: &String| pairs.iter().any(|[start, _]| start == word);
    match pairs.iter().any(|[start, end]| start.is_empty() || end.is_empty() || is_start(end)) {
        true => Err("it needs one word for a start and another for an end".to_owned()),
        false => Ok(()),
    }
}
