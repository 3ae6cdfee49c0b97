//! The saved profile: a version, a body and a checksum. The crate's `saved-format.md`
//! describes it.

mod call_sums;
mod figures;
mod packed;
mod places;
mod remarks;
mod requests;
mod row_keys;
mod sections;
mod version_1;
mod version_2;

use flate2::Crc;

use super::Profile;
use crate::base::error::{Error, Result};
use crate::base::limits::SAVED_BYTES;
use crate::base::text::quoted;

pub const MAGIC: &[u8; 8] = b"SELFTIME";
const VERSION: u32 = 3;

fn checksum(bytes: &[u8]) -> [u8; 4] {
    let mut crc = Crc::new();
    crc.update(bytes);
    crc.sum().to_le_bytes()
}

/// The same profile always gives the same bytes.
pub fn encode(profile: &Profile) -> Result<Vec<u8>> {
    let head = [&MAGIC[..], &VERSION.to_le_bytes()].concat();
    let mut bytes = version_2::encode(profile, head)?;
    bytes.extend(checksum(&bytes));
    SAVED_BYTES.check(bytes.len())?;
    Ok(bytes)
}

pub fn corrupted() -> Error {
    Error::malformed("the saved profile is cut off or corrupted").with_fix("copy or save it again")
}

pub fn decode(bytes: &[u8]) -> Result<Profile> {
    let (version, rest) =
        bytes.strip_prefix(MAGIC).and_then(<[u8]>::split_first_chunk).ok_or_else(corrupted)?;
    let version = u32::from_le_bytes(*version);
    if version > VERSION {
        return Err(Error::malformed(format!(
            "the saved profile has format version {version}, newer than version {VERSION} that \
             this selftime reads"
        ))
        .with_fix("upgrade selftime"));
    }
    let (body, stated) = rest.split_last_chunk::<4>().ok_or_else(corrupted)?;
    if *stated != checksum(&bytes[..bytes.len() - stated.len()]) {
        return Err(corrupted());
    }
    let mut profile = match version {
        1 => version_1::decode(body),
        2 | 3 => version_2::decode(body),
        _ => Err(corrupted()),
    }?;
    profile.provenance.mark_old_names_if(version < 3);
    Ok(profile)
}

/// For something that a later release has written, and without which the figures would mislead.
fn unknown(what: &str, name: &str) -> Error {
    let name = quoted(name);
    Error::malformed(format!(
        "the saved profile has the {what} {name}, which is newer than this selftime"
    ))
    .with_fix("upgrade selftime")
}
