//! Finds the wanted values of a usual line where they stand. Whatever is unusual or invalid, such as
//! an escape in a wanted value, is left to the plain path.

use std::ops::Range;

use super::keys::{DEEPEST, Wanted};
use crate::scan::cache::Cache;
use crate::scan::json::{Flaw, Scanner};

/// The scanner sees so many bytes past the line, which lets it take the line's end 16 at a time.
const OVERHANG: usize = 16;

const MOST_OBJECTS: usize = 256;

const UNUSUAL: Flaw = Flaw::Invalid(0);

/// What the keys at one path have turned out to be.
#[derive(Default)]
struct Object {
    /// With its last point.
    path: String,
    columns: Cache<Option<usize>>,
    inner: Cache<usize>,
}

/// The objects that the lines have had, the outermost first.
pub(super) struct FastPath(Vec<Object>);

struct Picker<'a, 'w> {
    block: &'a [u8],
    objects: &'a mut Vec<Object>,
    wanted: &'a mut Wanted<'w>,
    cells: &'a mut [Range<usize>],
}

impl FastPath {
    pub fn new() -> Self {
        Self(vec![Object::default()])
    }

    /// Fills the `cells` from the object that is `block[range]`.
    pub fn pick(
        &mut self,
        (block, range): (&[u8], Range<usize>),
        wanted: &mut Wanted<'_>,
        cells: &mut [Range<usize>],
    ) -> Option<()> {
        let mut scanner = Scanner::new(&block[..block.len().min(range.end + OVERHANG)]);
        scanner.at = range.start;
        Picker { block, objects: &mut self.0, wanted, cells }.object(&mut scanner, 0, 0).ok()?;
        (scanner.at == range.end).then_some(())
    }
}

/// Where `key` lies in `block`, if it does. The cache is faster where it may read past a key.
#[inline(always)]
fn within<'a>(block: &'a [u8], key: &'a [u8]) -> (&'a [u8], Range<usize>) {
    match key.as_ptr().addr().wrapping_sub(block.as_ptr().addr()) {
        start if start < block.len() => (block, start..start + key.len()),
        _ => (key, 0..key.len()),
    }
}

impl Picker<'_, '_> {
    fn object(&mut self, scanner: &mut Scanner<'_>, own: usize, depth: usize) -> Result<(), Flaw> {
        scanner.object(
            #[inline(always)]
            |scanner, key| {
                let ((text, range), first) = (within(self.block, key), scanner.peek()?);
                if first == b'{' && depth < DEEPEST {
                    let inner = self.objects[own].inner.get_within(text, range);
                    let inner = inner.map_or_else(|| self.add_object(own, key), Ok)?;
                    return self.object(scanner, inner, depth + 1);
                }
                let column = self.objects[own].columns.get_within(text, range);
                match (first, column.unwrap_or_else(|| self.add_key(own, key))) {
                    (b'{', _) | (_, None) => _ = scanner.value()?,
                    (b'"', Some(column)) => {
                        let value = scanner.plain_string().ok_or(UNUSUAL)?;
                        let text = &self.block[value.clone()];
                        if !text.is_ascii() && str::from_utf8(text).is_err() {
                            return Err(UNUSUAL);
                        }
                        self.cells[column] = value;
                    }
                    (b'[', Some(_)) => return Err(UNUSUAL),
                    (_, Some(column)) => {
                        let value = scanner.value()?;
                        let is_null = first == b'n' && self.block[value.clone()] == *b"null";
                        self.cells[column] = if is_null { 0..0 } else { value };
                    }
                }
                Ok(())
            },
        )
    }

    fn path(&self, own: usize, key: &[u8]) -> String {
        self.objects[own].path.clone() + &String::from_utf8_lossy(key)
    }

    #[cold]
    fn add_key(&mut self, own: usize, key: &[u8]) -> Option<usize> {
        let column = self.wanted.column(&self.path(own, key));
        self.objects[own].columns.insert(key, column)
    }

    #[cold]
    fn add_object(&mut self, own: usize, key: &[u8]) -> Result<usize, Flaw> {
        let index = Some(self.objects.len()).filter(|&it| it < MOST_OBJECTS).ok_or(UNUSUAL)?;
        self.objects.push(Object { path: self.path(own, key) + ".", ..Object::default() });
        Ok(self.objects[own].inner.insert(key, index))
    }
}
