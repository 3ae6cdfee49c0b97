//! The classic answer: `[3, 4]`.

use super::Profile;
use crate::base::error::{Error, Result, quoted};
use crate::base::limits::LIST_LENGTH;

/// An id that is a number, so that `007` and `7` are one function. Huge ones stop at the largest.
pub fn numeric_id(id: &[u8]) -> Option<u64> {
    let digit = |byte: &u8| char::from(*byte).to_digit(10).map(u64::from);
    id.iter().try_fold(0u64, |id, byte| Some(id.saturating_mul(10).saturating_add(digit(byte)?)))
}

pub fn id_out_of_range(id: &[u8], n: u64) -> Error {
    Error::malformed(format!("the id {} is not a number below n = {n}", quoted(id)))
        .with_fix("number the functions from 0 to n - 1")
}

impl Profile {
    /// Where the one input was a paste with several examples of the classic problem: the profile of
    /// each. Of any other profile, only itself.
    pub fn examples(&self) -> impl ExactSizeIterator<Item = &Self> {
        if self.examples.is_empty() { std::slice::from_ref(self) } else { &self.examples }.iter()
    }

    /// The classic answer: self times by id. Without a `length`, the list is as long as the log
    /// says, or else as its highest id needs.
    ///
    /// # Errors
    ///
    /// Where a name is not a number below the length, or the length is over the limit.
    pub fn list(&self, length: Option<u64>) -> Result<Vec<u64>> {
        let id_of = |row| numeric_id(self.names.bytes(row));
        let needed = self.rows().filter_map(id_of).max().map_or(0, |id| id.saturating_add(1));
        let length = length.unwrap_or(self.list_length.max(needed));
        LIST_LENGTH.check(length.try_into().unwrap_or(usize::MAX))?;
        let mut times = vec![0; length as usize];
        for row in self.ranking() {
            let name = self.names.bytes(row);
            let id = id_of(row).ok_or_else(|| {
                let name = quoted(name);
                Error::usage(format!(
                    "a list is for functions numbered from 0, and {name} is a name"
                ))
            })?;
            let time = usize::try_from(id).ok().and_then(|id| times.get_mut(id));
            *time.ok_or_else(|| id_out_of_range(name, length))? += self.figures[row].self_time;
        }
        Ok(times)
    }
}
