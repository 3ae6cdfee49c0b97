//! Which column or key of a record holds which field of a span, and in which unit.

use std::borrow::Cow;

use super::{Builder, Draft, Resource, values};
use selftime_core::base::error::{Error, Position, Result, quoted};
use selftime_core::base::message::{Setting, message};
use selftime_core::base::options::{ColumnRole, Options};
use selftime_core::base::time::{SECONDS, decimal, unit_exponent};

// In lower case, and with letters and digits only. The first that a record has counts.
const TRACE: &[&str] = &["traceid", "contexttraceid", "tracetraceid"];
const ID: &[&str] = &["spanid", "contextspanid", "tracespanid", "id"];
const PARENT: &[&str] =
    &["parentspanid", "parentid", "parentspancontextspanid", "traceparentid", "parent"];
const NAME: &[&str] = &["operationname", "spanname", "name", "operation", "function"];
const SERVICE: &[&str] = &[
    "servicename",
    "service",
    "resourceservicename",
    "processservicename",
    "localendpointservicename",
];
const KIND: &[&str] = &["spankind", "kind"];
// A unit may follow these.
const START: &[&str] = &[
    "starttimeunix",
    "starttime",
    "starttimestamp",
    "startedat",
    "start",
    "begin",
    "timestamp",
    "time",
    "ts",
];
const END: &[&str] = &["endtimeunix", "endtime", "endtimestamp", "endedat", "end", "finish"];
const DURATION: &[&str] = &["duration", "dur", "elapsed"];

/// A start of 0 means none, so times that count from a program's own start are put this much later.
const ORIGIN: i64 = 1_000_000_000;
/// In nanoseconds, from 2001 to 2096. No two units give one number a time in this range.
const RECENT: std::ops::Range<i64> = 1_000_000_000_000_000_000..4_000_000_000_000_000_000;

#[derive(Clone, Copy)]
struct Time {
    index: usize,
    /// The power of ten from its unit to nanoseconds, where its name or an option gives one.
    exponent: Option<u32>,
}

pub(super) struct Fields {
    pub names: Vec<String>,
    trace: Option<usize>,
    id: Option<usize>,
    parent: Option<usize>,
    name: Option<usize>,
    service: Option<usize>,
    kind: Option<usize>,
    start: Option<Time>,
    end: Option<Time>,
    duration: Option<Time>,
    /// A record is a start or an end, and not a whole span.
    are_events: bool,
    /// Grafana and Jaeger, which call the name so, give a duration in the unit of the start.
    has_operation_name: bool,
}

