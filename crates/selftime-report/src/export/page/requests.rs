//! The kinds of request in a difference of spans. A gate judges each by itself, so each has a table
//! and a graph of its own. `script/data.js` describes the fields.

use selftime_core::base::error::Result;

use super::scope::{Numbers, Scope};
use crate::compare::{Diff, FailureKind, RequestChange, Verdict};
use crate::export::Subject;

/// Its name, the numbers of requests, their durations and its status. A kind that only one side has
/// has no scope.
type Request<'a> = (&'a str, [u64; 2], [u64; 2], &'static str, Option<Scope>);

/// Those that fail come first.
pub(super) fn of<'a>(subject: Subject<'a>, numbers: &mut Numbers) -> Result<Vec<Request<'a>>> {
    let (mut failing, mut others) = (Vec::new(), Vec::new());
    for kind in subject.diff.into_iter().flat_map(Diff::requests) {
        let failures = subject.verdict.into_iter().flat_map(Verdict::failures);
        let mut failures = failures.filter(|it| it.request() == Some(kind.name())).peekable();
        let fails = failures.peek().is_some();
        let trimmed = failures.find(|it| it.kind() == FailureKind::RequestGrew && it.is_trimmed());
        let (duration, status) =
            trimmed.map_or((kind.duration(), kind.status(fails)), |it| (it.time(), "FAIL trimmed"));
        let request =
            (kind.name(), kind.requests(), duration, status, scope(subject, kind, numbers)?);
        if fails { &mut failing } else { &mut others }.push(request);
    }
    failing.append(&mut others);
    Ok(failing)
}

fn scope(
    subject: Subject<'_>,
    kind: &RequestChange,
    numbers: &mut Numbers,
) -> Result<Option<Scope>> {
    let Some(diff) = kind.diff()? else { return Ok(None) };
    let [base, new] = diff.typical_profiles()?;
    let (base, diff, request) = (Some(&*base), Some(&diff), Some(kind.name()));
    Scope::of(Subject { profile: &new, base, diff, request, ..subject }, numbers).map(Some)
}
