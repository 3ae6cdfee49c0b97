//! From a keyword to the analyzer's method. `_options.py` has made the values plain.

use std::path::PathBuf;
use std::str::FromStr;

use pyo3::prelude::*;
use selftime::{Amount, Analyzer, CallQuery};

use crate::errors::{Raise, usage};

fn parse<T: FromStr<Err = selftime::Error>>(text: &str) -> PyResult<T> {
    text.parse().or_raise()
}

/// A repeatable keyword comes once for each of its values.
pub fn set(it: Analyzer, keyword: &str, value: &Bound<'_, PyAny>) -> PyResult<Analyzer> {
    let text = || value.extract::<String>();
    let pair = || value.extract::<(String, String)>();
    Ok(match keyword {
        "strict" => it.strict(value.extract()?),
        "end" => it.exclusive_ends(value.extract()?),
        "pattern" => it.pattern(&text()?),
        "async_" => it.count_async(value.extract()?),
        "cpu_time" => it.cpu_time(value.extract()?),
        "single_core" => it.single_core(value.extract()?),
        "gpu" => it.gpu(value.extract()?),
        "samples" => it.samples(value.extract()?),
        "sample_type" => it.sample_type(&text()?),
        "from_" => it.format(&text()?),
        "time_unit" => it.time_unit(parse(&text()?)?),
        "clock" => it.clock_rate(value.extract()?),
        "wrap_bits" => it.wrap_bits(value.extract()?),
        "map" => it.column(parse(&pair()?.0)?, &pair()?.1),
        "events" => it.event_words(&pair()?.0, &pair()?.1),
        "date_order" => it.date_order(parse(&text()?)?),
        "symbols" => it.symbols(value.extract::<PathBuf>()?),
        "load_address" => it.load_address(value.extract()?),
        "jobs" => it.jobs(value.extract()?),
        "memory" => it.memory(value.extract()?),
        "thread" => it.thread(&text()?),
        "process" => it.process(&text()?),
        "category" => it.category(&text()?),
        "trace_id" => it.trace_id(&text()?),
        "since" => it.since(parse::<Amount>(&text()?)?),
        "until" => it.until(parse::<Amount>(&text()?)?),
        "focus" => it.focus(&text()?),
        "hide" => it.hide(&text()?),
        "only" => it.only(&text()?),
        "rename" => it.rename(&pair()?.0, &pair()?.1),
        "by" => it.group_by(parse(&text()?)?),
        "weight" => it.weight(parse(&text()?)?),
        "call_tree" => it.call_tree(value.extract()?),
        "percentiles" => it.percentiles(value.extract()?),
        "pauses" => it.pauses(value.extract()?),
        "tracks" => it.tracks(value.extract()?),
        "slowest_calls" => {
            let (name, limit, by_self_time): (String, _, _) = value.extract()?;
            it.slowest_calls(CallQuery::new(&name).limit(limit).by_self_time(by_self_time))
        }
        _ => return Err(usage(&format!("there is no setting `{keyword}`"))),
    })
}
