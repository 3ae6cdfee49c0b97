//! A verdict in a few lines.

use std::fmt;

use super::{Failure, FailureKind, Verdict};
use selftime_core::base::identity::{Detail, Identity};
use selftime_core::base::message::{Message, Setting, message};
use selftime_core::base::text;

/// The table has the rest.
const FAILURES_SHOWN: usize = 5;
const OTHERS_SHOWN: usize = 3;
const LONGEST_NAME: usize = 60;

/// Makes a user's text safe where the lines are written.
type Quote<'q> = &'q dyn Fn(&str) -> String;

impl Verdict {
    /// The first says whether the gate passes. A [warning](Self::warning) is not among them.
    #[doc(hidden)]
    pub fn lines(&self, quote: Quote<'_>) -> Vec<Message> {
        let quote: Quote<'_> = &|name| quote(&text::fit(name, LONGEST_NAME));
        let mut lines = vec![format!("{} {}", self.outcome(), self.limits(quote)).into()];
        for failure in self.failures.iter().take(FAILURES_SHOWN) {
            lines.push(format!("- {}", self.failure_line(failure, quote)).into());
        }
        if self.failures.len() > FAILURES_SHOWN {
            lines.push(format!("- and {} more", self.failures.len() - FAILURES_SHOWN).into());
        }
        if let Some(largest) = self.undecided.first() {
            let list = self.list(&self.undecided, self.undecided.len(), quote);
            let need = largest.need();
            lines.push(format!("Over the limit, but may be chance: {list}.").into());
            lines.push(format!("Telling needs {need}.").into());
        }
        if !self.under_min_change.is_empty() {
            let list = self.list(&self.under_min_change, self.count_under_min_change, quote);
            let least = text::time(self.min_change, self.unit);
            let rest = format!(" {least}: {list}.");
            lines.push(message!["Over the limit, but under ", Setting::MinChange, rest]);
        }
        lines.extend(self.remarks.iter().map(|remark| remark.clone().into()));
        lines
    }

    fn outcome(&self) -> String {
        let count = |kinds: &[FailureKind]| {
            self.failures.iter().filter(|it| kinds.contains(&it.kind)).count() as u64
        };
        let functions = |kinds, what| {
            let failed = count(kinds);
            (failed > 0).then(|| format!("{} {what}", text::counted(failed, "function")))
        };
        let sum = |kind, what: &str| (count(&[kind]) > 0).then(|| what.to_owned());
        let slower = count(&[FailureKind::RequestGrew]);
        let reasons = [
            (slower > 0)
                .then(|| format!("{} of request got slower", text::counted(slower, "kind"))),
            functions(&[FailureKind::Grew, FailureKind::New], "grew too much"),
            functions(&[FailureKind::TotalGrew], "grew too much in total time"),
            sum(FailureKind::SmallChanges, "the small changes add up to too much"),
            sum(FailureKind::CoveredGrew, "the covered time grew too much"),
        ];
        match reasons.into_iter().flatten().collect::<Vec<_>>().join("; ") {
            _ if self.passed() => "The gate passes.".to_owned(),
            reasons => format!("The gate fails: {reasons}."),
        }
    }

    fn limits(&self, quote: Quote<'_>) -> String {
        let budgets = self.budgets.iter();
        let budgets =
            budgets.map(|(pattern, limit)| format!("{limit} on the total of {}", quote(pattern)));
        let all: Vec<_> = self.fail_over.iter().cloned().chain(budgets).collect();
        format!(
            "The {} {}.",
            if all.len() == 1 { "limit is" } else { "limits are" },
            all.join(", ")
        )
    }

    /// `query +6.00 ms (+17.1%): each call got slower`
    fn failure_line(&self, failure: &Failure, quote: Quote<'_>) -> String {
        let mut shares = Vec::from_iter(failure.percent().map(|it| format!("{it:+.1}%")));
        if let Some(estimate) = failure.estimate {
            let [low, high] = estimate.interval().map(|end| match estimate.percent(end) {
                Some(percent) => format!("{percent:+.0}%"),
                None => self.signed(end),
            });
            shares.push(format!("between {low} and {high}"));
        }
        let mut line = format!("{} {}", failure.subject(quote), self.signed(failure.growth()));
        if !shares.is_empty() {
            line += &format!(" ({})", shares.join(", "));
        }
        failure.cause().map_or(line.clone(), |cause| format!("{line}: {cause}"))
    }

    /// `parse +50.0%, load +3 samples and 4 more`
    fn list(&self, growths: &[Failure], count: usize, quote: Quote<'_>) -> String {
        let items = growths.iter().take(OTHERS_SHOWN).map(|it| {
            let growth = it.percent().map_or(self.signed(it.growth()), |it| format!("{it:+.1}%"));
            format!("{} {growth}", it.subject(quote))
        });
        let items = items.collect::<Vec<_>>().join(", ");
        if count > OTHERS_SHOWN {
            format!("{items} and {} more", count - OTHERS_SHOWN)
        } else {
            items
        }
    }

    fn signed(&self, change: i128) -> String {
        text::signed(change, |time| text::time(time, self.unit))
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lines = self.lines(&|name| text::printable(name).into());
        let lines = lines.iter().map(Message::to_string);
        let warning = self.warning().map(|warning| format!("Warning: {warning}."));
        f.write_str(&lines.chain(warning).collect::<Vec<_>>().join("\n"))
    }
}

impl Failure {
    fn subject(&self, quote: Quote<'_>) -> String {
        // The table has the whole path.
        let name = match Identity::of(&self.name) {
            function if function.place.file().is_some_and(|it| it.contains(['/', '\\'])) => {
                quote(&function.label(Detail { parts: 1, has_column: false }))
            }
            _ => quote(&self.name),
        };
        let subject = match self.kind {
            FailureKind::TotalGrew => format!("the total of {name}"),
            kind if kind.is_of_function() => name,
            _ => self.name.clone(),
        };
        self.within().map_or(subject.clone(), |kind| format!("{subject} in {}", quote(kind)))
    }

    fn percent(&self) -> Option<f64> {
        (self.time[0] > 0).then(|| self.growth() as f64 / self.time[0] as f64 * 100.0)
    }

    /// Whether it was called more or got slower.
    fn cause(&self) -> Option<String> {
        if self.kind == FailureKind::New {
            let cause = if self.is_credited { "new, and more than it replaces" } else { "new" };
            return Some(cause.to_owned());
        }
        let [before, after] = self.calls?;
        // The part of the growth that the calls account for.
        let share = (after as f64 / before as f64).ln() / (self.percent()? / 100.0).ln_1p();
        let [before, after] = self.call_counts()?;
        Some(match share {
            0.8.. => format!("called more, {before} → {after} times"),
            0.2.. => format!("called more, {before} → {after} times, and slower"),
            _ => "each call got slower".to_owned(),
        })
    }

    /// What it takes to tell undecided growth from chance.
    pub(super) fn need(&self) -> String {
        let samples = self.samples_needed.map(|it| format!("at least {it} samples a side"));
        samples.unwrap_or_else(|| {
            if self.request.is_some() { "more requests" } else { "more runs" }.to_owned()
        })
    }
}