fn plain(name: &str) -> String {
    name.chars().filter(|it| it.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

fn unit_after(name: &str, stem: &str) -> Option<u32> {
    let unit = name.strip_prefix(stem)?;
    unit_exponent(unit).or_else(|| unit_exponent(&format!("{unit}s")).filter(|_| unit.len() > 2))
}

impl Fields {
    pub fn of(names: &[String], options: &Options) -> Self {
        let plains: Vec<_> = names.iter().map(|name| plain(name)).collect();
        let find = |known: &[&str]| {
            known.iter().find_map(|known| plains.iter().position(|it| it == known))
        };
        let given = |role| {
            let (_, name) = options.column_names.iter().find(|(it, _)| *it == role)?;
            find(&[&plain(name)])
        };
        let time = |role, stems: &[&str]| {
            let has_stem =
                |stem| plains.iter().position(|it| it == stem || unit_after(it, stem).is_some());
            let index = given(role).or_else(|| stems.iter().copied().find_map(has_stem))?;
            let last_word =
                names[index].rsplit(|it: char| !it.is_alphanumeric()).find(|it| !it.is_empty());
            let stated = stems.iter().find_map(|stem| unit_after(&plains[index], stem));
            Some(Time {
                index,
                exponent: stated.or(last_word.and_then(unit_exponent)).or(options.clock.exponent),
            })
        };
        Self {
            names: names.to_vec(),
            trace: find(TRACE),
            id: find(ID),
            parent: find(PARENT),
            name: given(ColumnRole::Function).or_else(|| find(NAME)),
            service: find(SERVICE),
            kind: find(KIND),
            start: time(ColumnRole::Start, START),
            end: time(ColumnRole::End, END),
            duration: time(ColumnRole::Duration, DURATION),
            are_events: given(ColumnRole::Event).or_else(|| find(&["event", "ph"])).is_some(),
            has_operation_name: find(&NAME[..1]).is_some(),
        }
    }

    pub fn has_span_id(&self) -> bool {
        self.id.is_some()
    }

    pub fn are_of_spans(&self) -> bool {
        self.id.is_some()
            && self.parent.is_some()
            && self.end.or(self.duration).is_some()
            && !self.are_events
    }

    pub fn require_start(&self) -> Result<()> {
        if self.start.is_some() {
            return Ok(());
        }
        Err(Error::usage("these records are spans, and no column or key is known as their start")
            .with_fix(message!["name it with ", Setting::Column, " start=NAME"]))
    }

    /// `values` go as the names do.
    pub fn add_span(
        &self,
        values: &[Cow<'_, str>],
        offset: u64,
        builder: &mut Builder<'_>,
    ) -> Result<()> {
        let value =
            |index: Option<usize>| index.and_then(|it| values.get(it)).map_or("", |it| it.trim());
        let (mut draft, mut resource) = (Draft::new(builder.wanted), Resource::new(builder.wanted));
        // Without the ids of traces, ids hold within their file.
        draft.trace = match self.trace {
            Some(_) => id(value(self.trace)),
            None => hash(builder.file.name().as_bytes()).into(),
        };
        let span_id = |text| id(text).try_into().unwrap_or_else(|_| hash(text.as_bytes()));
        (draft.id, draft.parent) = (span_id(value(self.id)), span_id(value(self.parent)));
        draft.name = value(self.name).into();
        draft.kind = values::named_kind(value(self.kind));
        let time = |time: Option<Time>| time.map(|it| (it, value(Some(it.index))));
        let times = self.times([self.start, self.end, self.duration].map(time));
        (draft.start, draft.end) = times.map_err(|error| error.at(Position::Byte(offset)))?;
        for (name, value) in self.names.iter().zip(values) {
            resource.offer(name, || value.to_string());
        }
        resource.offer(Resource::SERVICE_NAME, || value(self.service).to_owned());
        builder.add(&draft, &resource, offset)
    }

    /// The start and the end, in nanoseconds; 0 where there is none.
    fn times(&self, [start, end, duration]: [Option<(Time, &str)>; 3]) -> Result<(u64, u64)> {
        let Some((start, unit_of_start)) = self.instant(start)? else { return Ok((0, 0)) };
        if let Some((end, _)) = self.instant(end)? {
            return Ok((start, end));
        }
        let Some((field, text)) = duration else { return Ok((start, 0)) };
        let (number, unit) = text.split_at(text.trim_end_matches(char::is_alphabetic).len());
        let number = number.trim_end().as_bytes();
        let exponent = match unit_exponent(unit) {
            _ if decimal(number, 0).is_none() => None,
            None if unit.is_empty() => {
                let implied = unit_of_start.filter(|_| self.has_operation_name);
                Some(field.exponent.or(implied).ok_or_else(|| self.lacks_unit(field))?)
            }
            stated => stated,
        };
        let length = exponent.and_then(|exponent| decimal(number, exponent));
        Ok((start, length.and_then(|it| start.checked_add_signed(it)).unwrap_or(0)))
    }

    /// In nanoseconds, and with the unit that it is written in unless it is a date.
    fn instant(&self, field: Option<(Time, &str)>) -> Result<Option<(u64, Option<u32>)>> {
        let Some((field, text)) = field else { return Ok(None) };
        let scaled = |exponent| decimal(text.as_bytes(), exponent);
        if scaled(0).is_none() {
            return Ok(values::date(text).map(|time| (time, None)));
        }
        let is_recent = |&exponent: &u32| scaled(exponent).is_some_and(|it| RECENT.contains(&it));
        let exponent = field.exponent.or_else(|| (0..=SECONDS).step_by(3).find(is_recent));
        let time = scaled(exponent.ok_or_else(|| self.lacks_unit(field))?);
        let time = time.map(|it| if it < RECENT.start { it + ORIGIN } else { it });
        Ok(time.and_then(|it| it.try_into().ok()).map(|time| (time, exponent)))
    }

    fn lacks_unit(&self, field: Time) -> Error {
        let name = quoted(&self.names[field.index]);
        Error::usage(format!("these records are spans, and nothing tells the unit of {name}"))
            .with_fix(message![
                "give it with ",
                Setting::TimeUnit,
                ", or end the name in it, as in `duration_ms`"
            ])
    }
}

/// Any text can be an id. Nothing, zeros and -1 are none.
fn id(text: &str) -> u128 {
    match text {
        "-1" | "-" | "null" | "None" => 0,
        _ => values::id_in(text).unwrap_or_else(|| hash(text.as_bytes()).into()),
    }
}

/// FNV-1a, which is the same in every run, as the ids that are shown must be.
fn hash(bytes: &[u8]) -> u64 {
    bytes.iter().fold(0xCBF2_9CE4_8422_2325, |hash, &byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01B3)
    })
}
