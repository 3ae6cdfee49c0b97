//! A sample's labels, which are the arguments of each of its frames.

use super::schema::{label, sample};
use super::tables::Tables;
use crate::Fault;
use crate::samples::Map;
use crate::scan::protobuf::{self, pick, value};
use selftime_core::base::error::Result;
use selftime_core::base::ids::SymbolId;
use selftime_core::base::limits::{NAME_BYTES, NAMES};
use selftime_core::collect::{Attribute, SymbolTable};
use selftime_core::order::ANY_NAME;

/// The value of a label: the index of a string or, if that is 0, a number.
type Value = [u64; 2];

pub(super) struct Labels<'a> {
    tables: &'a Tables,
    symbols: &'a SymbolTable,
    /// By the index of a key: which attribute it is, if one.
    keys: Map<u64, Option<usize>>,
    /// The present sample's value for each attribute.
    values: Vec<Option<Value>>,
    sets: Map<Vec<Option<Value>>, SymbolId>,
    /// By a frame's symbol and a set of labels.
    attached: Map<[SymbolId; 2], SymbolId>,
    stack: Vec<SymbolId>,
    bytes: usize,
}

impl<'a> Labels<'a> {
    pub fn new(tables: &'a Tables, symbols: &'a SymbolTable) -> Self {
        let values = vec![None; symbols.attributes().len()];
        let (keys, sets, attached, stack) = Default::default();
        Self { tables, symbols, keys, values, sets, attached, stack, bytes: 0 }
    }

    /// A symbol without a name that stands for the labels that are asked for.
    #[inline(always)]
    pub fn of_sample(&mut self, message: &[u8]) -> Result<SymbolId, Fault> {
        if self.values.is_empty() { Ok(ANY_NAME) } else { self.read(message) }
    }

    fn read(&mut self, message: &[u8]) -> Result<SymbolId, Fault> {
        self.values.fill(None);
        protobuf::for_each_field(message, |field| {
            if field.number == sample::LABEL {
                let [key, text, number] =
                    pick(field.bytes, [label::KEY, label::TEXT, label::NUMBER])?.map(value);
                if let Some(attribute) = self.attribute_of(key)? {
                    self.values[attribute] = Some([text, number]);
                }
            }
            Ok::<_, Fault>(())
        })?;
        if let Some(&set) = self.sets.get(&self.values) {
            return Ok(set);
        }
        let mut texts = Vec::new();
        for value in &self.values {
            texts.push(match *value {
                None => String::new(),
                Some([0, number]) => number.cast_signed().to_string(),
                Some([text, _]) => String::from_utf8_lossy(self.tables.string(text)?).into(),
            });
        }
        self.spend(texts.iter().map(String::len).sum())?;
        let set = self.symbols.end_with_attributes(None, |at, _| std::mem::take(&mut texts[at]))?;
        self.sets.insert(self.values.clone(), set);
        Ok(set)
    }

    fn attribute_of(&mut self, key: u64) -> Result<Option<usize>> {
        if let Some(&known) = self.keys.get(&key) {
            return Ok(known);
        }
        let name = String::from_utf8_lossy(self.tables.string(key)?);
        self.symbols.offer_argument(&name);
        let is_it = |it: &Attribute| matches!(it, Attribute::Argument(wanted) if *wanted == name);
        Ok(*self.keys.entry(key).or_insert(self.symbols.attributes().iter().position(is_it)))
    }

    /// The frames of `stack` with the labels of `set`.
    #[inline(always)]
    pub fn attach<'s>(
        &'s mut self,
        set: SymbolId,
        stack: &'s [SymbolId],
    ) -> Result<&'s [SymbolId]> {
        if set == ANY_NAME {
            return Ok(stack);
        }
        self.stack.clear();
        for &frame in stack {
            let known = self.attached.get(&[frame, set]).copied();
            let symbol = known.map_or_else(|| self.attach_to(frame, set), Ok)?;
            self.stack.push(symbol);
        }
        Ok(&self.stack)
    }

    #[cold]
    fn attach_to(&mut self, frame: SymbolId, set: SymbolId) -> Result<SymbolId> {
        let lengths = [frame, set].map(|it| self.symbols.names.lock().bytes(it).len());
        self.spend(lengths.iter().sum())?;
        let symbol = self.symbols.of_pair(frame, set)?;
        self.attached.insert([frame, set], symbol);
        Ok(symbol)
    }

    /// A few bytes can refer to a long string, so what is made of those is limited.
    fn spend(&mut self, bytes: usize) -> Result<()> {
        self.bytes += bytes;
        NAME_BYTES.check(self.bytes)?;
        NAMES.check(self.sets.len() + self.attached.len())
    }
}
