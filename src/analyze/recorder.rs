//! Events from a program's own source.

use std::collections::HashMap;
use std::fmt;

use super::reading;
use selftime_core::base::error::{ErrorKind, Position, Result};
use selftime_core::base::ids::TrackId;
use selftime_core::base::names::Symbols;
use selftime_core::base::options::Options;
use selftime_core::base::time::Unit;
use selftime_core::collect::{FileLabel, Trace};
use selftime_core::order::{Event, Kind};
use selftime_core::profile::Profile;
use selftime_core::walk::Dispatcher;

/// Takes starts and ends of calls and makes a [`Profile`] of them.
///
/// A track is a thread, or whatever else has its own stack. Events may come in any order, and ends
/// are exclusive: a call from 2 to 5 lasts 3. Damage is repaired as in a Chrome trace and shows in
/// [`Profile::problems`]. Past 256 MB, events go to a temporary file.
///
/// The profile has the call tree, so it can be [saved](Profile::save). A tree that outgrows the limit
/// on paths is given up, and only what needs it fails. For filters or percentiles, make the recorder
/// with [`Analyzer::recorder`](crate::Analyzer::recorder).
///
/// ```
/// use selftime::{Recorder, Unit};
///
/// let mut recorder = Recorder::new(Unit::Nanoseconds);
/// recorder.start(0, "main", 0)?;
/// recorder.start(0, "parse", 100)?;
/// recorder.end(0, "parse", 400)?;
/// recorder.end(0, "main", 1000)?;
///
/// let profile = recorder.finish()?;
/// assert_eq!(profile.function("main").map(|main| main.self_time()), Some(700));
/// # Ok::<(), selftime::Error>(())
/// ```
pub struct Recorder {
    trace: Trace,
    tracks: HashMap<u64, TrackId, foldhash::fast::RandomState>,
    events: u64,
    options: Options,
}

impl Recorder {
    /// A recorder whose times count `unit`.
    pub fn new(unit: Unit) -> Self {
        Self::with_options(unit, &Options::default())
    }

    pub(super) fn with_options(unit: Unit, options: &Options) -> Self {
        let mut options = options.clone();
        options.extras.tree_is_optional = !options.extras.tree;
        options.extras.tree = true;
        let trace = Trace::new(unit, Position::Entry, &options);
        Self { trace, tracks: HashMap::default(), events: 0, options }
    }

    /// Records that `name` starts on `track`.
    ///
    /// # Errors
    ///
    /// Past a stated limit, or where the temporary file cannot be written.
    pub fn start(&mut self, track: u64, name: &str, time: i64) -> Result<()> {
        self.record(Kind::Begin, track, name, time)
    }

    /// Records that the innermost call of `name` on `track` ends.
    ///
    /// # Errors
    ///
    /// As for [`start`](Self::start).
    pub fn end(&mut self, track: u64, name: &str, time: i64) -> Result<()> {
        self.record(Kind::End, track, name, time)
    }

    fn record(&mut self, kind: Kind, track: u64, name: &str, time: i64) -> Result<()> {
        let track = match self.tracks.get(&track) {
            Some(&known) => known,
            None => {
                let new = self.trace.tracks.lock().thread("", &track.to_string())?;
                *self.tracks.entry(track).or_insert(new)
            }
        };
        let symbol = self.trace.symbols.named(name.as_bytes())?;
        self.events += 1;
        self.trace.push(Event::edge(kind, track, symbol, time, self.events - 1))
    }

    /// Works out the profile. Without events it is empty.
    ///
    /// # Errors
    ///
    /// Past a stated limit, where a sum overflows, or where there are ends and not one start.
    pub fn finish(self) -> Result<Profile> {
        let (options, unit) = (&self.options, self.trace.unit);
        let mut profile = match super::trace::finish(self.trace, options, FileLabel::default()) {
            Err(error) if error.kind() == ErrorKind::NoCalls && self.events == 0 => {
                Dispatcher::new(options, unit, Symbols::default()).finish([])
            }
            result => result,
        }?;
        profile.details.shed_tree();
        profile.provenance.read_with(reading::parsing(options));
        super::one::conclude(profile, options)
    }
}

impl fmt::Debug for Recorder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Recorder");
        fields.field("unit", &self.trace.unit).field("events", &self.events).finish_non_exhaustive()
    }
}
