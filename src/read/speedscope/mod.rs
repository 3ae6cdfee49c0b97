//! speedscope's evented profiles. Each profile is a track, in a unit of its own.

use std::io::Seek;

use serde::Deserialize;
use serde_json::value::RawValue;
use tempfile::SpooledTempFile;

use super::json::{self, Step, Stop};
use super::{Context, Head, Likeness, foreign};
use crate::base::error::{Error, Position, Result, quoted};
use crate::base::ids::{SymbolId, TrackId};
use crate::base::limits::{self, NAMES};
use crate::base::note::NoteKind;
use crate::base::problem::ProblemKind;
use crate::base::time::{self, Unit};
use crate::collect::{Attribute, Collector, Trace, Track};
use crate::input::Source;
use crate::order::{Event, Kind, spill_error};

const SAMPLED_LEFT_OUT: NoteKind = NoteKind {
    name: "sampled-left-out",
    words: |note| {
        format!("{} sampled profile(s) hold no calls and are left out", note.count).into()
    },
};

pub(super) fn resembles(head: &Head<'_>) -> Likeness {
    let has_schema = head.has_key("$schema") && head.contains("speedscope");
    let has_profiles = head.has_key("profiles")
        && ["\"evented\"", "\"sampled\"", "\"frame\""].iter().any(|text| head.contains(text));
    let has_frames = head.has_key("shared") && head.contains("\"frames\"");
    Likeness::of(!head.has_key("traceEvents") && (has_schema || has_profiles || has_frames), false)
}

pub(super) fn read<'a>(source: &mut Source<'_>, context: Context<'a>) -> Result<Collector<'a>> {
    let trace = Trace::new(Unit::Nanoseconds, Position::Byte, context.options);
    let mut file = File { trace, frames: None, unit: None, evented: 0, sampled: 0 };
    match file.read(source) {
        Ok(()) => {}
        Err(Stop::Cut) => file.trace.problems.report_truncation(source.position()),
        Err(Stop::Failed(error)) => return Err(error),
    }
    if file.evented == 0 && file.sampled > 0 {
        return Err(foreign::refusal(
            "a sampled speedscope profile",
            "it holds samples, not calls; open it in speedscope",
        ));
    }
    file.trace.notes.add(SAMPLED_LEFT_OUT, file.sampled);
    file.trace.unit = file.unit.unwrap_or(Unit::Nanoseconds);
    Ok(file.trace.into())
}

/// A value that came before what is needed to read it, since JSON's keys have no order.
struct Postponed {
    text: SpooledTempFile,
    offset: u64,
}

impl Postponed {
    fn take(source: &mut Source<'_>) -> Step<Self> {
        const IN_MEMORY: usize = 1 << 20;
        json::next_byte(source)?;
        let mut postponed = Self { text: SpooledTempFile::new(IN_MEMORY), offset: source.offset() };
        json::copy(source, &mut postponed.text)?;
        postponed.text.rewind().map_err(spill_error)?;
        Ok(postponed)
    }

    fn source(self) -> Source<'static> {
        Source::plain(self.text, self.offset)
    }
}

#[derive(Default, Deserialize)]
struct Frame<'a> {
    #[serde(borrow)]
    name: Option<&'a RawValue>,
    file: Option<&'a RawValue>,
    line: Option<&'a RawValue>,
}

fn text_of(value: Option<&RawValue>) -> String {
    json::lossy_text(value.map_or("", RawValue::get).as_bytes())
}

struct File {
    trace: Trace,
    /// The symbol of each frame.
    frames: Option<Vec<SymbolId>>,
    unit: Option<Unit>,
    evented: u64,
    sampled: u64,
}

impl File {
    fn read(&mut self, source: &mut Source<'_>) -> Step<()> {
        let mut postponed = None;
        let whole = json::object(source, |source, key| match key {
            "shared" => json::object(source, |source, key| match key {
                "frames" => self.read_frames(source),
                _ => json::skip(source),
            }),
            "profiles" if self.frames.is_some() => {
                json::array(source, |source| self.read_profile(source))
            }
            "profiles" => Postponed::take(source).map(|profiles| postponed = Some(profiles)),
            _ => json::skip(source),
        });
        if let Some(profiles) = postponed {
            json::array(&mut profiles.source(), |source| self.read_profile(source))?;
        }
        whole?;
        json::end(source)
    }

