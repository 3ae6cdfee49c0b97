//! Python's `.pstats`: sums for each function and for each of its callers. It has no tree.
//!
//! cProfile, `profile` and yappi write it, and so do some samplers, which know no calls.

mod marshal;

use self::marshal::{IS_SHARED, Object, Unmarshaller};
use crate::{Context, Fault, Head, Likeness};
use selftime_core::base::error::{Error, ErrorKind, Result};

use selftime_core::base::limits::NAME_BYTES;
use selftime_core::base::problem::{ProblemKind, Problems};
use selftime_core::base::time::{self, SECONDS, Unit};
use selftime_core::collect::Collector;
use selftime_core::input::Source;
use selftime_core::profile::{Details, Figures, Measure, Profile, Sums};

/// A dictionary whose first key is a tuple of three: a file, a line and a function.
pub(crate) fn resembles(head: &Head<'_>) -> Likeness {
    let kinds: Vec<_> = head.bytes.iter().take(5).map(|byte| byte & !IS_SHARED).collect();
    Likeness::of(matches!(kinds[..], [b'{', b')', 3, ..] | [b'{', b'(', 3, 0, 0]), false)
}

pub(crate) fn read<'a>(source: &mut Source<'_>, _: Context<'a>) -> Result<Collector<'a>> {
    let figures = Figures::new(Unit::Nanoseconds, Measure::CallSums, String::new());
    let (mut profile, mut problems) =
        (Profile::new(figures, Details::default()), Problems::default());
    let mut file = Unmarshaller::new(source);
    file.open_dictionary()?;
    let mut reader = Reader::default();
    loop {
        let position = file.source.position();
        match file.entry(0) {
            Ok(None) => break file.expect_end()?,
            Ok(Some((key, value))) => match reader.add(&mut profile, &key, &value) {
                Ok(()) => {}
                Err(Fault::Unusable(())) => problems.report(ProblemKind::InvalidEvent, position),
                Err(Fault::Failed(error)) => return Err(error.at(position)),
            },
            Err(error) if error.is_cut_off() && !profile.is_empty() => {
                problems.report_truncation(position);
                break;
            }
            Err(error) => return Err(error),
        }
    }
    if profile.is_empty() {
        return Err(Error::new(ErrorKind::NoCalls, "the profile has no function that can be read")
            .with_fix("record it with `python -m cProfile -o FILE`"));
    }
    if reader.is_sampled {
        profile.forget_calls();
    } else if reader.has_shared_out_time {
        profile.figures.forget_edge_times();
    }
    profile.diagnostics.add_problems(problems);
    Ok(Collector::CallSums(Box::new(profile)))
}

/// All calls, of the first two figures: cProfile and yappi differ on which counts the recursive
/// ones. Below zero where they are unknown.
fn calls(figures: &[Object]) -> Option<i64> {
    let [Object::Integer(first), Object::Integer(second), ..] = *figures else { return None };
    Some(first.max(second))
}

/// A time below zero comes of calibration, and counts as none.
fn nanoseconds(object: &Object) -> Option<u64> {
    let seconds = match object {
        Object::Float(seconds) => format!("{seconds:e}"),
        Object::Integer(seconds) => seconds.to_string(),
        _ => return None,
    };
    Some(time::decimal(seconds.as_bytes(), SECONDS)?.max(0).unsigned_abs())
}

#[derive(Default)]
struct Reader {
    is_sampled: bool,
    /// Some callers have only a count, by which they have got their shares of a function's time.
    /// That is right only where it counts samples.
    has_shared_out_time: bool,
    /// A few bytes can refer to a long name, so all that is spelt is limited.
    name_bytes: usize,
}

impl Reader {
    fn add(&mut self, profile: &mut Profile, key: &Object, value: &Object) -> Result<(), Fault> {
        if matches!(key, Object::Tuple(key) if matches!(&key[..], [Object::Text(it)] if **it == *b"__sampled__"))
        {
            self.is_sampled = true;
            return Ok(());
        }
        let unusable = || Fault::Unusable(());
        let Object::Tuple(figures) = value else { return Err(unusable()) };
        let [_, _, own, total, Object::Dictionary(callers)] = &figures[..] else {
            return Err(unusable());
        };
        let read = || Some((calls(figures)?, nanoseconds(own)?, nanoseconds(total)?));
        let (calls, self_time, total) = read().ok_or_else(unusable)?;
        self.is_sampled |= calls < 0;
        let sums = Sums { calls: calls.max(0).unsigned_abs(), self_time, total, ..Sums::default() };
        let mut edges = Vec::new();
        for (caller, figures) in callers.iter() {
            edges.push((self.name(caller)?, self.edge(figures, sums).ok_or_else(unusable)?));
        }

        let row = profile.figures.add_sums(self.name(key)?.as_bytes(), sums)?;
        let mut outermost = [sums.calls, sums.total];
        for (caller, sums) in edges {
            let caller = profile.figures.add_sums(caller.as_bytes(), Sums::default())?;
            profile.figures.add_edge((Some(caller), row), sums)?;
            outermost = [0, 1].map(|at| outermost[at].saturating_sub(sums[at]));
        }
        if outermost[0] > 0 || callers.is_empty() {
            profile.figures.add_edge((None, row), outermost)?;
        }
        Ok(())
    }

    /// Totals of one name cannot be added up without the stacks, so the name holds the place.
    fn name(&mut self, key: &Object) -> Result<String, Fault> {
        let Object::Tuple(key) = key else { return Err(Fault::Unusable(())) };
        let [Object::Text(file), Object::Integer(line), Object::Text(name)] = &key[..] else {
            return Err(Fault::Unusable(()));
        };
        self.name_bytes += file.len() + name.len();
        NAME_BYTES.check(self.name_bytes)?;
        let [file, name] = [file, name].map(|text| String::from_utf8_lossy(text));
        Ok(if file == "~" { name.into_owned() } else { format!("{name} ({file}:{line})") })
    }

    /// The calls from one caller to a function with these `sums`, and their time.
    fn edge(&mut self, figures: &Object, sums: Sums) -> Option<[u64; 2]> {
        match figures {
            Object::Tuple(figures) => {
                Some([calls(figures)?.max(0).unsigned_abs(), nanoseconds(figures.get(3)?)?])
            }
            Object::Integer(count) => {
                let count = u64::try_from(*count).ok()?;
                self.has_shared_out_time |= count != sums.calls;
                let share = u128::from(sums.total) * u128::from(count.min(sums.calls));
                Some([count, (share / u128::from(sums.calls.max(1))) as u64])
            }
            _ => None,
        }
    }
}
