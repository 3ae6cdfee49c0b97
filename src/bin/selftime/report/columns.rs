//! The columns of `top`. One entry serves the table, CSV, JSON, Markdown and `--sort`.

use selftime::{Analyzer, Distribution, Function};

use super::sheet::Cell;
use selftime_core::base::text;

#[derive(Debug)]
pub(crate) struct Column {
    pub key: &'static str,
    source: Source,
}

#[derive(Debug)]
enum Source {
    Name,
    SelfTime,
    /// A time that follows from the total.
    Total(fn(Function<'_>) -> u64),
    Calls,
    Pauses,
    Critical,
    /// Self time as a share of the covered time.
    Percent,
    Bar,
    SelfTimes(Statistic),
    Durations(Statistic),
}

#[derive(Clone, Copy, Debug)]
enum Statistic {
    Mean,
    Percentile(u8),
}

const fn column(key: &'static str, source: Source) -> Column {
    Column { key, source }
}

pub(crate) static COLUMNS: [Column; 22] = {
    use Source::{
        Bar, Calls, Critical, Durations, Name, Pauses, Percent, SelfTime, SelfTimes, Total,
    };
    use Statistic::{Mean, Percentile};
    [
        column("name", Name),
        column("self", SelfTime),
        column("percent", Percent),
        column("bar", Bar),
        column("total", Total(|it| it.total_time())),
        column("critical", Critical),
        column("calls", Calls),
        column("paused", Total(|it| it.total_time() - it.self_time())),
        column("pauses", Pauses),
        column("self_mean", SelfTimes(Mean)),
        column("self_min", SelfTimes(Percentile(0))),
        column("self_max", SelfTimes(Percentile(100))),
        column("self_p50", SelfTimes(Percentile(50))),
        column("self_p90", SelfTimes(Percentile(90))),
        column("self_p99", SelfTimes(Percentile(99))),
        column("duration_mean", Durations(Mean)),
        column("duration_min", Durations(Percentile(0))),
        column("duration_max", Durations(Percentile(100))),
        column("duration_p50", Durations(Percentile(50))),
        column("duration_p90", Durations(Percentile(90))),
        column("duration_p99", Durations(Percentile(99))),
        // A layout puts a column for each key in its place.
        column("keys", Name),
    ]
};

pub(crate) static SELF_TIME: &Column = &COLUMNS[1];

impl Column {
    /// `p99` is short for `self_p99`.
    pub fn named(name: &str) -> Option<&'static Self> {
        let name = name.trim().to_lowercase().replace('-', "_");
        COLUMNS
            .iter()
            .find(|column| column.key == name || column.key.strip_prefix("self_") == Some(&name))
    }

    /// Whether it follows from a row's times and calls alone.
    pub(super) fn is_of_sums(&self) -> bool {
        use Source::{Bar, Calls, Name, Percent, SelfTime, Total};
        matches!(self.source, Name | SelfTime | Total(_) | Calls | Percent | Bar)
    }

    /// Makes the analyzer gather what these columns show.
    pub fn gather<'a>(
        columns: impl IntoIterator<Item = &'a &'static Self>,
        analyzer: Analyzer,
    ) -> Analyzer {
        columns.into_iter().fold(analyzer, |analyzer, column| match column.source {
            Source::Pauses => analyzer.pauses(true),
            Source::SelfTimes(_) | Source::Durations(_) => analyzer.percentiles(true),
            _ => analyzer,
        })
    }

    pub(super) fn cell<'a>(&self, function: Function<'a>, covered: u64) -> Cell<'a> {
        let statistic = |values: Option<Distribution<'_>>, statistic| {
            let value = values.and_then(|values| match statistic {
                Statistic::Mean => values.mean(),
                Statistic::Percentile(percent) => values.percentile(percent),
            });
            value.map_or(Cell::Missing, Cell::Time)
        };
        match self.source {
            Source::Name => Cell::Name(function.name(), 0),
            Source::SelfTime => Cell::Time(function.self_time()),
            Source::Total(figure) if function.known_total_time().is_none() => {
                Cell::AtMost(figure(function))
            }
            Source::Total(figure) => Cell::Time(figure(function)),
            Source::Calls => function.known_calls().map_or(Cell::Unknown, Cell::Count),
            Source::Pauses => function.pauses().map_or(Cell::Missing, Cell::Count),
            Source::Critical => function.critical_time().map_or(Cell::Missing, Cell::Time),
            Source::Percent => Cell::Percent(text::percent(function.self_time(), covered)),
            Source::Bar => Cell::Bar(text::percent(function.self_time(), covered)),
            Source::SelfTimes(which) => statistic(function.self_times().ok(), which),
            Source::Durations(which) => statistic(function.durations().ok(), which),
        }
    }

    /// Rows go by this, falling, and then by name.
    pub(super) fn rank(&self, function: Function<'_>, covered: u64) -> u64 {
        match self.cell(function, covered) {
            Cell::Time(value) | Cell::AtMost(value) | Cell::Count(value) => value,
            Cell::Percent(_) | Cell::Bar(_) => function.self_time(),
            _ => 0,
        }
    }
}
