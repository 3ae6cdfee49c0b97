//! The classic answer: `[3, 4]`.

use selftime_classic::Fault;
use selftime_classic::internal::numeric_id;

use super::Profile;
use crate::base::error::{Error, Result, quoted};
use crate::base::limits::LIST_LENGTH;

pub fn id_out_of_range(id: &[u8], n: u64) -> Error {
    Fault::IdOutOfRange { id: String::from_utf8_lossy(id).into_owned(), n }.into()
}

impl Profile {
    /// Where the one input was a paste with several examples of the classic problem: the profile of
    /// each. Of any other profile, only itself.
    pub fn examples(&self) -> impl ExactSizeIterator<Item = &Self> {
        let examples = self.details.examples();
        if examples.is_empty() { std::slice::from_ref(self) } else { examples }.iter()
    }

    /// The classic answer: self times by id. Without a `length`, the list is as long as the log
    /// says, or else as its highest id needs.
    ///
    /// # Errors
    ///
    /// Where a name is not a number below the length, or the length is over the limit.
    pub fn list(&self, length: Option<u64>) -> Result<Vec<u64>> {
        let id_of = |row| numeric_id(self.figures.names().bytes(row));
        let needed =
            self.figures.rows().filter_map(id_of).max().map_or(0, |id| id.saturating_add(1));
        let length = length.unwrap_or(self.details.list_length().max(needed));
        LIST_LENGTH.check(length.try_into().unwrap_or(usize::MAX))?;
        let mut times = vec![0; length as usize];
        for row in self.figures.ranking() {
            let name = self.figures.names().bytes(row);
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
