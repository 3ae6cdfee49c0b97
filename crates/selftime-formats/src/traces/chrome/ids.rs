//! From the tokens of an event to its symbol and its track.

use std::ops::Range;

use super::fields::{Field, Fields};
use super::oddities::{self, FrameEvents};
use crate::scan::cache::{self, Cache, WordCache};
use crate::scan::json;
use crate::scan::simd;
use selftime_core::base::error::Result;
use selftime_core::base::filters::MOST_ARGUMENTS;
use selftime_core::base::ids::{SymbolId, TrackId};
use selftime_core::base::names::Shared;
use selftime_core::collect::{Attribute, Frame, SymbolTable, Track, Tracks};
use selftime_core::order::ANY_NAME;

pub(super) struct Ids<'a> {
    /// The keys of `--by arg:KEY`.
    pub arguments: Vec<&'a str>,
    /// The field of each attribute that grouping asks for, and then any that tell of a frame.
    attribute_fields: Vec<usize>,
    /// The category of the events that are frames, and the fields of their file and running line.
    frames: Option<(&'static str, [usize; 2])>,
    pub symbols: SymbolTable,
    tracks: Shared<Tracks>,
    symbol_cache: Cache<SymbolId>,
    /// By a `pid` and a `tid` of up to eight bytes each. Longer ones have `track_cache`.
    tracks_by_ids: WordCache<TrackId>,
    track_cache: Cache<TrackId>,
    spelling: Vec<u8>,
}

/// Makes a cache key of these fields' tokens, each followed by a byte that no token holds.
fn spell(
    spelling: &mut Vec<u8>,
    text: &[u8],
    fields: &Fields,
    parts: impl IntoIterator<Item = usize>,
) {
    spelling.clear();
    for part in parts {
        spelling.extend_from_slice(fields.token(text, part));
        spelling.push(0);
    }
}

/// The field for the argument `key`, which joins `arguments` if it is new and there is room.
fn argument_field<'a>(arguments: &mut Vec<&'a str>, key: &'a str) -> Option<usize> {
    if !arguments.contains(&key) && arguments.len() < MOST_ARGUMENTS {
        arguments.push(key);
    }
    Some(Field::Argument as usize + arguments.iter().position(|&it| it == key)?)
}

/// A token of up to eight bytes as a number.
fn short_token(text: &[u8], fields: &Fields, field: Field) -> Option<u64> {
    let range = Some(fields.range(field as usize)).filter(|it| it.len() <= 8)?;
    Some(u64::from_le_bytes(*simd::chunk(text, range.start)?) & simd::first_bytes(range.len()))
}

impl<'a> Ids<'a> {
    pub fn new(
        symbols: &'a SymbolTable,
        tracks: Shared<Tracks>,
        frames: Option<FrameEvents>,
    ) -> Self {
        let mut arguments = Vec::new();
        let attribute_fields = symbols.attributes().iter().map(|attribute| match attribute {
            Attribute::Argument(key) => {
                arguments.push(key.as_str());
                Field::Argument as usize + arguments.len() - 1
            }
            Attribute::Category => Field::Category as usize,
        });
        let mut attribute_fields: Vec<_> = attribute_fields.collect();
        let frames = frames.and_then(|(category, keys)| {
            let fields = [
                argument_field(&mut arguments, keys[0])?,
                argument_field(&mut arguments, keys[1])?,
            ];
            attribute_fields.extend([Field::Category as usize, fields[0], fields[1]]);
            Some((category, fields))
        });
        Self {
            attribute_fields,
            frames,
            arguments,
            symbols: symbols.clone(),
            tracks,
            symbol_cache: Cache::default(),
            tracks_by_ids: WordCache::default(),
            track_cache: Cache::default(),
            spelling: Vec::new(),
        }
    }

    /// Whether a name is all that makes a symbol.
    pub fn goes_by_name(&self) -> bool {
        self.attribute_fields.is_empty()
    }

    /// The symbol of a name that has been met.
    #[inline(always)]
    pub fn known_symbol(&self, text: &[u8], name: Range<usize>, is_end: bool) -> Option<SymbolId> {
        let is_unnamed = name.len() <= 2 && matches!(text.get(name.clone())?, b"" | b"\"\"");
        if is_unnamed && is_end { Some(ANY_NAME) } else { self.symbol_cache.get_within(text, name) }
    }

    #[inline(always)]
    pub fn known_thread(&self, ids: [u64; 2]) -> Option<TrackId> {
        self.tracks_by_ids.get(ids)
    }

    pub fn symbol(&mut self, text: &[u8], fields: &Fields, is_end: bool) -> Result<SymbolId> {
        if !self.goes_by_name() {
            return self.symbol_with_attributes(text, fields, is_end);
        }
        match self.known_symbol(text, fields.range(Field::Name as usize), is_end) {
            Some(symbol) => Ok(symbol),
            None => self.new_name(fields.token(text, Field::Name as usize)),
        }
    }

