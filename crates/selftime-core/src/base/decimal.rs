//! Decimal text to integers, exactly.

/// A decimal number times a power of ten, rounded half up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Scaled {
    pub value: i64,
    pub was_rounded: bool,
}

/// Reads `-12.5e3` and the like without floating point. `None`: no number, or beyond 64 bits.
pub fn scale_decimal(text: &[u8], exponent: u32) -> Option<Scaled> {
    let (negative, text) = split_sign(text);
    let (mantissa, power) = match text.iter().position(|byte| matches!(byte, b'e' | b'E')) {
        Some(at) => (&text[..at], parse_power(&text[at + 1..])?),
        None => (text, 0),
    };
    let (whole, fraction) = match mantissa.iter().position(|&byte| byte == b'.') {
        Some(at) => (&mantissa[..at], &mantissa[at + 1..]),
        None => (mantissa, &[][..]),
    };
    let count = (whole.len() + fraction.len()) as i64;
    let kept = whole.len() as i64 + power + i64::from(exponent);
    let (mut value, mut first_dropped, mut more_dropped) = (0i64, 0, false);
    for (index, byte) in (0..).zip(whole.iter().chain(fraction)) {
        let digit = i64::from(char::from(*byte).to_digit(10)?);
        match index.cmp(&kept) {
            std::cmp::Ordering::Less => value = value.checked_mul(10)?.checked_add(digit)?,
            std::cmp::Ordering::Equal => first_dropped = digit,
            std::cmp::Ordering::Greater => more_dropped |= digit != 0,
        }
    }
    if value != 0 && kept > count {
        value = value.checked_mul(10i64.checked_pow(u32::try_from(kept - count).ok()?)?)?;
    }
    // Half goes up, which for a negative number is towards zero.
    let away = first_dropped > 5 || (first_dropped == 5 && (more_dropped || !negative));
    value = value.checked_add(i64::from(away))?;
    let was_rounded = first_dropped != 0 || more_dropped;
    (count > 0).then_some(Scaled { value: if negative { -value } else { value }, was_rounded })
}

/// [`scale_decimal`] for callers to whom rounding below a nanosecond is no news.
pub fn decimal(text: &[u8], exponent: u32) -> Option<i64> {
    scale_decimal(text, exponent).map(|scaled| scaled.value)
}

fn split_sign(text: &[u8]) -> (bool, &[u8]) {
    match text {
        [b'-', rest @ ..] => (true, rest),
        [b'+', rest @ ..] => (false, rest),
        _ => (false, text),
    }
}

fn parse_power(text: &[u8]) -> Option<i64> {
    let (negative, digits) = split_sign(text);
    let mut power = 0i64;
    for byte in digits {
        power = (power * 10 + i64::from(char::from(*byte).to_digit(10)?)).min(1 << 40);
    }
    (!digits.is_empty()).then_some(if negative { -power } else { power })
}

/// Splits `1.5 ms` into its number and its unit.
pub fn split_quantity(text: &str) -> (&str, &str) {
    let text = text.trim();
    let number = text.trim_end_matches(|c: char| c.is_alphabetic() || c == '%');
    (number.trim_end(), &text[number.len()..])
}
