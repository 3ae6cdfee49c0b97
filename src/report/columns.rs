//! The columns of `top`. One entry serves the table, CSV, JSON, Markdown and `--sort`.

use super::sheet::Cell;
use super::text;
use crate::base::ids::RowId;
use crate::base::options::Extras;
use crate::profile::{Figures, Profile, Sketch};

#[derive(Debug)]
pub(crate) struct Column {
    pub key: &'static str,
    source: Source,
}

#[derive(Debug)]
enum Source {
    Name,
    Time(fn(Figures) -> u64),
    Count(fn(Figures) -> u64),
    /// Self time as a share of the covered time.
    Percent,
    Bar,
    SelfTimes(Statistic),
    Durations(Statistic),
}

#[derive(Clone, Copy, Debug)]
enum Statistic {
    Mean,
    Percentile(u64),
}

const fn column(key: &'static str, source: Source) -> Column {
    Column { key, source }
}

pub(crate) static COLUMNS: [Column; 20] = {
    use Source::{Bar, Count, Durations, Name, Percent, SelfTimes, Time};
    use Statistic::{Mean, Percentile};
    [
        column("name", Name),
        column("self", Time(|figures| figures.self_time)),
        column("percent", Percent),
        column("bar", Bar),
        column("total", Time(|figures| figures.total)),
        column("calls", Count(|figures| figures.calls)),
        column("paused", Time(|figures| figures.total - figures.self_time)),
        column("pauses", Count(|figures| figures.pauses)),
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

    /// What must be gathered to show these columns.
    pub fn extras<'a>(columns: impl IntoIterator<Item = &'a &'static Self>) -> Extras {
        columns.into_iter().fold(Extras::default(), |extras, column| Extras {
            pauses: extras.pauses || column.key == "pauses",
            spread: extras.spread
                || matches!(column.source, Source::SelfTimes(_) | Source::Durations(_)),
            ..extras
        })
    }

    pub(super) fn cell<'a>(&self, profile: &'a Profile, row: RowId) -> Cell<'a> {
        let figures = profile.figures[row];
        let spread = profile.spreads.as_ref().map(|spreads| &spreads[row]);
        let statistic = |sketch: Option<&Sketch>, statistic| {
            let value = sketch.and_then(|sketch| match statistic {
                Statistic::Mean => sketch.mean(),
                Statistic::Percentile(percent) => sketch.percentile(percent),
            });
            value.map_or(Cell::Missing, Cell::Time)
        };
        match self.source {
            Source::Name => Cell::Name(profile.names.text(row), 0),
            Source::Time(figure) => Cell::Time(figure(figures)),
            Source::Count(figure) => Cell::Count(figure(figures)),
            Source::Percent => Cell::Percent(text::percent(figures.self_time, profile.covered)),
            Source::Bar => Cell::Bar(text::percent(figures.self_time, profile.covered)),
            Source::SelfTimes(which) => statistic(spread.map(|spread| &spread.self_time), which),
            Source::Durations(which) => statistic(spread.map(|spread| &spread.duration), which),
        }
    }

    /// Rows go by this, falling, and then by name.
    pub(super) fn rank(&self, profile: &Profile, row: RowId) -> u64 {
        match self.cell(profile, row) {
            Cell::Time(value) | Cell::Count(value) => value,
            Cell::Percent(_) | Cell::Bar(_) => profile.figures[row].self_time,
            _ => 0,
        }
    }
}
