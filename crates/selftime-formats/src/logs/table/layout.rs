//! Which cell of a row has which role.

pub(crate) struct Layout {
    /// By column, for messages and for grouping.
    pub names: Vec<String>,
    pub shape: Shape,
    pub function: usize,
    pub track: TrackColumns,
    /// The rows are picked from the lines of a log, which has no header, comments or totals, and in
    /// which no bad value is worth more than its line.
    pub is_log: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct TimeColumn {
    pub index: usize,
    /// The power of ten from the column's own unit to nanoseconds.
    pub exponent: Option<u32>,
    /// The column says that it counts ticks or cycles.
    pub is_count: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Shape {
    Events { time: TimeColumn, event: usize },
    CallsWithEnd { start: TimeColumn, end: TimeColumn },
    CallsWithDuration { start: TimeColumn, duration: TimeColumn },
    CallsUntil { end: TimeColumn, duration: TimeColumn },
}

impl Shape {
    pub fn time_columns(self) -> [TimeColumn; 2] {
        match self {
            Self::Events { time, .. } => [time; 2],
            Self::CallsWithEnd { start, end: second }
            | Self::CallsWithDuration { start, duration: second } => [start, second],
            Self::CallsUntil { end, duration } => [end, duration],
        }
    }
}

/// Rows share a stack only if they agree in all of these.
#[derive(Default)]
pub(crate) struct TrackColumns {
    pub process: Option<usize>,
    pub thread: Option<usize>,
    /// Where `thread` is an id.
    pub thread_name: Option<usize>,
    /// Whatever else runs in parallel, such as devices and their streams.
    pub others: Vec<usize>,
}

impl TrackColumns {
    pub fn beside_thread(&self) -> impl Iterator<Item = usize> {
        self.all().filter(|&column| Some(column) != self.thread)
    }

    pub fn all(&self) -> impl Iterator<Item = usize> {
        let usual = [self.process, self.thread, self.thread_name];
        usual.into_iter().flatten().chain(self.others.iter().copied())
    }
}

impl Layout {
    pub fn has_role(&self, column: usize) -> bool {
        column == self.function
            || matches!(self.shape, Shape::Events { event, .. } if event == column)
            || self.shape.time_columns().iter().any(|time| time.index == column)
            || self.track.all().any(|other| other == column)
    }
}
