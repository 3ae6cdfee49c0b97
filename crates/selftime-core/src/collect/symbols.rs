//! From a call's name and attributes to its symbol.

use std::borrow::Cow;
use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::frame::{Frame, folded_keys, line_key};
use crate::base::error::Result;
use crate::base::filters::{Filters, Key};
use crate::base::identity::{AT, Identity, Place, usual_label};
use crate::base::ids::{Id, SymbolId};
use crate::base::matches::Matches;
use crate::base::message::Setting;
use crate::base::names::{PART_SEPARATOR, Shared, Symbols, UNNAMED, first_part};
use crate::base::row_names::BETWEEN;
use crate::base::symbols::{is_numbered_step, tidy};
use crate::order::ANY_NAME;

/// What an event may have beside its name, and grouping may ask for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Attribute {
    Category,
    Argument(String),
}

/// The symbols of one file. Its clones share them, so each thread can have one.
#[derive(Clone)]
pub struct SymbolTable {
    pub names: Symbols,
    attributes: Arc<[Attribute]>,
    wants_lines: bool,
    keeps_step_numbers: bool,
    ends_have_attributes: Arc<AtomicBool>,
    /// By attribute: it is an argument that no call has had so far.
    is_sought: Arc<[AtomicBool]>,
    /// What the filters have met while the file was read.
    pub matches: Shared<Matches>,
}

impl SymbolTable {
    pub fn new(filters: &Filters) -> Self {
        let attributes = filters.by.iter().filter_map(|key| match key {
            Key::Category => Some(Attribute::Category),
            Key::Argument(name) => Some(Attribute::Argument(name.clone())),
            _ => None,
        });
        let attributes = attributes.chain(filters.needs_category().then_some(Attribute::Category));
        let attributes: Arc<[_]> = attributes.collect();
        Self {
            names: Symbols::default(),
            is_sought: attributes.iter().map(|it| (*it != Attribute::Category).into()).collect(),
            matches: Shared::default(),
            attributes,
            wants_lines: filters.by.contains(&Key::Line),
            keeps_step_numbers: asks_for_step_numbers(filters),
            ends_have_attributes: Arc::default(),
        }
    }

    /// What a reader must find in each event. Mostly nothing.
    pub fn attributes(&self) -> &[Attribute] {
        &self.attributes
    }

    /// Whether rows go by the line that was running.
    pub fn wants_lines(&self) -> bool {
        self.wants_lines
    }

    /// Whether an argument may yet match nothing, so that the keys that calls have are of interest.
    pub fn seeks_arguments(&self) -> bool {
        self.is_sought.iter().any(|it| it.load(Ordering::Relaxed))
    }

    /// Says that some call has an argument with this key.
    pub fn offer_argument(&self, key: &str) {
        if self.seeks_arguments() {
            self.matches.lock().offer(Setting::GroupBy, &format!("arg:{key}"));
        }
    }

    /// Says that some call has this value for the attribute of this index.
    pub fn note_value(&self, index: usize, value: &str) {
        if let Attribute::Argument(key) = &self.attributes[index]
            && !value.is_empty()
            && self.is_sought[index].load(Ordering::Relaxed)
        {
            self.offer_argument(key);
            self.is_sought[index].store(false, Ordering::Relaxed);
        }
    }

    /// The symbol of a name alone. Bytes that are not UTF-8 are replaced.
    pub fn named(&self, name: &[u8]) -> Result<SymbolId> {
        self.names.lock().intern(self.text_of(name).as_bytes())
    }

    /// The symbol of a call. `value_of` gets each attribute with its index in
    /// [`attributes`](Self::attributes), and gives the event's value: empty if it has none.
    pub fn with_attributes(
        &self,
        name: &[u8],
        value_of: impl FnMut(usize, &Attribute) -> String,
    ) -> Result<SymbolId> {
        self.of_key(self.text_of(name).into_owned(), value_of)
    }

