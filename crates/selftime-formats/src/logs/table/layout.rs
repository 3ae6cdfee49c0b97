//! Which cell of a row has which role.

pub(crate) struct Layout {
    /// By column, for messages and for grouping.
    pub names: Vec<String>,
    pub shape: Shape,
    pub function: usize,
    /// What may hold the date of times of day.
    pub date: Option<usize>,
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
    Events {
        time: TimeColumn,
        event: usize,
    },
    CallsWithEnd {
        start: TimeColumn,
        end: TimeColumn,
    },
    /// Without an `anchor`, the rows themselves must show what the stamp is.
    CallsWithDuration {
        stamp: TimeColumn,
        duration: TimeColumn,
        anchor: Option<Anchor>,
    },
}

/// The end of a call that a time stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Anchor {
    Start,
    End,
}

impl Shape {
    pub fn time_columns(self) -> [TimeColumn; 2] {
        match self {
            Self::Events { time, .. } => [time; 2],
            Self::CallsWithEnd { start, end } => [start, end],
            Self::CallsWithDuration { stamp, duration, .. } => [stamp, duration],
        }
    }

    /// What the first of the time columns is to a whole call, if its name says so.
    pub fn anchor(self) -> Option<Anchor> {
        match self {
            Self::CallsWithDuration { anchor, .. } => anchor,
            _ => Some(Anchor::Start),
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
    /// The first that is filled in holds the id of the row's request.
    pub requests: Vec<usize>,
    /// `thread` holds a processor, on which tasks take turns.
    pub is_core: bool,
}

impl TrackColumns {
    pub fn beside_thread(&self) -> impl Iterator<Item = usize> {
        self.all().filter(|&column| Some(column) != self.thread)
    }

    /// Those that tell threads apart.
    pub fn all(&self) -> impl Iterator<Item = usize> {
        let usual = [self.process, self.thread, self.thread_name];
        usual.into_iter().flatten().chain(self.others.iter().copied())
    }
}

impl Layout {
    /// Adds a column without a name, for what a wrapping says of the pod or the process.
    pub fn add_origin(&mut self) -> usize {
        let column = self.names.len();
        self.names.push(String::new());
        match self.track.process {
            None => self.track.process = Some(column),
            Some(_) => self.track.others.push(column),
        }
        column
    }

    /// Whether there is no event or call without it.
    pub fn is_essential(&self, column: usize) -> bool {
        column == self.function
            || matches!(self.shape, Shape::Events { event, .. } if event == column)
            || self.shape.time_columns().iter().any(|time| time.index == column)
    }

    pub fn has_role(&self, column: usize) -> bool {
        self.is_essential(column)
            || self.date == Some(column)
            || self.track.all().any(|other| other == column)
            || self.track.requests.contains(&column)
    }
}
