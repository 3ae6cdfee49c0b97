//! Which function an address lies in.

use std::ops::Range;

use crate::base::error::Result;
use crate::base::limits::{self, NAME_BYTES, NAMES};

/// How far the last symbol reaches if its size is unknown.
const LAST_SIZE: u64 = 64 << 10;

#[derive(Debug)]
struct Function {
    addresses: Range<u64>,
    name: Range<u32>,
}

/// Functions by address, with their names still mangled.
#[derive(Debug, Default)]
pub struct AddressTable {
    functions: Vec<Function>,
    names: Vec<u8>,
}

impl AddressTable {
    pub fn is_empty(&self) -> bool {
        self.functions.is_empty()
    }

    /// The address after the last function.
    pub fn end(&self) -> u64 {
        self.functions.last().map_or(0, |last| last.addresses.end)
    }

    pub fn name_at(&self, address: u64) -> Option<&[u8]> {
        let after = self.functions.partition_point(|it| it.addresses.start <= address);
        let Function { addresses, name } = self.functions[..after].last()?;
        addresses.contains(&address).then(|| &self.names[name.start as usize..name.end as usize])
    }
}

/// Takes symbols in any order.
#[derive(Default)]
pub struct TableBuilder {
    table: AddressTable,
    /// Where each symbol starts, data too.
    starts: Vec<u64>,
}

impl TableBuilder {
    /// A `size` of 0 is unknown: the function then reaches to the next symbol. Of several
    /// functions at one address, the first names it.
    pub fn add_function(&mut self, start: u64, size: u64, name: &[u8]) -> Result<()> {
        self.add_data(start)?;
        let AddressTable { functions, names } = &mut self.table;
        let first = names.len();
        NAME_BYTES.check(first + name.len())?;
        limits::reserve(names, name.len())?;
        limits::reserve(functions, 1)?;
        names.extend_from_slice(name);
        let addresses = start..start.saturating_add(size);
        functions.push(Function { addresses, name: first as u32..names.len() as u32 });
        Ok(())
    }

    /// A symbol that is no function still ends the function before it.
    pub fn add_data(&mut self, start: u64) -> Result<()> {
        NAMES.check(self.starts.len() + 1)?;
        limits::reserve(&mut self.starts, 1)?;
        self.starts.push(start);
        Ok(())
    }

    pub fn finish(self) -> AddressTable {
        self.finish_with(LAST_SIZE)
    }

    /// Where later symbols are lost, the last one must not reach over them.
    pub fn finish_cut(self) -> AddressTable {
        self.finish_with(0)
    }

    fn finish_with(self, last_size: u64) -> AddressTable {
        let Self { mut table, mut starts } = self;
        starts.sort_unstable();
        table.functions.sort_by_key(|it| (it.addresses.start, it.addresses.is_empty()));
        table.functions.dedup_by_key(|it| it.addresses.start);
        for Function { addresses, .. } in &mut table.functions {
            if addresses.is_empty() {
                let next = starts.get(starts.partition_point(|&start| start <= addresses.start));
                addresses.end = next.copied().unwrap_or(addresses.start.saturating_add(last_size));
            }
        }
        table
    }
}