    /// The symbol of a frame. Those of one function differ only in what the grouping asks for.
    pub fn of_frame(&self, frame: &Frame<'_>) -> Result<SymbolId> {
        frame.arguments.iter().for_each(|(key, _)| self.offer_argument(key));
        self.of_frame_with(frame, |_, attribute| {
            let is_it =
                |key: &str| matches!(attribute, Attribute::Argument(wanted) if wanted == key);
            let value = frame.arguments.iter().find(|(key, _)| is_it(key));
            value.map(|(_, value)| String::from_utf8_lossy(value).into_owned()).unwrap_or_default()
        })
    }

    /// As [`with_attributes`](Self::with_attributes), for an event that tells more than a name.
    pub fn of_frame_with(
        &self,
        frame: &Frame<'_>,
        value_of: impl FnMut(usize, &Attribute) -> String,
    ) -> Result<SymbolId> {
        self.of_key(self.with_line(frame.function_key(), || frame.line_key()), value_of)
    }

    /// The symbol of a frame of folded stacks, whose text is all that is known of it.
    pub fn of_folded(&self, text: &[u8], has_running_lines: bool) -> Result<SymbolId> {
        let text = if text.is_empty() { UNNAMED.into() } else { String::from_utf8_lossy(text) };
        let (function, line) = folded_keys(&text, has_running_lines);
        self.of_key(self.with_line(function, || line), |_, _| String::new())
    }

    /// The symbol that a frame would have got, had its first line been given as the running line.
    pub fn with_running_line(&self, symbol: SymbolId) -> Result<SymbolId> {
        self.changed(symbol, &|Identity { name, place }| {
            let function = Identity { name, place: Place { line: 0, column: 0, ..place } };
            (function.key(), line_key(place.file, place.line))
        })
    }

    /// The symbol of the same function while it runs this line of its file.
    pub fn at_line(&self, symbol: SymbolId, line: u32) -> Result<SymbolId> {
        self.changed(symbol, &|function| (function.key(), line_key(function.place.file, line)))
    }

    /// Takes the place from each of these functions whose name another has, or gets by a rename,
    /// without a place. They would merge in the end anyway, but only a walk that takes them for one
    /// function gets their total right without a call tree.
    pub fn merge_placeless(&self, symbols: &mut [SymbolId], filters: &Filters) -> Result<()> {
        if !self.names.lock().any_holds(AT) {
            return Ok(());
        }
        let key_of = |&symbol: &SymbolId| {
            let names = self.names.lock();
            let key = String::from_utf8_lossy(first_part(names.bytes(symbol)).0);
            key.split(BETWEEN).next().unwrap_or_default().to_owned()
        };
        // The walk meets these names too, and records what matches.
        let mut matches = Matches::default();
        let renamed =
            symbols.iter().map(|it| filters.rename(&key_of(it), &mut matches).into_owned());
        let placeless: HashSet<_> = renamed.filter(|key| !key.contains(AT)).collect();
        for symbol in symbols {
            let key = key_of(symbol);
            if filters.rename(&key, &mut matches) == key && placeless.contains(&*usual_label(&key))
            {
                *symbol = self.changed(*symbol, &|it| (it.usual_label().into(), String::new()))?;
            }
        }
        Ok(())
    }

