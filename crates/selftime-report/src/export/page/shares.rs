//! The rows whose shares and totals are not the plain ones. `script/data.js` describes the fields.

use selftime_core::base::sorting::IndirectSort;
use selftime_core::profile::Function;
use serde_json::{Value, json};

use crate::export::Subject;

/// Where the host and a GPU both have time, which rows have run on the GPU.
pub(super) fn host_and_device(Subject { profile, base, .. }: Subject<'_>) -> Value {
    let Some(sides) = profile.host_and_device().filter(|_| base.is_none()) else {
        return Value::Null;
    };
    let mut names: Vec<_> = sides.functions(1).iter().map(Function::name).collect();
    names.indirect_sort();
    let (both, gpu): (Vec<_>, Vec<_>) =
        names.into_iter().partition(|it| sides.parts(it)[0].is_some());
    json!({ "covered": sides.covered, "gpu": gpu, "both": both })
}

/// The names of the rows whose total is only an upper bound.
pub(super) fn bounded(Subject { profile, diff, .. }: Subject<'_>) -> Value {
    let is_bounded = |it: Function<'_>| it.known_total_time().is_none();
    let mut names: Vec<_> = match diff {
        Some(diff) => {
            let changes = diff.changes().iter();
            let changes =
                changes.filter(|it| it.before().into_iter().chain(it.after()).any(is_bounded));
            changes.map(|it| it.name()).collect()
        }
        None => profile.figures.bounded.rows.iter().map(|&it| profile.figures.label(it)).collect(),
    };
    names.indirect_sort();
    names.into()
}
