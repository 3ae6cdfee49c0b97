//! The processed format of the Firefox Profiler, as samply writes it.

mod tables;

use self::tables::Tables;
use super::{cut_off, hold, symbol};
use crate::scan::json::{self, Stop};
use crate::{Context, Head, Likeness};
use selftime_core::base::error::{Error, Position, Result};
use selftime_core::base::ids::SymbolId;
use selftime_core::base::limits;
use selftime_core::base::problem::ProblemKind;
use selftime_core::base::symbols::Symbolizer;
use selftime_core::base::time::{self, MILLISECONDS, Unit};
use selftime_core::collect::needs::Has;
use selftime_core::collect::{Collector, Samples, StackEntry, StackTable, SymbolTable, Track};
use selftime_core::input::Source;
use selftime_core::profile::Tally;

const MILLION: u64 = 1_000_000;

pub(crate) fn resembles(head: &Head<'_>) -> Likeness {
    Likeness::of(head.has_key("meta") && head.contains("\"preprocessedProfileVersion\""), false)
}

#[derive(Default)]
struct File {
    /// Between two samples, in nanoseconds.
    interval: Option<u64>,
    product: String,
    shared: Tables,
    threads: Vec<Tables>,
}

pub(crate) fn read<'a>(
    source: &mut Source<'_>,
    Context { options, file: label, .. }: Context<'a>,
) -> Result<Collector<'a>> {
    let has = Has { times: true, threads: true };
    let mut samples = Samples::new(options, label, "Firefox profiles", has)?;
    let mut file = File::default();
    let whole = json::object(source, |source, key| match key {
        "meta" => json::object(source, |source, key| {
            match key {
                "interval" => {
                    let interval = json::with_value(source, |it| time::decimal(it, MILLISECONDS))?;
                    file.interval = interval.and_then(|it| it.try_into().ok());
                }
                "product" => file.product = json::string(source)?,
                _ => json::skip(source)?,
            }
            Ok(())
        }),
        "shared" => Tables::read(source).map(|shared| file.shared = shared),
        "threads" => json::array(source, |it| Ok(hold(&mut file.threads, Tables::read(it)?)?)),
        _ => json::skip(source),
    });
    match whole.and_then(|()| json::end(source)) {
        Ok(()) => {}
        // The threads that are whole count, unless their strings were still to come.
        Err(Stop::Cut) if file.threads.iter().all(|it| file.has_names(it)) => {
            samples.problems.report_truncation(source.position());
        }
        Err(Stop::Cut) => return Err(cut_off(source)),
        Err(Stop::Invalid(error) | Stop::Failed(error)) => return Err(error),
    }
    file.add_to(&mut samples, &options.filters.symbols)?;
    Ok(samples.into())
}

/// A thread's own table, or else the shared one.
fn either<'a, T>(own: &'a [T], shared: &'a [T]) -> &'a [T] {
    if own.is_empty() { shared } else { own }
}

fn look_up(table: &[Option<u32>], index: Option<u32>) -> Option<u32> {
    *table.get(index? as usize)?
}

impl File {
    fn has_names(&self, thread: &Tables) -> bool {
        thread.stacks.is_empty() || !either(&thread.strings, &self.shared.strings).is_empty()
    }

    fn add_to(&self, samples: &mut Samples<'_>, symbolizer: &Symbolizer) -> Result<()> {
        let first = self.threads.iter().flat_map(|it| it.times.iter().flatten()).min();
        let (mut unit, program) = (None, self.program(symbolizer));
        let shared = self.stacks(&Tables::default(), &samples.symbols, symbolizer, program)?;
        for (number, thread) in self.threads.iter().enumerate().filter(|it| !it.1.stacks.is_empty())
        {
            let place = Position::Byte(thread.offset);
            let (own_unit, each) = self.weighing(thread).map_err(|error| error.at(place))?;
            if *unit.get_or_insert(own_unit) != own_unit {
                let error = Error::malformed("its threads weigh their samples in different units");
                return Err(error.at(place).with_fix("save them apart"));
            }
            samples.unit = own_unit;
            samples.has_counts &= each.is_some();
            samples.tracks.set_name(&thread.pid, None, &thread.process_name)?;
            let track = samples.tracks.find_or_add(&[&number.to_le_bytes()], || Track {
                name: thread.name.as_str().into(),
                ..Track::thread(&thread.pid, &thread.tid)
            })?;
            if !samples.turn_to(track) {
                continue;
            }
            let own = match thread.frames.is_empty() {
                true => Vec::new(),
                false => self.stacks(thread, &samples.symbols, symbolizer, program)?,
            };
            let entries = either(&own, &shared);
            let mut table = StackTable::new(entries);
            for (at, &stack) in thread.stacks.iter().enumerate() {
                let is_known =
                    |it: u32| entries.get(it as usize).is_some_and(|it| it.symbol.is_some());
                let weight = thread.weights.get(at).map_or(Some(MILLION as i64), |&it| it);
                let weight = weight.and_then(|it| u64::try_from(it).ok());
                let Some(millionths) = weight.filter(|_| stack.is_none_or(is_known)) else {
                    samples.problems.report(ProblemKind::InvalidEvent, place);
                    continue;
                };
                let time = thread.times.get(at).and_then(Option::as_ref).or(first);
                if samples.is_in_window(*time.unwrap_or(&0), *first.unwrap_or(&0)) {
                    table.add(samples, stack, weigh(millionths, own_unit, each)?)?;
                }
            }
        }
        Ok(())
    }

