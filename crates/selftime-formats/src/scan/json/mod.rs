//! The one walker for JSON, so that every format reads the same text alike.
//!
//! It allows for what tracers print without a JSON library, and what those libraries refuse: bare
//! backslashes, bytes that are not UTF-8, and `NaN` or `Infinity`.
//!
//! A *token* is a whole value as it is written: a string has its quotes, an object its members.
//! [`Scanner`] finds tokens in bytes that are in memory, `stream` steps through a document of any
//! size and lends them, and `token` takes them apart.

mod scanner;
mod skip;
mod stream;
#[cfg(test)]
mod tests;
mod token;

pub(crate) use scanner::{Flaw, Scanner, starts_number, value_length};
pub(crate) use skip::{skip, skip_into, skip_on_all_cores};
pub(crate) use stream::{
    Step, Stop, array, end, expect, leading_keys, next_byte, object, string, string_lines,
    with_token, with_value,
};
pub(crate) use token::{items, members, pick, text};
