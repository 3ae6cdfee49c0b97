//! Saving a profile, and loading it again.

use std::io::{Read, Write};

use super::{Measure, Profile, saved};
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::limits::SAVED_BYTES;

/// What writes a profile in another program's format. `Export` is the one that there is.
pub trait Exporter {
    /// Writes all of `profile` to `out`.
    fn write_profile(&self, profile: &Profile, out: &mut dyn Write) -> Result<()>;
}

impl Profile {
    /// Writes a file for another program, as an `Export` describes it. `out` needs no buffer of
    /// its own.
    ///
    /// # Errors
    ///
    /// Without `Analyzer::call_tree`, past a stated limit, or where `out` fails.
    pub fn export(&self, export: &impl Exporter, mut out: impl Write) -> Result<()> {
        export.write_profile(self, &mut out)
    }

    /// Writes the call tree, the problems, the notes and any percentiles, in a small form that every later
    /// version opens. The same profile always gives the same bytes.
    ///
    /// # Errors
    ///
    /// Without `Analyzer::call_tree`, past the limit on its size, or
    /// where `out` fails.
    pub fn save(&self, mut out: impl Write) -> Result<()> {
        let bytes = saved::encode(self)?;
        let written = out.write_all(&bytes).and_then(|()| out.flush());
        written.map_err(|error| Error::io("write the profile", error))
    }

    /// Reads all that [`save`](Self::save) wrote. To filter a saved profile, or to open one that has
    /// been compressed, give it to an `Analyzer`.
    ///
    /// # Errors
    ///
    /// Where `reader` fails, or holds anything but one whole saved profile.
    pub fn load(reader: impl Read) -> Result<Self> {
        let mut bytes = Vec::new();
        let read = reader.take(SAVED_BYTES.most as u64 + 1).read_to_end(&mut bytes);
        read.map_err(|error| Error::io("read the profile", error))?;
        if bytes.iter().zip(saved::MAGIC).any(|(found, expected)| found != expected) {
            return Err(Error::new(ErrorKind::NotATrace, "this is not a saved profile")
                .with_fix("give a trace to an `Analyzer`"));
        }
        SAVED_BYTES.check(bytes.len())?;
        let profile = saved::decode(&bytes)?;
        let has_pauses = profile.has_calls() && profile.measure() != Measure::CallSums;
        Ok(Self { details: profile.details.with_pauses(has_pauses), ..profile })
    }
}
