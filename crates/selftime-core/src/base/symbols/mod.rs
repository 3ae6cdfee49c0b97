//! `--symbols`: from the addresses and XRay ids in the names of any input to functions.

mod demangle;
mod table;
mod tidy;

use std::borrow::Cow;
use std::ops::Range;
use std::sync::{Arc, LazyLock};

use regex::{Captures, Regex};

pub use demangle::{demangle, demangle_briefly};
pub use table::{AddressTable, TableBuilder};
pub use tidy::tidy_frame;
pub(crate) use tidy::{is_address, is_numbered_step, tidy, without_offset};

use crate::base::identity::AT;
use crate::base::message::{Setting, message};
use crate::base::note::{NoteKind, Notes};

const NOTHING_RESOLVED: NoteKind = NoteKind {
    name: "nothing-resolved",
    words: |note| message![Setting::Symbols, " names nothing: ", note.subject.clone()],
};

/// Comes before an object among what was not resolved, and sorts after any address.
const IN_OBJECT: &str = "in ";

/// An executable, or what `nm` has printed of one.
#[derive(Debug, Default)]
pub struct SymbolFile {
    /// The name of the file, up to any `.nm`, `.sym`, `.txt` or `.debug`.
    pub name: String,
    pub functions: AddressTable,
    /// The address that the file gives its own first byte: 0 if it is position-independent.
    pub first_address: u64,
    /// The address of each function that XRay numbers, from id 1 on.
    pub xray_functions: Vec<u64>,
    /// In small hexadecimal digits; empty if it has none.
    pub build_id: String,
    /// The bytes of the file that each segment holds, and its address. `nm` does not tell them.
    pub segments: Vec<(Range<u64>, u64)>,
}

/// Where in an executable or a library some code lies.
#[derive(Clone, Copy, Debug)]
pub enum Address {
    /// So many bytes from the start of the file.
    InFile(u64),
    /// So far from where the object begins in memory.
    Relative(u64),
    InMemory(u64),
}

impl SymbolFile {
    /// The mangled name of the function at `address`.
    pub fn name_at(&self, address: Address, load_address: Option<u64>) -> Option<&[u8]> {
        let is_movable = self.first_address == 0 && !self.segments.is_empty();
        let own_address = match (address, load_address) {
            (Address::InFile(offset), _) if !self.segments.is_empty() => {
                let (bytes, start) = self.segments.iter().find(|it| it.0.contains(&offset))?;
                start.checked_add(offset - bytes.start)?
            }
            (Address::InFile(offset) | Address::Relative(offset), _) => {
                self.first_address.checked_add(offset)?
            }
            (Address::InMemory(address), Some(start)) => {
                self.first_address.checked_add(address.checked_sub(start)?)?
            }
            (Address::InMemory(address), None) => Some(address).filter(|_| !is_movable)?,
        };
        self.functions.name_at(own_address)
    }
}

/// Without a file it leaves every name as it is.
#[derive(Clone, Debug, Default)]
pub struct Symbolizer {
    pub file: Option<Arc<SymbolFile>>,
    /// Where the file's first byte lay in memory.
    pub load_address: Option<u64>,
}

/// What a [`Symbolizer`] has met.
#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
pub struct Resolved {
    pub is_any: bool,
    /// The least address or id that lies in no function.
    least_unresolved: Option<String>,
}

impl Resolved {
    pub fn merge(&mut self, other: &Self) {
        self.is_any |= other.is_any;
        other.least_unresolved.iter().for_each(|what| self.miss(what));
    }

    /// Says that some code without a name lies in an object that the file is not for.
    pub fn pass_over(&mut self, object: &str) {
        self.miss(&format!("{IN_OBJECT}{object}"));
    }

    fn miss(&mut self, what: &str) {
        if self.least_unresolved.as_deref().is_none_or(|least| what < least) {
            self.least_unresolved = Some(what.to_owned());
        }
    }
}

/// What the XRay function `id` is called until it has a name.
pub fn xray_name(id: u32) -> String {
    format!("#{id}")
}

/// A word such as `0x401130`, but not the offset in `f+0x10`. As a whole name also `<401130>`,
/// `00401130` and `#7`.
static ADDRESS: LazyLock<Regex> = LazyLock::new(|| {
    let forms = [
        r"(?<offset>\+)?(?-u:\b)0[xX](?<word>[[:xdigit:]]+)(?-u:\b)",
        r"^<(?<bracketed>[[:xdigit:]]+)>$",
        r"^(?<bare>[[:xdigit:]]{6,16})$",
        r"^#(?<id>[0-9]+)$",
    ];
    Regex::new(&forms.join("|")).expect("the pattern is valid")
});

impl Symbolizer {
    /// `name`, with a function in the place of each address that lies in one.
    pub fn resolve<'a>(&self, name: &'a str, resolved: &mut Resolved) -> Cow<'a, str> {
        let Some(file) = self.file.as_ref().filter(|_| !name.contains(AT)) else {
            return name.into();
        };
        ADDRESS.replace_all(name, |found: &Captures<'_>| {
            let whole = &found[0];
            if found.name("offset").is_some() {
                return whole.to_owned();
            }
            let function = self.function(file, found);
            resolved.is_any |= function.is_some();
            function.map(demangle).unwrap_or_else(|| {
                resolved.miss(whole);
                whole.to_owned()
            })
        })
    }

    /// The mangled name of the function at `address` in the object that the file is for.
    pub fn name_at(&self, address: Address, resolved: &mut Resolved) -> Option<&[u8]> {
        let name = self.file.as_ref()?.name_at(address, self.load_address);
        let (Address::InFile(number) | Address::Relative(number) | Address::InMemory(number)) =
            address;
        match name {
            Some(_) => resolved.is_any = true,
            None => resolved.miss(&format!("{number:#x}")),
        }
        name
    }

    fn function(&self, file: &SymbolFile, found: &Captures<'_>) -> Option<&[u8]> {
        if let Some(id) = found.name("id") {
            let index = id.as_str().parse::<usize>().ok()?.checked_sub(1)?;
            return self.mangled_name(*file.xray_functions.get(index)?, file.first_address);
        }
        let digits = ["word", "bracketed", "bare"].iter().find_map(|form| found.name(form))?;
        let address = u64::from_str_radix(digits.as_str(), 16).ok()?;
        self.mangled_name(address, self.load_address.unwrap_or(file.first_address))
    }

    /// The function at `address`, with the file loaded at `load_address`.
    pub fn mangled_name(&self, address: u64, load_address: u64) -> Option<&[u8]> {
        self.file.as_ref()?.name_at(Address::InMemory(address), Some(load_address))
    }

    /// Says why, if the file has named nothing.
    pub fn notes(&self, resolved: &Resolved) -> Notes {
        let mut notes = Notes::default();
        if self.file.is_none() || resolved.is_any {
            return notes;
        }
        let cause = match &resolved.least_unresolved {
            None => message!["no name in the input holds an address"],
            Some(id) if id.starts_with('#') => message![format!(
                "XRay's ids, such as {id}, need the instrumented executable itself"
            )],
            Some(object) if object.starts_with(IN_OBJECT) => message![format!(
                "the code without names is {object} or another object; give that file, of the same build and under its own name"
            )],
            Some(address) => message![
                format!(
                    "no function lies at {address} or the other addresses; check that it is the same build, and for a position-independent program give "
                ),
                Setting::LoadAddress
            ],
        };
        notes.add_about(NOTHING_RESOLVED, cause, 1);
        notes
    }
}