    #[cold]
    fn new_name(&mut self, token: &[u8]) -> Result<SymbolId> {
        let symbol = self.symbols.named(json::text(token).as_bytes())?;
        Ok(self.symbol_cache.insert(token, symbol))
    }

    fn symbol_with_attributes(
        &mut self,
        text: &[u8],
        fields: &Fields,
        is_end: bool,
    ) -> Result<SymbolId> {
        let name = fields.token(text, Field::Name as usize);
        spell(&mut self.spelling, text, fields, self.attribute_fields.iter().copied());
        self.spelling.extend_from_slice(name);
        self.spelling.push(is_end.into());
        let length = self.spelling.len();
        self.spelling.extend(cache::PADDING);
        if let Some(symbol) = self.symbol_cache.get_within(&self.spelling, 0..length) {
            return Ok(symbol);
        }
        let value_of = |index: usize, _: &_| {
            json::text(fields.token(text, self.attribute_fields[index])).into_owned()
        };
        let name = json::text(name);
        let token = |field| json::text(fields.token(text, field));
        let frame = self.frames.filter(|it| it.0 == token(Field::Category as usize));
        let symbol = if let Some((_, place)) = frame {
            let [file, line] = place.map(token);
            let (name, file, line) = (name.as_bytes(), file.as_bytes(), line.parse().unwrap_or(0));
            match is_end {
                true => ANY_NAME,
                false => self
                    .symbols
                    .of_frame_with(&Frame { name, file, line, ..Frame::default() }, value_of)?,
            }
        } else if is_end {
            let name = (!name.is_empty()).then_some(name.as_bytes());
            self.symbols.end_with_attributes(name, value_of)?
        } else {
            self.symbols.with_attributes(name.as_bytes(), value_of)?
        };
        Ok(self.symbol_cache.insert(&self.spelling[..length], symbol))
    }

    pub fn pid_and_tid(text: &[u8], fields: &Fields) -> [String; 2] {
        let tid = if fields.has(Field::Tid) { Field::Tid } else { Field::Pid };
        [Field::Pid, tid].map(|field| json::text(fields.token(text, field as usize)).into_owned())
    }

    pub fn thread(&mut self, text: &[u8], fields: &Fields) -> Result<TrackId> {
        let [pid, tid] = [Field::Pid, Field::Tid].map(|it| short_token(text, fields, it));
        let ids = pid.zip(tid).map(<[u64; 2]>::from);
        if let Some(track) = ids.and_then(|ids| self.known_thread(ids)) {
            return Ok(track);
        }
        let track = self.find_thread(text, fields)?;
        // Where there are streams, the ids do not settle the track.
        let ids = ids.filter(|_| oddities::stream_argument(text, fields).is_none());
        Ok(ids.map_or(track, |ids| self.tracks_by_ids.insert(ids, track)))
    }

    fn find_thread(&mut self, text: &[u8], fields: &Fields) -> Result<TrackId> {
        let stream = self.stream_field(text, fields);
        let parts = [Field::Pid as usize, Field::Tid as usize].into_iter().chain(stream);
        spell(&mut self.spelling, text, fields, parts);
        if let Some(track) = self.track_cache.get(&self.spelling) {
            return Ok(track);
        }
        let ([pid, tid], mut tracks) = (Self::pid_and_tid(text, fields), self.tracks.lock());
        let track = match stream.map(|field| json::text(fields.token(text, field)).into_owned()) {
            None => tracks.thread(&pid, &tid)?,
            Some(stream) => {
                let name = format!("stream {stream}");
                let describe = || Track { name: name.as_str().into(), ..Track::thread(&pid, &tid) };
                tracks.find_or_add(&[name.as_bytes(), pid.as_bytes()], describe)?
            }
        };
        Ok(self.track_cache.insert(&self.spelling, track))
    }

    /// The field that names the event's stream, where that is its track.
    fn stream_field(&self, text: &[u8], fields: &Fields) -> Option<usize> {
        let key = oddities::stream_argument(text, fields)?;
        let asked_for = self.arguments.iter().position(|&argument| argument == key);
        let field = asked_for.map_or(Field::Stream as usize, |at| Field::Argument as usize + at);
        // The end of a pair need not repeat the argument.
        let is_whole = fields.token(text, Field::Phase as usize) == b"\"X\"";
        (is_whole && !fields.range(field).is_empty()).then_some(field)
    }

    /// The track of an async event.
    pub fn operation(&mut self, text: &[u8], fields: &Fields) -> Result<TrackId> {
        let value = |field: Field| json::text(fields.token(text, field as usize)).into_owned();
        let (id, scope) = match fields.has(Field::LocalId) {
            true => (value(Field::LocalId), value(Field::Pid)),
            false => (value(Field::Id), String::new()),
        };
        self.tracks.lock().operation(&value(Field::Category), &id, &scope)
    }
}
