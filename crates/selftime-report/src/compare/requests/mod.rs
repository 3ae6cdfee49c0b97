//! Spans, request by request. Two recordings of a service never hold the same traffic, so one request
//! is compared with one request of the same kind.

mod judge;
mod partners;
mod sample;
mod side;

use std::fmt;

use self::side::Side;
use super::Diff;
use selftime_core::base::error::{Error, Result};
use selftime_core::base::sorting::IndirectSort;
use selftime_core::base::text;
use selftime_core::profile::{Function, MeanChange, Profile, Requests};

/// A mean request has fractions of calls, so its profile counts this many for each.
pub(crate) const PARTS_OF_A_CALL: u64 = 1_000_000;

/// One kind of request in a [`Diff`] of spans. A request is a root span with all under it, and its
/// kind is the root's row. Each pair is the base, then the new side.
#[derive(Clone)]
pub struct RequestChange {
    name: String,
    former_name: Option<String>,
    requests: [u64; 2],
    duration: [u64; 2],
    changes: Vec<MeanChange>,
    /// `None` where only one side has this kind.
    sides: Option<Box<[Side; 2]>>,
}

impl RequestChange {
    /// The row of the root span.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its name in the base, if it has been renamed.
    pub fn former_name(&self) -> Option<&str> {
        self.former_name.as_deref()
    }

    /// How many requests each side has; 0 on a side that lacks this kind.
    pub fn requests(&self) -> [u64; 2] {
        self.requests
    }

    /// The mean duration of a request; 0 where a filter leaves the root out.
    pub fn duration(&self) -> [u64; 2] {
        self.duration
    }

    /// What each function has in a mean request, by falling size of the change in self time. It is
    /// empty where only one side has this kind.
    pub fn changes(&self) -> &[MeanChange] {
        &self.changes
    }

    /// The word beside its name in a table.
    #[doc(hidden)]
    pub fn status(&self, fails: bool) -> &'static str {
        match (self.requests, &self.former_name) {
            _ if fails => "FAIL",
            ([0, _], _) => "new",
            ([_, 0], _) => "vanished",
            (_, Some(_)) => "renamed",
            _ => "",
        }
    }

    /// Of the two mean requests, whose calls are in [parts](PARTS_OF_A_CALL).
    pub(crate) fn diff(&self) -> Result<Option<Diff<'_>>> {
        self.sides.as_ref().map(|sides| Diff::new(&sides[0].mean, &sides[1].mean)).transpose()
    }

    fn of_pair(former_name: Option<String>, sides: [Side; 2]) -> Result<Self> {
        let diff = Diff::new(&sides[0].mean, &sides[1].mean)?;
        let changes = diff.changes().iter().map(|change| {
            let calls = change.both(Function::calls).map(|it| it as f64 / PARTS_OF_A_CALL as f64);
            MeanChange::new(change.name(), change.self_time(), calls)
        });
        Ok(Self {
            name: sides[1].name.clone(),
            former_name,
            requests: sides.each_ref().map(|side| side.requests),
            duration: sides.each_ref().map(|side| side.duration),
            changes: changes.collect(),
            sides: Some(Box::new(sides)),
        })
    }
}

impl fmt::Debug for RequestChange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RequestChange")
            .field("name", &self.name)
            .field("requests", &self.requests)
            .field("duration", &self.duration)
            .finish_non_exhaustive()
    }
}

/// How the requests of two sides pair.
#[derive(Clone, Default)]
pub(super) struct Traffic {
    /// Empty unless the sides are compared request by request.
    pub kinds: Vec<RequestChange>,
    /// Most requests have no partner, so that the rest says little.
    pub is_unmatched: bool,
}

impl Traffic {
    pub fn of(sides: [&[Profile]; 2]) -> Result<Self> {
        let [Some(base), Some(new)] = [pooled(sides[0])?, pooled(sides[1])?] else {
            return Ok(Self::default());
        };
        let pools = [&base, &new];
        if pools.iter().any(|it| it.is_too_varied()) {
            // A single large job on each side is the same work as it stands.
            return Ok(Self {
                kinds: Vec::new(),
                is_unmatched: pools.iter().any(|it| it.count() > 1),
            });
        }
        let mut kinds = Vec::new();
        for rows in partners::pair(pools) {
            let name = |side: usize| rows[side].map(|row| side::name(pools[side], row));
            let new_key = rows[1].map(|row| new.keys().bytes(row));
            kinds.push(match rows.map(|it| it.zip(new_key)) {
                [Some((old, key)), Some((row, _))] => {
                    let both = [
                        Side::new(sides[0], &base, old, key)?,
                        Side::new(sides[1], &new, row, key)?,
                    ];
                    RequestChange::of_pair(name(0).filter(|_| name(0) != name(1)), both)?
                }
                _ => {
                    let kind = |side: usize| rows[side].map(|row| &pools[side].kinds()[&row]);
                    RequestChange {
                        name: name(1).or(name(0)).unwrap_or_default(),
                        former_name: None,
                        requests: [0, 1].map(|side| kind(side).map_or(0, |it| it.requests)),
                        duration: [0, 1]
                            .map(|side| kind(side).map_or(0, |it| it.mean(it.duration))),
                        changes: Vec::new(),
                        sides: None,
                    }
                }
            });
        }
        kinds.indirect_sort_by_key(|it| {
            (it.sides.is_none(), -text::change(it.duration).abs(), it.name.clone())
        });
        let requests = |it: &RequestChange| it.requests.map(u128::from).iter().sum::<u128>();
        let unpaired: u128 = kinds.iter().filter(|it| it.sides.is_none()).map(requests).sum();
        Ok(Self { is_unmatched: 2 * unpaired > kinds.iter().map(requests).sum(), kinds })
    }
}

/// The requests of all the runs. `None` where there are none, as in a window within a single trace.
fn pooled(runs: &[Profile]) -> Result<Option<Requests>> {
    let mut all = Requests::default();
    for run in runs {
        let Some(requests) = run.details.requests() else { return Ok(None) };
        all.merge(requests)?;
    }
    Ok(Some(all).filter(|it| it.count() > 0))
}

impl Diff<'_> {
    /// Of spans: each kind of request, by falling size of the change in its duration, and last those
    /// that only one side has. The [changes](Self::changes) and covered times
    /// are then those of one mean request of each kind.
    ///
    /// It is empty for other inputs, and where the spans have too many names or no whole request.
    pub fn requests(&self) -> &[RequestChange] {
        &self.traffic.kinds
    }

    /// Why the requests of the sides cannot be compared, if most find no partner. A gate refuses them.
    pub fn unmatched_requests(&self) -> Option<Error> {
        self.traffic.is_unmatched.then(judge::unmatched)
    }
}
