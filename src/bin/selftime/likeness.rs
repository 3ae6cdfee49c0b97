//! Which names are most like one that the user has misspelt.

use std::cmp::Reverse;

use selftime_core::base::sorting::IndirectSort;
use selftime_core::base::text;

pub(crate) fn sort_by_likeness(names: &mut [&str], wanted: &str) {
    let wanted = wanted.to_lowercase();
    let likeness = |name| strsim::jaro_winkler(&wanted, &text::fit(name, 100).to_lowercase());
    names.indirect_sort_by_key(|&name| Reverse((likeness(name) * 1e6) as u32));
}
