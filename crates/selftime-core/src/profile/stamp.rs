//! What the figures of a folded or pprof export are. Neither format can say that, so it stands in a
//! comment: `selftime ns wall-time`.

use std::fmt;

use super::{Measure, Profile};
use crate::base::time::Unit;

pub struct Stamp {
    pub unit: Unit,
    pub measure: Measure,
    /// What samples weigh, unless that is running time or the samples themselves.
    pub kind: Option<String>,
}

impl Stamp {
    /// `None` for numbers of samples, which are what a reader expects anyway.
    pub fn of(profile: &Profile) -> Option<Self> {
        let kind = profile.sample_type().map(str::to_owned);
        let (measure, kind) = match profile.measure() {
            // Stacks alone do not make spans again, but they must not pass for running time.
            Measure::Spans => (Measure::Samples, Some("span time".to_owned())),
            Measure::CriticalPath => (Measure::Samples, Some("critical time".to_owned())),
            measure => (measure, kind),
        };
        let unit = profile.unit();
        (unit != Unit::Samples || kind.is_some()).then_some(Self { unit, measure, kind })
    }

    pub fn parse(comment: &[u8]) -> Option<Self> {
        use Measure::{CpuTime, GpuTime, Samples, WallTime};
        let mut words = str::from_utf8(comment).ok()?.strip_prefix("selftime ")?.splitn(3, ' ');
        let (unit, measure) = (Unit::named(words.next()?)?, Measure::named(words.next()?)?);
        let kind = words.next().map(str::to_owned);
        matches!(measure, WallTime | CpuTime | GpuTime | Samples).then_some(Self {
            unit,
            measure,
            kind,
        })
    }
}

impl fmt::Display for Stamp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "selftime {} {}", self.unit, self.measure)?;
        self.kind.iter().try_for_each(|kind| write!(f, " {kind}"))
    }
}
