//! Distributed spans. Those of all the inputs form one pool, since a trace may lie in many files.

use std::sync::Mutex;

use super::{FileLabel, SymbolTable};
use crate::base::error::Result;
use crate::base::filters::Key;
use crate::base::ids::SymbolId;
use crate::base::names::{PART_SEPARATOR, first_part};
use crate::base::note::Notes;
use crate::base::options::Options;
use crate::base::problem::Problems;
use crate::base::threads::{lock, lock_soon};
use crate::order::{Span, SpanStore};

/// So many spans enter the store at once.
const BATCH: usize = 512;

pub const UNKNOWN_SERVICE: &str = "unknown_service";

pub struct Pool {
    pub store: Mutex<SpanStore>,
    /// See [`SpanSymbol`].
    pub symbols: SymbolTable,
    pub files: Mutex<Vec<PooledFile>>,
    is_grouped_by_file: bool,
}

pub struct PooledFile {
    /// For messages.
    pub name: String,
    /// `None` unless it has been read to its end: the spans of a file that fails do not count.
    pub first_start: Option<u64>,
    /// Some of its spans are Zipkin's and lack a field, which another piece may have.
    pub has_pieces: bool,
}

/// The parts of a span's symbol. Separators stand between them.
pub struct SpanSymbol<'a> {
    pub service: &'a [u8],
    /// Empty unless rows are grouped by it.
    pub file: &'a [u8],
    /// The name and the attributes, as in the symbol of a call.
    pub call: &'a [u8],
}

impl<'a> SpanSymbol<'a> {
    pub fn of(symbol: &'a [u8]) -> Self {
        let mut parts = symbol.splitn(3, |&byte| byte == PART_SEPARATOR);
        let [service, file, call] = [(); 3].map(|()| parts.next().unwrap_or_default());
        Self { service, file, call }
    }

    pub fn name(&self) -> &'a [u8] {
        first_part(self.call).0
    }
}

impl Pool {
    pub fn new(options: &Options) -> Self {
        Self {
            // The rest is for reading, and then for the traces that are being worked on.
            store: Mutex::new(SpanStore::new(options.resources.memory / 2)),
            symbols: SymbolTable::new(&options.filters),
            files: Mutex::default(),
            is_grouped_by_file: options.filters.by.contains(&Key::File),
        }
    }

    pub fn open<'a>(&'a self, name: String, label: FileLabel<'a>) -> SpanFile<'a> {
        let mut files = lock(&self.files);
        files.push(PooledFile { name, first_start: None, has_pieces: false });
        let label = if self.is_grouped_by_file { label.name } else { "" };
        SpanFile::new(self, files.len() as u32 - 1, label)
    }
}

/// What one input adds to the pool.
pub struct SpanFile<'a> {
    pool: &'a Pool,
    number: u32,
    label: &'a str,
    batch: Vec<Span>,
    first_start: Option<u64>,
    pub problems: Problems,
    pub notes: Notes,
    pub is_partly_read: bool,
    pub has_pieces: bool,
}

impl<'a> SpanFile<'a> {
    fn new(pool: &'a Pool, number: u32, label: &'a str) -> Self {
        let (batch, first_start, problems, notes, is_partly_read, has_pieces) = Default::default();
        Self {
            pool,
            number,
            label,
            batch,
            first_start,
            problems,
            notes,
            is_partly_read,
            has_pieces,
        }
    }

    /// For another thread that adds spans of the same input.
    pub fn helper(&self) -> Self {
        Self::new(self.pool, self.number, self.label)
    }

    pub fn absorb(&mut self, mut helper: Self) -> Result<()> {
        self.first_start = self.first_start.into_iter().chain(helper.first_start).min();
        helper.flush()
    }

    pub fn name(&self) -> String {
        lock(&self.pool.files)[self.number as usize].name.clone()
    }

    /// What a reader must find in each span. Mostly nothing.
    pub fn symbols(&self) -> &'a SymbolTable {
        &self.pool.symbols
    }

    pub fn symbol(&self, service: &[u8], call: &[u8]) -> Result<SymbolId> {
        let symbol = [service, self.label.as_bytes(), call].join(&PART_SEPARATOR);
        self.pool.symbols.names.lock().intern(&symbol)
    }

    #[inline]
    pub fn add(&mut self, mut span: Span) -> Result<()> {
        span.file = self.number;
        let start = if span.start == 0 { u64::MAX } else { span.start };
        self.first_start = Some(self.first_start.unwrap_or(u64::MAX).min(start));
        self.batch.push(span);
        if self.batch.len() < BATCH { Ok(()) } else { self.flush() }
    }

    fn flush(&mut self) -> Result<()> {
        lock_soon(&self.pool.store).add(&self.batch)?;
        self.batch.clear();
        Ok(())
    }

    /// Makes its spans count, and says whether it has any.
    pub fn close(&mut self) -> Result<bool> {
        self.flush()?;
        let file = &mut lock(&self.pool.files)[self.number as usize];
        (file.first_start, file.has_pieces) = (self.first_start, self.has_pieces);
        Ok(self.first_start.is_some())
    }
}
