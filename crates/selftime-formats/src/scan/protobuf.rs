//! Protobuf's wire format, read in place. A generated decoder would allocate for every packet.

// The wire types, which a tag holds below its field's number.
const VARINT: u64 = 0;
const FIXED_64: u64 = 1;
const LENGTH_DELIMITED: u64 = 2;
const FIXED_32: u64 = 5;
const WIRE_TYPE_BITS: u32 = 3;

pub(crate) const LONGEST_VARINT: usize = 10;

/// The tag of a field that is a varint.
pub(crate) const fn varint_tag(field: u64) -> u64 {
    field << WIRE_TYPE_BITS | VARINT
}

/// The tag of a field that has bytes: a string or a message.
pub(crate) const fn bytes_tag(field: u64) -> u64 {
    field << WIRE_TYPE_BITS | LENGTH_DELIMITED
}

/// The bytes are no valid message.
pub(crate) struct Garbled;

#[derive(Clone, Copy)]
pub(crate) struct Field<'a> {
    pub number: u64,
    /// Zero for a field that has bytes.
    pub value: u64,
    /// Empty for a field that is a number.
    pub bytes: &'a [u8],
}

#[inline(always)]
pub(crate) fn varint(bytes: &mut &[u8]) -> Option<u64> {
    if let [byte @ ..0x80, ref rest @ ..] = **bytes {
        *bytes = rest;
        return Some(byte.into());
    }
    if let [low, high @ ..0x80, ref rest @ ..] = **bytes {
        *bytes = rest;
        return Some(u64::from(low & 0x7F) | u64::from(high) << 7);
    }
    // Timestamps are long varints, so up to eight bytes are decoded at once.
    if let Some(word) = bytes.first_chunk().map(|word| u64::from_le_bytes(*word))
        && let last @ ..64 = (!word & 0x8080_8080_8080_8080).trailing_zeros()
    {
        *bytes = &bytes[last as usize / 8 + 1..];
        let groups = word & u64::MAX >> (63 - last);
        let pairs = groups & 0x007F_007F_007F_007F | (groups & 0x7F00_7F00_7F00_7F00) >> 1;
        let fours = pairs & 0x0000_3FFF_0000_3FFF | (pairs & 0x3FFF_0000_3FFF_0000) >> 2;
        return Some(fours & 0x0FFF_FFFF | (fours & 0x0FFF_FFFF_0000_0000) >> 4);
    }
    let mut value = 0;
    for (index, &byte) in bytes.iter().take(LONGEST_VARINT).enumerate() {
        value |= u64::from(byte & 0x7F) << (7 * index);
        if byte < 0x80 {
            *bytes = &bytes[index + 1..];
            return Some(value);
        }
    }
    None
}

#[inline(always)]
pub(crate) fn field<'a>(message: &mut &'a [u8]) -> Option<Field<'a>> {
    let tag = varint(message).filter(|&tag| tag >> WIRE_TYPE_BITS > 0)?;
    let mut field = Field { number: tag >> WIRE_TYPE_BITS, value: 0, bytes: &[] };
    match tag % (1 << WIRE_TYPE_BITS) {
        VARINT => field.value = varint(message)?,
        FIXED_64 => field.value = u64::from_le_bytes(*message.split_off(..8)?.first_chunk()?),
        LENGTH_DELIMITED => {
            let length = varint(message)?.try_into().ok()?;
            field.bytes = message.split_off(..length)?;
        }
        FIXED_32 => {
            field.value = u32::from_le_bytes(*message.split_off(..4)?.first_chunk()?).into()
        }
        _ => return None,
    }
    Some(field)
}

#[inline(always)]
pub(crate) fn for_each_field<'a, E: From<Garbled>>(
    mut message: &'a [u8],
    mut visit: impl FnMut(Field<'a>) -> Result<(), E>,
) -> Result<(), E> {
    while !message.is_empty() {
        visit(field(&mut message).ok_or(Garbled)?)?;
    }
    Ok(())
}

/// The next field, and whether it has bytes, though they may be none.
#[inline(always)]
pub(crate) fn field_with_form<'a>(message: &mut &'a [u8]) -> Option<(Field<'a>, bool)> {
    let has_bytes = u64::from(*message.first()?) % (1 << WIRE_TYPE_BITS) == LENGTH_DELIMITED;
    Some((field(message)?, has_bytes))
}

/// Each integer in one field of a list, which writers pack into bytes or not as they please.
#[inline(always)]
pub(crate) fn unpack(
    Field { value, mut bytes, .. }: Field<'_>,
    is_packed: bool,
    mut visit: impl FnMut(u64),
) -> Result<(), Garbled> {
    if !is_packed {
        visit(value);
    }
    while !bytes.is_empty() {
        visit(varint(&mut bytes).ok_or(Garbled)?);
    }
    Ok(())
}

/// Each value of a repeated field of integers, packed or not.
pub(crate) fn for_each_repeated(
    mut message: &[u8],
    number: u64,
    mut visit: impl FnMut(u64),
) -> Result<(), Garbled> {
    while !message.is_empty() {
        let (field, is_packed) = field_with_form(&mut message).ok_or(Garbled)?;
        if field.number == number {
            unpack(field, is_packed, &mut visit)?;
        }
    }
    Ok(())
}

/// The last field of each of these numbers.
pub(crate) fn pick<const N: usize>(
    message: &[u8],
    numbers: [u64; N],
) -> Result<[Option<Field<'_>>; N], Garbled> {
    let mut picked = [None; N];
    for_each_field(message, |field| {
        if let Some(index) = numbers.iter().position(|&number| number == field.number) {
            picked[index] = Some(field);
        }
        Ok::<_, Garbled>(())
    })?;
    Ok(picked)
}

pub(crate) fn value(field: Option<Field<'_>>) -> u64 {
    field.map_or(0, |field| field.value)
}

pub(crate) fn bytes<'a>(field: Option<Field<'a>>) -> &'a [u8] {
    field.map_or(&[], |field| field.bytes)
}

pub(crate) fn text(field: Option<Field<'_>>) -> String {
    String::from_utf8_lossy(bytes(field)).into_owned()
}
