//! What a reader fills.

mod nesting;
mod symbols;
mod trace;
mod tracks;

pub(crate) use nesting::Nesting;
pub(crate) use symbols::{Attribute, SymbolTable};
pub(crate) use trace::{FileLabel, Trace};
pub(crate) use tracks::{Track, Tracks};
