//! Picks the slowest calls of one function out of a walk.

use std::collections::HashMap;
use std::sync::Arc;

use super::rows::Rows;
use crate::base::call_query::{CallQuery, Fit};
use crate::base::error::Result;
use crate::base::ids::{Id, RowId};
use crate::base::limits;
use crate::base::time::unsigned;
use crate::profile::{Call, Origin, SlowestCalls};

/// When a call starts, and where in its file.
#[derive(Clone, Copy)]
pub(super) struct Beginning {
    pub time: i64,
    pub position: u64,
}

/// A whole call, with the figures that the filters leave it.
pub(super) struct Candidate {
    pub row: RowId,
    pub beginning: Beginning,
    pub end: i64,
    pub duration: u64,
    pub self_time: u64,
}

pub(super) struct CallFinder {
    query: CallQuery,
    /// By row.
    fits: Vec<Option<Fit>>,
    /// Of the rows that fit.
    names: HashMap<RowId, Arc<str>, foldhash::fast::RandomState>,
    /// By rising serial number: the open calls that may be wanted.
    open: Vec<(u64, Option<Beginning>)>,
    /// Its times are [`unsigned`] instants.
    pub slowest: SlowestCalls,
}

impl CallFinder {
    pub fn new(query: &CallQuery) -> Self {
        let (fits, names, open) = Default::default();
        Self { query: query.clone(), fits, names, open, slowest: SlowestCalls::new(query) }
    }

    /// Looks at the names of the rows that are new.
    #[inline]
    pub fn meet(&mut self, rows: &Rows) -> Result<()> {
        for row in (self.fits.len()..rows.count()).map(RowId::new) {
            let name = rows.name(row);
            let name = String::from_utf8_lossy(&name);
            let fit = self.query.fit(&name);
            limits::lengthen(&mut self.fits, row.index() + 1, fit)?;
            self.names.extend(fit.map(|_| (row, name.into())));
        }
        Ok(())
    }

    #[inline(always)]
    pub fn wants(&self, row: RowId) -> bool {
        self.fits[row].is_some()
    }

    pub fn open(&mut self, serial: u64, beginning: Beginning) -> Result<()> {
        limits::reserve(&mut self.open, 1)?;
        self.open.push((serial, Some(beginning)));
        Ok(())
    }

    /// How this call began, if it did so in the present stretch.
    pub fn close(&mut self, serial: u64) -> Option<Beginning> {
        let place = self.open.binary_search_by_key(&serial, |it| it.0).ok()?;
        let beginning = self.open[place].1.take();
        while self.open.pop_if(|top| top.1.is_none()).is_some() {}
        beginning
    }

    /// Whether a call with these figures is slow enough so far.
    #[inline(always)]
    pub fn admits(&self, row: RowId, start: i64, duration: u64, self_time: u64) -> bool {
        self.fits[row]
            .is_some_and(|it| self.slowest.admits(it, unsigned(start), duration, self_time))
    }

    #[inline(never)]
    pub fn offer(&mut self, candidate: &Candidate, origin: &Arc<Origin>) -> Result<()> {
        let Candidate { row, beginning, end, duration, self_time } = *candidate;
        let is_admitted = self.admits(row, beginning.time, duration, self_time);
        let Some(fit) = self.fits[row].filter(|_| is_admitted) else { return Ok(()) };
        let call = Call {
            name: Arc::clone(&self.names[&row]),
            start: unsigned(beginning.time),
            end: unsigned(end),
            duration,
            self_time,
            origin: Arc::clone(origin),
            position: beginning.position,
            ..Call::default()
        };
        self.slowest.offer(fit, call)
    }
}
