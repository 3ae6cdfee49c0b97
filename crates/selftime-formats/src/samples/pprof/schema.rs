//! The fields of `profile.proto` that are read, and how a file of it is told from other protobufs.

use crate::scan::protobuf::{self, Field};

pub(super) const SAMPLE_TYPE: u64 = 1;
pub(super) const SAMPLE: u64 = 2;
pub(super) const MAPPING: u64 = 3;
pub(super) const LOCATION: u64 = 4;
pub(super) const FUNCTION: u64 = 5;
pub(super) const STRING: u64 = 6;
pub(super) const DROP_FRAMES: u64 = 7;
pub(super) const KEEP_FRAMES: u64 = 8;
pub(super) const PERIOD_TYPE: u64 = 11;
pub(super) const PERIOD: u64 = 12;
pub(super) const COMMENT: u64 = 13;
pub(super) const DEFAULT_SAMPLE_TYPE: u64 = 14;
const LAST_FIELD: u64 = 15;

pub(super) mod value_type {
    pub const TYPE: u64 = 1;
    pub const UNIT: u64 = 2;
}

pub(super) mod sample {
    pub const LOCATION: u64 = 1;
    pub const VALUE: u64 = 2;
    pub const LABEL: u64 = 3;
}

pub(super) mod label {
    pub const KEY: u64 = 1;
    pub const TEXT: u64 = 2;
    pub const NUMBER: u64 = 3;
}

pub(super) mod mapping {
    pub const ID: u64 = 1;
    pub const START: u64 = 2;
    pub const FILE_OFFSET: u64 = 4;
    pub const FILE: u64 = 5;
    pub const BUILD_ID: u64 = 6;
}

pub(super) mod location {
    pub const ID: u64 = 1;
    pub const MAPPING: u64 = 2;
    pub const ADDRESS: u64 = 3;
    pub const LINE: u64 = 4;
}

pub(super) mod line {
    pub const FUNCTION: u64 = 1;
    pub const NUMBER: u64 = 2;
}

pub(super) mod function {
    pub const ID: u64 = 1;
    pub const NAME: u64 = 2;
    pub const SYSTEM_NAME: u64 = 3;
    pub const FILE: u64 = 4;
    pub const FIRST_LINE: u64 = 5;
}

/// Whether the fields that `bytes` start with are a profile's, and some of them can be no other's.
///
/// Field 1 comes first in Perfetto and OTLP too. Theirs holds messages, and pprof's only numbers.
pub(super) fn is_profile(mut bytes: &[u8]) -> bool {
    const ENOUGH: usize = 16;
    let (mut fields, mut has_type, mut has_strings) = (0, false, false);
    while fields < ENOUGH {
        let Some((Field { number, bytes: content, .. }, has_bytes)) =
            protobuf::field_with_form(&mut bytes)
        else {
            break;
        };
        let is_right = match number {
            SAMPLE_TYPE | PERIOD_TYPE => has_bytes && is_value_type(content),
            SAMPLE | MAPPING | LOCATION | FUNCTION => {
                has_bytes && protobuf::pick(content, []).is_ok()
            }
            STRING => has_bytes && (has_strings || content.is_empty()),
            COMMENT => true,
            _ => number <= LAST_FIELD && !has_bytes,
        };
        if !is_right {
            return has_type;
        }
        has_type |= number == SAMPLE_TYPE && !content.is_empty();
        has_strings |= number == STRING;
        fields += usize::from(has_bytes);
    }
    has_type || fields == ENOUGH
}

fn is_value_type(mut message: &[u8]) -> bool {
    use value_type::{TYPE, UNIT};
    let mut has_unit = message.is_empty();
    while let Some(&tag) = message.first() {
        let is_known = [TYPE, UNIT].map(protobuf::varint_tag).contains(&tag.into());
        has_unit |= u64::from(tag) == protobuf::varint_tag(UNIT);
        if !is_known || protobuf::field(&mut message).is_none() {
            return false;
        }
    }
    has_unit
}
