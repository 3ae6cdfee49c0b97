//! Calls in time order in, figures out.

mod detail;
mod labels;
mod nested;
mod outline;
mod role;
mod sieve;
mod spreads;
mod walk;

use std::ops::Range;

pub(crate) use labels::{Labels, Origin};
pub(crate) use nested::Edge;
pub(crate) use role::Role;
pub(crate) use walk::{Call, Walk};

use self::nested::Nested;
use self::outline::Outline;
use crate::base::error::Result;
use crate::base::limits;
use crate::base::names::Symbols;
use crate::base::options::Options;
use crate::base::time::Unit;
use crate::profile::Profile;

/// The stack walk, with the filters that decide what each symbol is to it.
pub(crate) struct Fold<'a> {
    pub walk: Walk,
    options: &'a Options,
    unit: Unit,
    symbols: Symbols,
    labels: Labels<'a>,
    /// By symbol, worked out at its first call.
    roles: Vec<Role>,
    /// The symbols whose role holds for the present track only.
    track_bound: Vec<u32>,
    nested: Nested,
}

impl<'a> Fold<'a> {
    pub fn new(options: &'a Options, unit: Unit, symbols: Symbols) -> Self {
        Self {
            walk: Walk::new(options),
            options,
            unit,
            symbols,
            labels: Labels::new(&options.filters),
            roles: Vec::new(),
            track_bound: Vec::new(),
            nested: Nested::default(),
        }
    }

    /// Places `--since` and `--until`, which count from the file's earliest call.
    pub fn set_first_start(&mut self, first_start: i64) -> Result<()> {
        self.walk.set_window(self.window(first_start)?);
        Ok(())
    }

    fn window(&self, first_start: i64) -> Result<Range<i64>> {
        let mut window = i64::MIN..i64::MAX;
        if let Some(since) = self.options.filters.since {
            window.start =
                first_start.saturating_add_unsigned(since.in_unit(self.unit, "--since")?);
        }
        if let Some(until) = self.options.filters.until {
            window.end = first_start.saturating_add_unsigned(until.in_unit(self.unit, "--until")?);
        }
        Ok(window)
    }

    pub fn keeps_steps(&self) -> bool {
        self.walk.detail.as_ref().is_some_and(detail::Detail::keeps_steps)
    }

    pub fn begin_track(&mut self, origin: Origin) {
        for symbol in self.track_bound.drain(..) {
            self.roles[symbol as usize] = Role::UNKNOWN;
        }
        self.walk.begin_track(&origin.thread);
        self.labels.origin = origin;
    }

    #[inline(always)]
    pub fn role(&mut self, symbol: u32) -> Result<Role> {
        match self.roles.get(symbol as usize) {
            Some(&role) if role != Role::UNKNOWN => Ok(role),
            _ => self.first_role(symbol),
        }
    }

    /// Takes as many edges as the fast path can. Returns their number, and each call that
    /// they leave open with the index of its start.
    pub fn take_nested(
        &mut self,
        edges: impl Iterator<Item = Edge> + Clone,
    ) -> Result<(usize, impl Iterator<Item = (usize, Call)>)> {
        let Self { nested, walk, roles, .. } = self;
        let edges =
            edges.take(if walk.detail.is_some() { Outline::MOST_EDGES } else { usize::MAX });
        let (taken, open) = match walk.lend() {
            (lent, true) => nested.take::<true>(lent, roles, edges.clone())?,
            (lent, false) => nested.take::<false>(lent, roles, edges.clone())?,
        };
        if let Some(detail) = &mut walk.detail {
            detail.take_nested(edges.take(taken), roles)?;
        }
        Ok((taken, nested.hand_over(walk, roles, open)))
    }

    #[cold]
    fn first_role(&mut self, symbol: u32) -> Result<Role> {
        let role = if self.labels.are_symbols() {
            Role::shown(symbol)
        } else {
            self.labels.role(self.symbols.lock().bytes(symbol))?
        };
        if self.labels.depend_on_track() {
            self.track_bound.push(symbol);
        }
        self.walk.make_room(role.row() as usize + 1)?;
        limits::lengthen(&mut self.roles, symbol as usize + 1, Role::UNKNOWN)?;
        self.roles[symbol as usize] = role;
        Ok(role)
    }

    pub fn finish(self) -> Result<Profile> {
        let mut profile = Profile::empty(self.unit, self.options.filters.grouping());
        profile.names = if self.labels.are_symbols() {
            std::mem::take(&mut *self.symbols.lock())
        } else {
            self.labels.into_names()
        };
        self.walk.finish(&mut profile)?;
        Ok(profile)
    }
}
