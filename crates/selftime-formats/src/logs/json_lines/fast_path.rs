//! Finds the wanted values of a usual line where they stand. Whatever is unusual or invalid, such as
//! an escape in a wanted value, is left to the plain path.

use std::ops::Range;

use super::keys::DEEPEST;
use crate::scan::json::{Flaw, Scanner};

/// The scanner sees so many bytes past the line, which lets it take the line's end 16 at a time.
const OVERHANG: usize = 16;

const UNUSUAL: Flaw = Flaw::Invalid(0);

struct Picker<'a> {
    block: &'a [u8],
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
    let mut scanner = Scanner::new(&block[..block.len().min(range.end + OVERHANG)]);
    scanner.at = range.start;
    Picker { block, wanted, cells }.object(&mut scanner, all, 0, 0).ok()?;
    (scanner.at == range.end).then_some(())
}

impl Picker<'_> {
    /// `paths` has a bit for each wanted path whose first `known` bytes lead to this object.
    fn object(
        &mut self,
        scanner: &mut Scanner<'_>,
        paths: u32,
        known: usize,
        depth: usize,
    ) -> Result<(), Flaw> {
        scanner.object(
            #[inline(always)]
            |scanner, key| {
                let (column, inner) = self.look_up(key, paths, known);
                match (scanner.peek()?, column) {
                    (b'{', _) if inner != 0 && depth < DEEPEST => {
                        self.object(scanner, inner, known + key.len() + 1, depth + 1)?;
                    }
                    (b'{', _) | (_, None) => drop(scanner.value()?),
                    (b'"', Some(column)) => {
                        self.cells[column] = scanner.plain_string().ok_or(UNUSUAL)?;
                    }
                    (first, Some(column)) => {
                        let value = scanner.value()?;
                        let is_null = first == b'n' && self.block[value.clone()] == *b"null";
                        self.cells[column] = if is_null { 0..0 } else { value };
                    }
                }
                Ok(())
            },
        )
    }

    /// Among `paths`: the column of the one that ends with `key`, and those that go on after it.
    #[inline(always)]
    fn look_up(&self, key: &[u8], mut paths: u32, known: usize) -> (Option<usize>, u32) {
        let (mut column, mut inner, length) = (None, 0, known + key.len());
        while paths != 0 {
            let index = paths.trailing_zeros();
            let (path, own) = self.wanted[index as usize];
            let path = path.as_bytes();
            let goes_on = path.get(length) == Some(&b'.');
            if (goes_on || path.len() == length)
                && path[known..].iter().zip(key).all(|(a, b)| a == b)
            {
                if goes_on { inner |= 1 << index } else { column = Some(own) }
            }
            paths &= paths - 1;
        }
        (column, inner)
    }
}
