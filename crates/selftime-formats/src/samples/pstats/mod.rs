//! cProfile's `.pstats`: sums for each function and for each of its callers. It has no samples and
//! no tree.

mod marshal;

use self::marshal::{IS_SHARED, Object, Unmarshaller};
use crate::{Context, Fault, Head, Likeness};
use selftime_core::base::error::{Error, ErrorKind, Result};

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
    loop {
        let position = file.source.position();
        match file.entry(0) {
            Ok(None) => break file.expect_end()?,
            Ok(Some((key, value))) => match add_function(&mut profile, &key, &value) {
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
    profile.diagnostics.add_problems(problems);
    Ok(Collector::CallSums(Box::new(profile)))
}

/// Totals of one name cannot be added up without the stacks, so the name holds the place.
fn name(key: &Object) -> Option<String> {
    let Object::Tuple(key) = key else { return None };
    let [Object::Text(file), Object::Integer(line), Object::Text(name)] = &key[..] else {
        return None;
    };
    let [file, name] = [file, name].map(|text| String::from_utf8_lossy(text));
    Some(if file == "~" { name.into_owned() } else { format!("{name} ({file}:{line})") })
}

fn count(object: &Object) -> Option<u64> {
    if let Object::Integer(count) = *object { count.try_into().ok() } else { None }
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

/// The name of a caller, with the calls and their time. The module `profile` has only the calls.
fn caller((key, sums): &(Object, Object)) -> Option<(String, [u64; 2])> {
    let sums = match sums {
        Object::Tuple(sums) => [count(sums.first()?)?, nanoseconds(sums.get(3)?)?],
        calls => [count(calls)?, 0],
    };
    Some((name(key)?, sums))
}

fn add_function(profile: &mut Profile, key: &Object, value: &Object) -> Result<(), Fault> {
    let read = || {
        let Object::Tuple(value) = value else { return None };
        let [_, calls, own, total, Object::Dictionary(callers)] = &value[..] else { return None };
        let (calls, self_time, total) = (count(calls)?, nanoseconds(own)?, nanoseconds(total)?);
        let callers = callers.iter().map(caller).collect::<Option<Vec<_>>>()?;
        Some((name(key)?, Sums { calls, self_time, total, ..Sums::default() }, callers))
    };
    let (name, figures, callers) = read().ok_or(Fault::Unusable(()))?;
    let row = profile.figures.add_sums(name.as_bytes(), figures)?;
    let mut outermost = [figures.calls, figures.total];
    for (caller, sums) in callers {
        let caller = profile.figures.add_sums(caller.as_bytes(), Sums::default())?;
        profile.figures.add_edge((Some(caller), row), sums)?;
        outermost = [0, 1].map(|at| outermost[at].saturating_sub(sums[at]));
    }
    if outermost[0] > 0 {
        profile.figures.add_edge((None, row), outermost)?;
    }
    Ok(())
}
