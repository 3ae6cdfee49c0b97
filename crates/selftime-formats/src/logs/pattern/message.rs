//! Finds an event or a call in the message of a JSON line, as in `"msg":"enter query"`.

use std::ops::Range;

use super::matcher::Matcher;
use super::syntax::{Field, Pattern};
use crate::logs::table::Vocabulary;
use crate::scan::lines::Line;
use selftime_core::base::options::ColumnRole;

/// Each with the role that it has beside the function.
pub(crate) const MESSAGE_FORMS: [(&str, ColumnRole); 4] = [
    ("{event} {function}{details}", ColumnRole::Event),
    ("{event}: {function}{details}", ColumnRole::Event),
    ("{*}{function} {event}", ColumnRole::Event),
    ("{*}{function} took {duration}", ColumnRole::Duration),
];

pub(crate) struct MessageMatcher {
    matcher: Matcher,
    cells: [usize; 2],
}

impl MessageMatcher {
    pub fn new((form, role): (&str, ColumnRole), vocabulary: &Vocabulary) -> Option<Self> {
        let pattern = Pattern::parse_part(form).ok()?;
        let [function, other] =
            [ColumnRole::Function, role].map(|it| pattern.position(Field::Role(it)));
        Some(Self {
            matcher: Matcher::new(&pattern, vocabulary, false),
            cells: [function?, other?],
        })
    }

    /// Where in `text` the function and the other role are, if `message` starts with the form.
    /// With `is_lenient`, a duration need not look like one.
    pub fn find(
        &mut self,
        text: &[u8],
        message: Range<usize>,
        is_lenient: bool,
    ) -> Option<[Range<usize>; 2]> {
        let line = Line { block: text, start: message.start, end: message.end, number: 0 };
        let is_match =
            if is_lenient { self.matcher.matches(&line) } else { self.matcher.matches_well(&line) };
        (is_match && self.matcher.cells[0].start == line.start)
            .then(|| self.cells.map(|it| self.matcher.cells[it].clone()))
    }
}
