//! The part of Python's `marshal` format that `pstats` uses.

use std::rc::Rc;

use crate::samples::hold;
use selftime_core::base::error::{Error, Position, Result};
use selftime_core::base::limits::{self, EVENT_BYTES, NAME_BYTES, PSTATS_VALUES};
use selftime_core::input::Source;

/// Set in a type where the object may be referred to again.
pub(super) const IS_SHARED: u8 = 0x80;
const END_OF_DICTIONARY: u8 = b'0';

/// A file's dictionary holds tuples, which hold dictionaries of tuples.
const DEEPEST: usize = 6;

#[derive(Clone)]
pub(super) enum Object {
    Integer(i64),
    Float(f64),
    Text(Rc<[u8]>),
    Tuple(Rc<[Object]>),
    Dictionary(Rc<[(Object, Object)]>),
    /// `None`, a truth value, or an object that is still being read.
    Other,
}

pub(super) struct Unmarshaller<'s, 'a> {
    pub source: &'s mut Source<'a>,
    shared: Vec<Object>,
    /// How many objects it has read, and how many bytes of text. They may all be held at once.
    objects: usize,
    text_bytes: usize,
}

impl<'s, 'a> Unmarshaller<'s, 'a> {
    pub fn new(source: &'s mut Source<'a>) -> Self {
        Self { source, shared: Vec::new(), objects: 0, text_bytes: 0 }
    }

    fn take<T>(&mut self, length: usize, convert: impl FnOnce(&[u8]) -> T) -> Result<T> {
        EVENT_BYTES.check(length).map_err(|error| error.at(self.source.position()))?;
        let Some(taken) = self.source.peek(length)?.get(..length).map(convert) else {
            return Err(damaged("is cut off", self.source.position()).cut_off(true));
        };
        self.source.consume(length);
        Ok(taken)
    }

    /// A little-endian number of `length` bytes.
    fn number(&mut self, length: usize) -> Result<u64> {
        self.take(length, |bytes| bytes.iter().rev().fold(0, |sum, &it| sum << 8 | u64::from(it)))
    }

    /// Enters the outermost dictionary, whose entries are then read one by one.
    pub fn open_dictionary(&mut self) -> Result<()> {
        let kind = self.number(1)? as u8;
        self.shared.extend((kind & IS_SHARED != 0).then_some(Object::Other));
        if kind & !IS_SHARED == b'{' {
            Ok(())
        } else {
            Err(damaged("is no dictionary", Position::Byte(0)))
        }
    }

    /// Checks that nothing but blanks follows the outermost dictionary.
    pub fn expect_end(&mut self) -> Result<()> {
        match self.source.skip_while(|byte| byte.is_ascii_whitespace())? {
            None => Ok(()),
            Some(_) => Err(damaged("goes on after its end", self.source.position())
                .with_fix("if it joins several profiles, give each as a file of its own")),
        }
    }

    /// The next key and value of a dictionary at this depth.
    pub fn entry(&mut self, depth: usize) -> Result<Option<(Object, Object)>> {
        if self.source.peek(1)?.first() == Some(&END_OF_DICTIONARY) {
            self.source.consume(1);
            return Ok(None);
        }
        Ok(Some((self.object(depth + 1)?, self.object(depth + 1)?)))
    }

    fn object(&mut self, depth: usize) -> Result<Object> {
        let (position, kind) = (self.source.position(), self.number(1)? as u8);
        self.objects += 1;
        PSTATS_VALUES.check(self.objects)?;
        // Objects are numbered as they begin.
        let slot = (kind & IS_SHARED != 0).then_some(self.shared.len());
        if slot.is_some() {
            hold(&mut self.shared, Object::Other)?;
        }
        let object = match kind & !IS_SHARED {
            _ if depth > DEEPEST => return Err(damaged("nests too deeply", position)),
            b'N' | b'T' | b'F' => Object::Other,
            b'i' => Object::Integer((self.number(4)? as i32).into()),
            b'l' => self.long_integer()?,
            b'g' => Object::Float(f64::from_bits(self.number(8)?)),
            b'z' | b'Z' => self.text(1)?,
            b'a' | b'A' | b'u' | b't' | b's' => self.text(4)?,
            b')' => self.tuple(1, depth)?,
            b'(' => self.tuple(4, depth)?,
            b'{' => {
                let mut entries = Vec::new();
                while let Some(entry) = self.entry(depth)? {
                    hold(&mut entries, entry)?;
                }
                Object::Dictionary(entries.into())
            }
            b'r' => {
                let index = self.number(4)? as usize;
                // Sharing only what holds no container keeps a small file from growing huge.
                let is_flat = |it: &&Object| match it {
                    Object::Tuple(items) => items.len() <= 5 && items.iter().all(Object::is_scalar),
                    Object::Dictionary(entries) => entries.is_empty(),
                    _ => true,
                };
                let shared = self.shared.get(index).filter(is_flat);
                shared.cloned().ok_or_else(|| damaged("has a bad reference", position))?
            }
            _ => return Err(damaged("holds an unknown type", position)),
        };
        slot.into_iter().for_each(|slot| self.shared[slot] = object.clone());
        Ok(object)
    }

    /// Digits of 15 bits, the lowest first, after their number, which has the sign.
    fn long_integer(&mut self) -> Result<Object> {
        let (digits, mut value) = (self.number(4)? as i32, 0i64);
        for place in 0..digits.unsigned_abs() {
            let digit = self.number(2)? as i64;
            let weight = 1i64 << 15;
            let sum =
                weight.checked_pow(place).and_then(|it| value.checked_add(it.checked_mul(digit)?));
            value = sum.ok_or_else(limits::overflow)?;
        }
        Ok(Object::Integer(value * i64::from(digits.signum())))
    }

    fn text(&mut self, size_length: usize) -> Result<Object> {
        let length = self.number(size_length)? as usize;
        self.text_bytes += length.min(EVENT_BYTES.most);
        NAME_BYTES.check(self.text_bytes)?;
        self.take(length, |bytes| Object::Text(bytes.into()))
    }

    fn tuple(&mut self, size_length: usize, depth: usize) -> Result<Object> {
        let mut items = Vec::new();
        for _ in 0..self.number(size_length)? {
            hold(&mut items, self.object(depth + 1)?)?;
        }
        Ok(Object::Tuple(items.into()))
    }
}

impl Object {
    fn is_scalar(&self) -> bool {
        !matches!(self, Self::Tuple(_) | Self::Dictionary(_))
    }
}

fn damaged(cause: &str, position: Position) -> Error {
    Error::malformed(format!("cProfile's file {cause}"))
        .at(position)
        .with_fix("record or copy it again")
}
