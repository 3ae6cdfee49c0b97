//! Steps through protobuf messages that may be too large to hold.

use crate::scan::protobuf::{self, LONGEST_VARINT, bytes_tag};
use selftime_core::base::error::Error;
use selftime_core::input::Source;

/// Why a message cannot be read on.
pub(super) enum Stop {
    /// The input ends too early.
    Cut,
    /// What comes next is not what should.
    Invalid,
    Failed(Error),
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

pub(super) type Step<T = ()> = Result<T, Stop>;

/// Steps through a message of any size, up to `end` or else to the end of the input. `visit` gets
/// the tag and the end of each field that has bytes, and must consume those.
pub(super) fn fields(
    source: &mut Source<'_>,
    end: Option<u64>,
    mut visit: impl FnMut(&mut Source<'_>, u64, u64) -> Step,
) -> Step {
    while Some(source.offset()) != end {
        let (offset, bytes) = (source.offset(), source.peek(2 * LONGEST_VARINT)?);
        if bytes.is_empty() && end.is_none() {
            break;
        }
        let is_near_end = bytes.len() < 2 * LONGEST_VARINT;
        let stop = || if is_near_end { Stop::Cut } else { Stop::Invalid };
        let mut rest = bytes;
        let tag = protobuf::varint(&mut rest).ok_or_else(stop)?;
        let length = if tag == bytes_tag(tag >> 3) {
            Some(protobuf::varint(&mut rest).ok_or_else(stop)?)
        } else {
            rest = bytes;
            protobuf::field(&mut rest).map(|_| None).ok_or_else(stop)?
        };
        let header = bytes.len() - rest.len();
        let field_end = (offset + header as u64).checked_add(length.unwrap_or(0));
        let field_end = field_end.filter(|&it| it <= end.unwrap_or(it)).ok_or(Stop::Invalid)?;
        source.consume(header);
        if length.is_some() {
            visit(source, tag, field_end)?;
        }
    }
    Ok(())
}

pub(super) fn skip_to(source: &mut Source<'_>, end: u64) -> Step {
    while source.offset() < end {
        match (end - source.offset()).min(source.peek(1)?.len() as u64) {
            0 => return Err(Stop::Cut),
            count => source.consume(count as usize),
        }
    }
    Ok(())
}
