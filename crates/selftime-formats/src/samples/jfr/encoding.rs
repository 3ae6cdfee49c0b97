//! Flight Recorder's numbers and strings. Each function takes one from the front of `bytes`, and
//! gives `None` where they are garbled or end too soon.

/// Seven bits a byte, lowest first. The ninth byte has eight.
#[inline]
pub(super) fn number(bytes: &mut &[u8]) -> Option<u64> {
    let mut value = 0;
    for shift in (0..56).step_by(7) {
        let byte = *bytes.split_off_first()?;
        value |= u64::from(byte & 0x7F) << shift;
        if byte < 0x80 {
            return Some(value);
        }
    }
    Some(value | u64::from(*bytes.split_off_first()?) << 56)
}

/// How many items follow. Each takes a byte at least, which bounds what a damaged count can cost.
#[inline]
pub(super) fn count(bytes: &mut &[u8]) -> Option<usize> {
    usize::try_from(number(bytes)?).ok().filter(|&count| count <= bytes.len())
}

pub(super) enum Text<'a> {
    /// A key in the constant pool of strings.
    Pooled(u64),
    Utf8(&'a [u8]),
    /// UTF-16, with each unit as a [`number`].
    Units(&'a [u8]),
    Latin1(&'a [u8]),
}

pub(super) fn text<'a>(bytes: &mut &'a [u8]) -> Option<Text<'a>> {
    fn counted<'a>(bytes: &mut &'a [u8]) -> Option<&'a [u8]> {
        let length = count(bytes)?;
        bytes.split_off(..length)
    }
    Some(match *bytes.split_off_first()? {
        // Null, and the empty string.
        0 | 1 => Text::Utf8(b""),
        2 => Text::Pooled(number(bytes)?),
        3 => Text::Utf8(counted(bytes)?),
        4 => {
            let (units, first) = (count(bytes)?, *bytes);
            (0..units).try_for_each(|_| number(bytes).map(drop))?;
            Text::Units(&first[..first.len() - bytes.len()])
        }
        5 => Text::Latin1(counted(bytes)?),
        _ => return None,
    })
}

impl Text<'_> {
    /// `None` for a key.
    pub fn decode(&self) -> Option<String> {
        match *self {
            Self::Pooled(_) => None,
            Self::Utf8(bytes) => Some(from_java_utf8(bytes)),
            Self::Units(mut bytes) => {
                let units = std::iter::from_fn(|| number(&mut bytes).map(|unit| unit as u16));
                Some(String::from_utf16_lossy(&units.collect::<Vec<_>>()))
            }
            Self::Latin1(bytes) => Some(bytes.iter().copied().map(char::from).collect()),
        }
    }
}

/// Java writes a character beyond U+FFFF as a surrogate pair, with three bytes for each half.
fn from_java_utf8(mut rest: &[u8]) -> String {
    let half =
        |second: u8, third: u8| 0xD000 | u16::from(second & 0x3F) << 6 | u16::from(third & 0x3F);
    let mut utf8 = Vec::with_capacity(rest.len());
    loop {
        rest = match *rest {
            [0xED, a @ 0xA0..=0xAF, b, 0xED, c @ 0xB0..=0xBF, d, ref after @ ..] => {
                utf8.extend(String::from_utf16_lossy(&[half(a, b), half(c, d)]).bytes());
                after
            }
            [byte, ref after @ ..] => {
                utf8.push(byte);
                after
            }
            [] => return String::from_utf8_lossy(&utf8).into_owned(),
        };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_ninth_byte_of_a_number_has_eight_bits() {
        assert_eq!(number(&mut &[0xFF; 9][..]), Some(u64::MAX));
        assert_eq!(number(&mut &[0xFF; 8][..]), None);
        // Sizes are padded to four bytes.
        assert_eq!(number(&mut &[0x85, 0x80, 0x80, 0][..]), Some(5));
    }

    #[test]
    fn each_encoding_of_a_string_is_read() {
        let cases: [(&[u8], &str); 4] = [
            (b"\x03\x08\xC3\xB6\xED\xA0\xBD\xED\xB3\x9A", "ö📚"),
            (b"\x04\x03\xF6\x01\xBD\xB0\x03\xDA\xB9\x03", "ö📚"),
            (b"\x05\x02\xF6a", "öa"),
            (b"\x00", ""),
        ];
        for (mut bytes, meant) in cases {
            assert_eq!(text(&mut bytes).unwrap().decode().unwrap(), meant);
            assert!(bytes.is_empty());
        }
    }
}