    /// The unit of a thread's figures and, if its weights are numbers of samples, what one weighs.
    fn weighing(&self, thread: &Tables) -> Result<(Unit, Option<u64>)> {
        Ok(match (thread.weight_type.as_str(), self.interval) {
            ("bytes", _) => (Unit::Bytes, None),
            ("tracing-ms", _) => (Unit::Nanoseconds, None),
            (_, Some(interval)) => (Unit::Nanoseconds, Some(interval)),
            (_, None) => {
                let error = Error::malformed("the profile has no `interval` between its samples");
                return Err(error.with_fix("record it again"));
            }
        })
    }

    /// The library that the user's symbols are for: the one of that file's name, or else the program.
    fn program<'a>(&'a self, symbolizer: &'a Symbolizer) -> &'a str {
        let name = symbolizer.file.as_ref().map_or("", |file| &file.name);
        let tables = self.threads.iter().chain([&self.shared]);
        let is_there = tables.flat_map(|it| &it.strings).any(|it| it == name);
        if is_there { name } else { &self.product }
    }

    fn stacks(
        &self,
        own: &Tables,
        symbols: &SymbolTable,
        symbolizer: &Symbolizer,
        program: &str,
    ) -> Result<Vec<StackEntry>> {
        let column = |pick: fn(&Tables) -> &[Option<u32>]| either(pick(own), pick(&self.shared));
        let strings = either(&own.strings, &self.shared.strings);
        let string = |index: Option<u32>| Some(strings.get(index? as usize)?.as_str());
        let mut functions = Vec::<Option<SymbolId>>::new();
        for (function, &name) in (0..).zip(column(|it| &it.names)) {
            let resource = look_up(column(|it| &it.resources), Some(function));
            let library = string(look_up(column(|it| &it.resource_names), resource)).unwrap_or("");
            let symbol = string(name).map(|name| {
                let name = symbolizer.resolve_in(name, library, library == program);
                symbol(symbols, name.as_bytes(), &[("object", library.as_bytes())])
            });
            hold(&mut functions, symbol.transpose()?)?;
        }
        let (frames, prefixes) = (column(|it| &it.frames), column(|it| &it.prefixes));
        if frames.len() != prefixes.len() {
            return Err(Error::malformed("its `stackTable` lacks the `prefix` of some stacks")
                .with_fix("record it with samply 0.13, whose version of the format is known"));
        }
        let entries = frames.iter().zip(prefixes).map(|(&frame, &parent)| {
            let function = look_up(column(|it| &it.functions), frame);
            StackEntry { parent, symbol: function.and_then(|it| *functions.get(it as usize)?) }
        });
        Ok(entries.collect())
    }
}

fn weigh(millionths: u64, unit: Unit, each: Option<u64>) -> Result<Tally> {
    let whole = |millionths: u128| {
        let rounded = (millionths + u128::from(MILLION / 2)) / u128::from(MILLION);
        u64::try_from(rounded).map_err(|_| limits::overflow())
    };
    Ok(match (each, unit) {
        (Some(each), _) => {
            let millionths = u128::from(millionths);
            Tally::of_many(whole(millionths)?, whole(millionths * u128::from(each))?)
        }
        (None, Unit::Bytes) => Tally::of_one(whole(millionths.into())?),
        (None, _) => Tally::of_one(millionths),
    })
}