    fn read_frames(&mut self, source: &mut Source<'_>) -> Step<()> {
        let frames = self.frames.insert(Vec::new());
        json::array(source, |source| {
            let symbol = json::with_value(source, |text| {
                let text = String::from_utf8_lossy(text);
                let frame: Frame<'_> = serde_json::from_str(&text).unwrap_or_default();
                let value_of = |_, attribute: &Attribute| match attribute {
                    Attribute::Argument(key) if key == "file" => text_of(frame.file),
                    Attribute::Argument(key) if key == "line" => text_of(frame.line),
                    _ => String::new(),
                };
                self.trace.symbols.with_attributes(text_of(frame.name).as_bytes(), value_of)
            })?;
            NAMES.check(frames.len() + 1)?;
            limits::reserve(frames, 1)?;
            frames.push(symbol?);
            Ok(())
        })
    }

    fn read_profile(&mut self, source: &mut Source<'_>) -> Step<()> {
        let number = (self.evented + self.sampled + 1).to_string();
        let track = self
            .trace
            .tracks
            .lock()
            .find_or_add(&[number.as_bytes()], || Track::thread("", &number))?;
        let (mut unit, mut postponed, mut has_events) = (None::<String>, None, false);
        let whole = json::object(source, |source, key| {
            has_events |= key == "events";
            match (key, &unit) {
                ("name", _) => {
                    let name = json::with_value(source, json::lossy_text)?;
                    self.trace.tracks.lock().get_mut(track).name = name.into();
                }
                ("unit", _) => unit = Some(json::value(source)?),
                ("events", Some(unit)) => self.read_events(source, track, unit)?,
                ("events", None) => postponed = Some(Postponed::take(source)?),
                _ => json::skip(source)?,
            }
            Ok(())
        });
        self.evented += u64::from(has_events);
        self.sampled += u64::from(!has_events && whole.is_ok());
        match postponed.filter(|_| unit.is_some() || whole.is_ok()) {
            Some(events) => self
                .read_events(&mut events.source(), track, unit.as_deref().unwrap_or("none"))
                .and(whole),
            None => whole,
        }
    }

    fn read_events(
        &mut self,
        source: &mut Source<'_>,
        track: TrackId,
        unit_name: &str,
    ) -> Step<()> {
        #[derive(Deserialize)]
        struct Fields<'a> {
            #[serde(rename = "type")]
            kind: char,
            frame: usize,
            #[serde(borrow)]
            at: &'a RawValue,
        }
        let exponent = time::unit_exponent(unit_name);
        let unit = if exponent.is_some() { Unit::Nanoseconds } else { Unit::Ticks };
        let refuse = |cause: String, position| {
            Error::malformed(cause)
                .at(position)
                .with_fix("give every profile a unit of time")
                .into()
        };
        if exponent.is_none() && unit_name != "none" {
            return Err(refuse(
                format!("the profile counts {}, which is no time", quoted(unit_name)),
                source.position(),
            ));
        }
        if *self.unit.get_or_insert(unit) != unit {
            return Err(refuse(
                "profiles with a unit and without one do not add up".to_owned(),
                source.position(),
            ));
        }
        json::array(source, |source| {
            let (offset, position) = (source.offset(), source.position());
            let parsed = json::with_value(source, |text| {
                let fields: Fields<'_> = serde_json::from_slice(text).ok()?;
                let kind = [('O', Kind::Begin), ('C', Kind::End)]
                    .into_iter()
                    .find(|kind| kind.0 == fields.kind)?
                    .1;
                let time = time::scale_decimal(fields.at.get().as_bytes(), exponent.unwrap_or(0))?;
                Some((kind, *self.frames.as_ref()?.get(fields.frame)?, time))
            })?;
            match parsed {
                Some((_, _, time)) if time.was_rounded && unit == Unit::Ticks => {
                    return Err(refuse(
                        "a profile without a unit must count whole ticks".to_owned(),
                        position,
                    ));
                }
                Some((kind, symbol, time)) => {
                    self.trace.push(Event::edge(kind, track, symbol, time.value, offset))?
                }
                None => self.trace.problems.report(ProblemKind::InvalidEvent, position),
            }
            Ok(())
        })
    }
}
