//! Finds the wanted values of a usual line where they stand. Whatever is unusual or invalid, such as
//! an escape in a wanted value, is left to the plain path.

use std::ops::Range;

use super::keys::DEEPEST;
use crate::scan::lines::search;
use crate::scan::simd::Lanes;

struct Scanner<'a> {
    block: &'a [u8],
    at: usize,
    end: usize,
    wanted: &'a [(&'a str, usize)],
    cells: &'a mut [Range<usize>],
}

/// Fills the `cells` of the `wanted` paths from the object that is `block[range]`.
pub(super) fn pick(
    block: &[u8],
    range: Range<usize>,
    wanted: &[(&str, usize)],
    cells: &mut [Range<usize>],
) -> Option<()> {
    let all = 1u32.checked_shl(wanted.len() as u32)? - 1;
    str::from_utf8(&block[range.clone()]).ok()?;
    let mut scanner = Scanner { block, at: range.start, end: range.end, wanted, cells };
    scanner.object(all, 0, 0)?;
    (scanner.at == range.end).then_some(())
}

impl Scanner<'_> {
    #[inline(always)]
    fn peek(&self) -> u8 {
        if self.at < self.end { self.block[self.at] } else { 0 }
    }

    #[inline(always)]
    fn take(&mut self, byte: u8) -> bool {
        let is_there = self.peek() == byte;
        if is_there {
            self.at += 1;
        }
        is_there
    }

    /// With the one space that some writers put after it.
    #[inline(always)]
    fn separator(&mut self, byte: u8) -> bool {
        let is_there = self.take(byte);
        if is_there {
            self.take(b' ');
        }
        is_there
    }

    /// What stands between the quotes.
    #[inline(always)]
    fn string(&mut self, may_escape: bool) -> Option<Range<usize>> {
        let start = self.take(b'"').then_some(self.at)?;
        loop {
            self.at = search::find_soon(self.block, self.at..self.end, Lanes::string_stops);
            if self.take(b'"') {
                return Some(start..self.at - 1);
            }
            (may_escape && self.take(b'\\') && b"\"\\/bfnrt".contains(&self.peek()))
                .then_some(())?;
            self.at += 1;
        }
    }

    #[inline(always)]
    fn digits(&mut self) -> Option<()> {
        let start = self.at;
        self.at = search::find_soon(self.block, start..self.end, |lanes| !lanes.digits());
        (self.at > start).then_some(())
    }

    /// The text of a value that is no object or array.
    #[inline(always)]
    fn scalar(&mut self, may_escape: bool) -> Option<Range<usize>> {
        let start = self.at;
        match self.block[start..self.end] {
            [b'"', ..] => return self.string(may_escape),
            [b'n', b'u', b'l', b'l', ..] => {
                self.at += "null".len();
                return Some(0..0);
            }
            [b't', b'r', b'u', b'e', ..] => self.at += "true".len(),
            [b'f', b'a', b'l', b's', b'e', ..] => self.at += "false".len(),
            _ => {
                self.take(b'-');
                if !self.take(b'0') {
                    self.digits()?;
                }
                if self.take(b'.') {
                    self.digits()?;
                }
            }
        }
        Some(start..self.at)
    }

    #[inline(always)]
    fn skip_value(&mut self, depth: usize) -> Option<()> {
        match self.peek() {
            b'{' => self.object(0, 0, depth + 1),
            b'[' => self.array(depth + 1),
            _ => self.scalar(true).map(drop),
        }
    }

    fn array(&mut self, depth: usize) -> Option<()> {
        (depth <= DEEPEST && self.take(b'[')).then_some(())?;
        let mut has_more = self.peek() != b']';
        while has_more {
            self.skip_value(depth)?;
            has_more = self.separator(b',');
        }
        self.take(b']').then_some(())
    }

    /// `paths` has a bit for each wanted path whose first `known` bytes lead to this object.
    fn object(&mut self, paths: u32, known: usize, depth: usize) -> Option<()> {
        (depth <= DEEPEST && self.take(b'{')).then_some(())?;
        let mut has_more = self.peek() != b'}';
        while has_more {
            let key = &self.block[self.string(false)?];
            self.separator(b':').then_some(())?;
            let (mut column, mut inner, mut rest, length) = (None, 0, paths, known + key.len());
            while rest != 0 {
                let index = rest.trailing_zeros();
                let (path, own) = self.wanted[index as usize];
                let path = path.as_bytes();
                let goes_on = path.get(length) == Some(&b'.');
                if (goes_on || path.len() == length)
                    && path[known..].iter().zip(key).all(|(a, b)| a == b)
                {
                    if goes_on { inner |= 1 << index } else { column = Some(own) }
                }
                rest &= rest - 1;
            }
            match column {
                _ if self.peek() == b'{' => self.object(inner, length + 1, depth + 1)?,
                Some(column) => self.cells[column] = self.scalar(false)?,
                None => self.skip_value(depth)?,
            }
            has_more = self.separator(b',');
        }
        self.take(b'}').then_some(())
    }
}
