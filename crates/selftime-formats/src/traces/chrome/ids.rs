//! From the tokens of an event to its symbol and its track.

use super::fields::{Field, Fields};
use super::oddities::{self, FrameEvents};
use crate::scan::cache::Cache;
use crate::scan::json;
use crate::scan::simd;
use selftime_core::base::error::Result;
use selftime_core::base::filters::MOST_ARGUMENTS;
use selftime_core::base::ids::{SymbolId, TrackId};
use selftime_core::base::names::Shared;
use selftime_core::collect::{Attribute, Frame, SymbolTable, Track, Tracks};
use selftime_core::order::ANY_NAME;

/// A `pid` and a `tid` of up to 16 bytes each, as they are spelt.
type ShortIds = [u128; 2];

const RECENT_BITS: u32 = 10;
/// 2^64 over the golden ratio: multiplying by it spreads ids over the slots.
const FIBONACCI: u64 = 0x9E37_79B9_7F4A_7C15;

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
    /// Direct-mapped. Ids that share a slot, and long ones, fall back on `track_cache`.
    recent_tracks: Box<[(ShortIds, TrackId); 1 << RECENT_BITS]>,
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

#[inline(always)]
fn is_unnamed(text: &[u8], fields: &Fields) -> bool {
    fields.length(Field::Name) <= 2
        && matches!(fields.token(text, Field::Name as usize), b"" | b"\"\"")
}

/// A token of up to 16 bytes as a number.
#[inline(always)]
fn short_token(text: &[u8], fields: &Fields, field: Field) -> Option<u128> {
    const MASKS: [u128; 17] = {
        let (mut masks, mut length) = ([0; 17], 1);
        while length <= 16 {
            masks[length] = u128::MAX >> (128 - 8 * length);
            length += 1;
        }
        masks
    };
    let [start, end] = fields.tokens[field as usize];
    Some(
        u128::from_le_bytes(*simd::chunk(text, start as usize)?)
            & MASKS.get(end.wrapping_sub(start) as usize)?,
    )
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
            // No token starts with a control character.
            recent_tracks: Box::new([([1, 1], TrackId(0)); 1 << RECENT_BITS]),
            track_cache: Cache::default(),
            spelling: Vec::new(),
        }
    }

    #[inline(always)]
    pub fn symbol(&mut self, text: &[u8], fields: &Fields, is_end: bool) -> Result<SymbolId> {
        if !self.attribute_fields.is_empty() {
            return self.symbol_with_attributes(text, fields, is_end);
        }
        if is_unnamed(text, fields) && is_end {
            return Ok(ANY_NAME);
        }
        match self.symbol_cache.get_within(text, fields.range(Field::Name as usize)) {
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
        // Room for the cache to read whole pieces.
        self.spelling.extend_from_slice(&[0; 32]);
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

    #[inline(always)]
    pub fn thread(&mut self, text: &[u8], fields: &Fields) -> Result<TrackId> {
        let (Some(pid), Some(tid)) =
            (short_token(text, fields, Field::Pid), short_token(text, fields, Field::Tid))
        else {
            return self.find_thread(text, fields);
        };
        let mixed =
            (pid as u64).rotate_left(29) ^ tid as u64 ^ ((tid >> 64) as u64).rotate_left(13);
        let slot = (mixed.wrapping_mul(FIBONACCI) >> (64 - RECENT_BITS)) as usize;
        if self.recent_tracks[slot].0 != [pid, tid] {
            if oddities::stream_argument(text, fields).is_some() {
                // These ids do not settle the track.
                return self.find_thread(text, fields);
            }
            self.recent_tracks[slot] = ([pid, tid], self.find_thread(text, fields)?);
        }
        Ok(self.recent_tracks[slot].1)
    }

    #[cold]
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
