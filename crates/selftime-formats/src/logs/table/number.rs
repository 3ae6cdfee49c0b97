//! Numbers as spreadsheets write them: `1.5`, `1,5`, `1,234.5`, `1.234,5`, `1 234,5`.

use std::borrow::Cow;

use selftime_core::base::error::{Error, Result, quoted};

/// Which of `.` and `,` is the decimal mark in one file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Notation {
    mark: Option<u8>,
    /// Spreadsheets write semicolons where the comma is the decimal mark.
    has_semicolons: bool,
    /// Points have been taken as decimal in a file where they might group thousands.
    is_doubtful: bool,
}

fn other(mark: u8) -> u8 {
    if mark == b'.' { b',' } else { b'.' }
}

/// Whether `separator` groups digits, if it occurs: `1,234,567`, or `12,34,567` as in India.
fn is_well_grouped(number: &[u8], separator: u8) -> bool {
    let digits = |group: &[u8]| group.iter().take_while(|byte| byte.is_ascii_digit()).count();
    let mut groups = number.split(|&byte| byte == separator);
    groups.next();
    groups.next_back().is_none_or(|last| digits(last) == 3)
        && groups.all(|group| matches!((digits(group), group.len()), (2, 2) | (3, 3)))
}

/// Whether it is a number with either mark. A garbled one, such as `4.0.00`, must teach nothing.
fn is_numeric(cell: &[u8]) -> bool {
    let fits =
        |mark| memchr::memchr_iter(mark, cell).count() <= 1 && is_well_grouped(cell, other(mark));
    cell.iter().all(|byte| b"0123456789.,+-eE".contains(byte)) && (fits(b'.') || fits(b','))
}

/// The decimal mark that this one number proves. `1,234` and `1.234` prove none.
fn proven_mark(number: &[u8]) -> Option<u8> {
    let last = number.iter().rposition(|byte| matches!(byte, b'.' | b','))?;
    let (before, mark, after) = (&number[..last], number[last], &number[last + 1..]);
    if !is_numeric(number) {
        return None;
    }
    if before.contains(&mark) {
        return Some(other(mark));
    }
    let whole = before.strip_prefix(b"-").unwrap_or(before);
    let could_group = after.len() == 3 && (1..=3).contains(&whole.len()) && whole[0] != b'0';
    (!could_group).then_some(mark)
}

/// Without the spaces and apostrophes that group digits.
fn ungrouped(cell: &[u8]) -> Cow<'_, [u8]> {
    const GROUPERS: [char; 5] = [' ', '\'', '’', '\u{A0}', '\u{202F}'];
    match str::from_utf8(cell) {
        Ok(text)
            if text.contains(GROUPERS)
                && text
                    .split(GROUPERS)
                    .skip(1)
                    .all(|group| group.bytes().take_while(u8::is_ascii_digit).count() == 3) =>
        {
            Cow::Owned(text.replace(GROUPERS, "").into_bytes())
        }
        _ => Cow::Borrowed(cell),
    }
}

impl Notation {
    pub fn new(delimiter: u8) -> Self {
        Self { mark: None, has_semicolons: delimiter == b';', is_doubtful: false }
    }

    pub fn of_json() -> Self {
        Self { mark: Some(b'.'), ..Self::new(b',') }
    }

    pub fn is_doubtful(&self) -> bool {
        self.is_doubtful
    }

    /// The mark, once no further number can change what is known of it.
    #[inline(always)]
    pub fn sure_mark(&self) -> Option<u8> {
        self.mark.filter(|_| !self.is_doubtful)
    }

    /// Looks ahead at a number, in case an earlier one is ambiguous.
    pub fn learn(&mut self, cell: &[u8]) {
        self.mark = self.mark.or_else(|| proven_mark(&ungrouped(cell)));
    }

    /// The number with a decimal point and nothing else between its digits.
    pub fn plain<'a>(&mut self, cell: &'a [u8]) -> Result<Cow<'a, [u8]>> {
        if cell.iter().all(u8::is_ascii_digit) {
            return Ok(Cow::Borrowed(cell));
        }
        let number = ungrouped(cell);
        if memchr::memchr2(b'.', b',', &number).is_none() || !is_numeric(&number) {
            return Ok(number);
        }
        let proven = proven_mark(&number);
        let usual =
            if number.contains(&b',') { self.has_semicolons.then_some(b',') } else { Some(b'.') };
        let mark = self
            .mark
            .or(proven)
            .or(usual)
            .filter(|&mark| proven.is_none_or(|proven| proven == mark));
        let mark = mark.ok_or_else(|| ambiguous(cell))?;
        let is_guess = proven.is_none() && self.sure_mark().is_none();
        self.is_doubtful = is_guess && self.has_semicolons && mark == b'.';
        self.mark = Some(mark);
        let kept = number.iter().filter(|&&byte| byte == mark || !matches!(byte, b'.' | b','));
        Ok(kept.map(|&byte| if byte == mark { b'.' } else { byte }).collect())
    }
}

pub(super) fn ambiguous(cell: &[u8]) -> Error {
    Error::malformed(format!(
        "the time {} is ambiguous: its separator may mark decimals or thousands",
        quoted(cell)
    ))
    .with_fix("write all times without thousands separators, and with a point before any decimals")
}

/// For the end of a table, if no number in it has shown what its points mean.
pub(super) fn refuse_guess(is_doubtful: bool) -> Result<()> {
    if !is_doubtful {
        return Ok(());
    }
    let cause = "between semicolons, a point may mark decimals or thousands";
    Err(Error::malformed(format!("times such as 1.250 are ambiguous: {cause}"))
        .with_fix("remove points that mark thousands, or else part the cells with commas or tabs"))
}