    /// `symbol` with other keys for its function and its line. One without a place stays as it is.
    fn changed(
        &self,
        symbol: SymbolId,
        change: &dyn Fn(Identity<'_>) -> (String, String),
    ) -> Result<SymbolId> {
        let old = self.names.lock().bytes(symbol).to_vec();
        let (key, attributes) = old.split_at(first_part(&old).0.len());
        let key = String::from_utf8_lossy(key);
        let function = key.split(BETWEEN).next().and_then(Identity::placed);
        let Some((function, line)) = function.map(change) else { return Ok(symbol) };
        self.names
            .lock()
            .intern(&[self.with_line(function, || line).as_bytes(), attributes].concat())
    }

    fn with_line(&self, function: String, line: impl FnOnce() -> String) -> String {
        if self.wants_lines { function + BETWEEN + &line() } else { function }
    }

    fn of_key(
        &self,
        key: String,
        mut value_of: impl FnMut(usize, &Attribute) -> String,
    ) -> Result<SymbolId> {
        let mut symbol = key.into_bytes();
        for (index, attribute) in self.attributes.iter().enumerate() {
            symbol.push(PART_SEPARATOR);
            let value = value_of(index, attribute);
            self.note_value(index, &value);
            symbol.extend(value.bytes());
        }
        self.names.lock().intern(&symbol)
    }

    /// The symbol of an end, whose attributes add to those of its begin and win over them. Without
    /// a `name` it closes whatever is innermost.
    pub fn end_with_attributes(
        &self,
        name: Option<&[u8]>,
        mut value_of: impl FnMut(usize, &Attribute) -> String,
    ) -> Result<SymbolId> {
        let mut value_of = |index, attribute: &Attribute| match attribute {
            Attribute::Category => String::new(),
            Attribute::Argument(_) => value_of(index, attribute),
        };
        let values: Vec<_> =
            self.attributes.iter().enumerate().map(|(index, it)| value_of(index, it)).collect();
        if values.iter().all(String::is_empty) {
            return name.map_or(Ok(ANY_NAME), |name| self.named(name));
        }
        self.ends_have_attributes.store(true, Ordering::Relaxed);
        let name = name.map(|name| self.text_of(name)).unwrap_or_default();
        self.joined(
            std::iter::once(&*name).chain(values.iter().map(String::as_str)).map(str::as_bytes),
        )
    }

    pub fn ends_have_attributes(&self) -> bool {
        self.ends_have_attributes.load(Ordering::Relaxed)
    }

    /// The symbol of a whole call, from those of its begin and its end.
    pub fn of_pair(&self, begin: SymbolId, end: SymbolId) -> Result<SymbolId> {
        if end == ANY_NAME || !self.ends_have_attributes() {
            return Ok(begin);
        }
        let [begin, end] = [begin, end].map(|symbol| self.names.lock().bytes(symbol).to_vec());
        let [mut begin, mut end] =
            [&begin, &end].map(|it| it.split(|&byte| byte == PART_SEPARATOR));
        let name = begin.next().zip(end.next()).map(|(name, _)| name);
        let values = self.attributes.iter().map(|_| {
            let (own, added) = (begin.next(), end.next().filter(|value| !value.is_empty()));
            added.or(own).unwrap_or_default()
        });
        self.joined(name.into_iter().chain(values))
    }

    fn text_of<'a>(&self, name: &'a [u8]) -> Cow<'a, str> {
        match str::from_utf8(name) {
            Ok("") => UNNAMED.into(),
            Ok(name) if self.keeps_step_numbers && is_numbered_step(name) => name.into(),
            Ok(name) => tidy(name),
            Err(_) => String::from_utf8_lossy(name),
        }
    }

    fn joined<'a>(&self, parts: impl Iterator<Item = &'a [u8]>) -> Result<SymbolId> {
        self.names.lock().intern(&parts.collect::<Vec<_>>().join(&PART_SEPARATOR))
    }

    /// By symbol, the symbol of its name alone, which is what an end must match. Empty where
    /// there are no attributes, so that each symbol is its own.
    pub fn bare_names(&self) -> Result<Vec<SymbolId>> {
        let mut names = self.names.lock();
        let count = if self.attributes.is_empty() { 0 } else { names.len() };
        let mut name = Vec::new();
        let bare = |symbol| {
            name.clear();
            name.extend(first_part(names.bytes(symbol)).0);
            if name.is_empty() { Ok(ANY_NAME) } else { names.intern(&name) }
        };
        SymbolId::all(count).map(bare).collect()
    }
}

/// Whether a pattern means single steps, as `Step#2$` does.
fn asks_for_step_numbers(filters: &Filters) -> bool {
    let renames = filters.renames.iter().map(|(pattern, _)| pattern);
    filters.focus.iter().chain(&filters.hide).chain(&filters.only).chain(renames).any(|pattern| {
        let text = pattern.as_str();
        text.contains("Step#") || (text.contains('#') && pattern.is_match("ProfilerStep#1"))
    })
}
