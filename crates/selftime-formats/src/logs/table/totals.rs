//! Tells a spreadsheet's row of totals from a function of such a name.

/// A row that is named like one of totals.
#[derive(Clone, Copy)]
pub(super) enum Label {
    Total,
    /// Functions are often called so.
    Sum,
}

impl Label {
    #[inline(always)]
    pub fn of(name: &[u8]) -> Option<Self> {
        const LABELS: [(&str, Label); 4] = [
            ("total", Label::Total),
            ("totals", Label::Total),
            ("grand total", Label::Total),
            ("sum", Label::Sum),
        ];
        // Most names are told from these by their last two letters.
        let [.., before, last] = *name else { return None };
        if !matches!(&[before | 0x20, last | 0x20], b"al" | b"ls" | b"um") {
            return None;
        }
        LABELS.iter().find(|(text, _)| name.eq_ignore_ascii_case(text.as_bytes())).map(|it| it.1)
    }
}

/// The sums of some rows of calls, to compare with a row of totals.
#[derive(Clone, Copy)]
pub(super) struct Sums {
    calls: u64,
    starts: i128,
    lengths: i128,
    earliest: i64,
}

impl Default for Sums {
    fn default() -> Self {
        Self { calls: 0, starts: 0, lengths: 0, earliest: i64::MAX }
    }
}

impl Sums {
    #[inline(always)]
    pub fn of_call(start: i64, length: i64) -> Self {
        Self { calls: 1, starts: start.into(), lengths: length.into(), earliest: start }
    }

    #[inline(always)]
    pub fn and(self, more: Self) -> Self {
        Self {
            calls: self.calls + more.calls,
            starts: self.starts + more.starts,
            lengths: self.lengths + more.lengths,
            earliest: self.earliest.min(more.earliest),
        }
    }

    /// Whether `row` sums these rows up: their lengths, and their starts too unless it is a
    /// "total" that begins no later than they do.
    pub fn are_totalled_by(self, label: Label, row: Self) -> bool {
        let is_around = matches!(label, Label::Total) && row.earliest <= self.earliest;
        self.calls > 1 && row.lengths == self.lengths && (row.starts == self.starts || is_around)
    }
}
