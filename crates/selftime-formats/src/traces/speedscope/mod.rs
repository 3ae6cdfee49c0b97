//! speedscope's files. Each profile is a track, in a unit of its own. Of a file with both kinds of
//! profile, the evented ones count unless samples are asked for.

mod events;
mod fast_path;
mod postponed;
mod sampled;

use self::events::Profile;
use self::postponed::{Place, Postponed};
use self::sampled::Sampled;
use crate::scan::json::{self, Step, Stop};
use crate::{Context, Head, Likeness, writers};
use selftime_core::base::error::{Error, Position, Result, quoted};
use selftime_core::base::filters::Filters;
use selftime_core::base::ids::{SymbolId, TrackId};
use selftime_core::base::limits::{self, NAMES};
use selftime_core::base::message::{Setting, message};
use selftime_core::base::note::NoteKind;
use selftime_core::base::options::Resources;
use selftime_core::base::time::{self, Unit};
use selftime_core::collect::{Collector, Frame, SymbolTable, Trace, Track};
use selftime_core::input::Source;

const NO_UNIT: &str = "none";

const SAMPLED_LEFT_OUT: NoteKind = NoteKind {
    name: "sampled-left-out",
    words: |note| {
        let count = format!("{} sampled profile(s) hold no calls and are left out; ", note.count);
        message![count, Setting::Samples, " counts them instead"]
    },
};

pub(crate) fn resembles(head: &Head<'_>) -> Likeness {
    let has_schema = head.has_key("$schema") && head.contains("speedscope");
    let has_profiles = head.has_key("profiles")
        && ["\"evented\"", "\"sampled\"", "\"frame\""].iter().any(|text| head.contains(text));
    let has_frames = head.has_key("shared") && head.contains("\"frames\"");
    Likeness::of(!head.has_key("traceEvents") && (has_schema || has_profiles || has_frames), false)
}

pub(crate) fn read<'a>(source: &mut Source<'_>, context: Context<'a>) -> Result<Collector<'a>> {
    let trace = Trace::new(Unit::Nanoseconds, Position::Byte, context.options);
    let resources = &context.options.resources;
    let mut file = File {
        trace,
        resources,
        filters: &context.options.filters,
        frames: None,
        unit: None,
        evented: 0,
        sampled: 0,
        postponed: Postponed::default(),
        waiting: Vec::new(),
        wants_samples: context.options.samples,
        with_samples: Vec::new(),
        has_all_frames: false,
        exporter: String::new(),
    };
    match file.read(source) {
        Ok(()) => {}
        Err(Stop::Cut) => file.trace.problems.report_truncation(source.position()),
        Err(Stop::Invalid(error) | Stop::Failed(error)) => return Err(error),
    }
    // They are whole arrays, so none is cut.
    if let Err(Stop::Invalid(error) | Stop::Failed(error)) = file.read_postponed(source) {
        return Err(error);
    }
    if file.evented == 0 && (file.sampled > 0 || !file.with_samples.is_empty()) {
        if writers::tells_running_lines(&file.exporter) {
            for frame in file.frames.iter_mut().flatten() {
                *frame = file.trace.symbols.with_running_line(*frame)?;
            }
        }
        return sampled::read(file, source, context).map(Into::into);
    }
    file.trace.notes.add(SAMPLED_LEFT_OUT, file.sampled);
    file.trace.unit = file.unit.unwrap_or(Unit::Nanoseconds);
    Ok(file.trace.into())
}

struct File<'a> {
    trace: Trace,
    resources: &'a Resources,
    filters: &'a Filters,
    /// The symbol of each frame.
    frames: Option<Vec<SymbolId>>,
    unit: Option<Unit>,
    evented: u64,
    sampled: u64,
    postponed: Postponed,
    /// The profiles whose events came before their unit or before the frames.
    waiting: Vec<(TrackId, String, Place)>,
    wants_samples: bool,
    with_samples: Vec<Sampled>,
    /// Whether the list of frames has been read to its end.
    has_all_frames: bool,
    exporter: String,
}

impl File<'_> {
    fn read(&mut self, source: &mut Source<'_>) -> Step<()> {
        json::object(source, |source, key| match key {
            "shared" => json::object(source, |source, key| match key {
                "frames" => self.read_frames(source).map(|()| self.has_all_frames = true),
                _ => json::skip(source),
            }),
            "exporter" => json::string(source).map(|name| self.exporter = name),
            "profiles" => json::array(source, |source| self.read_profile(source)),
            _ => json::skip(source),
        })?;
        json::end(source)
    }

    fn read_postponed(&mut self, source: &mut Source<'_>) -> Step<()> {
        let postponed = std::mem::take(&mut self.postponed);
        for (track, unit, place) in std::mem::take(&mut self.waiting) {
            postponed.read(source, place, |source| self.read_events(source, track, &unit))?;
        }
        self.postponed = postponed;
        Ok(())
    }

    fn read_frames(&mut self, source: &mut Source<'_>) -> Step<()> {
        ["file", "line"].iter().for_each(|key| self.trace.symbols.offer_argument(key));
        let frames = self.frames.insert(Vec::new());
        json::array(source, |source| {
            let symbol = json::with_value(source, |frame| symbol_of(frame, &self.trace.symbols))?;
            NAMES.check(frames.len() + 1)?;
            limits::reserve(frames, 1)?;
            frames.push(symbol?);
            Ok(())
        })?;
        Ok(self.trace.symbols.merge_placeless(frames, self.filters)?)
    }

    fn read_profile(&mut self, source: &mut Source<'_>) -> Step<()> {
        let number = (self.evented + self.sampled + 1).to_string();
        let track = self
            .trace
            .tracks
            .lock()
            .find_or_add(&[number.as_bytes()], || Track::thread("", &number))?;
        let (mut unit, mut postponed, mut has_events) = (None::<String>, None, false);
        let (mut stacks, mut weights) = (None, None);
        let whole = json::object(source, |source, key| {
            has_events |= key == "events" && !self.wants_samples;
            match (key, &unit) {
                ("events", _) if self.wants_samples => json::skip(source)?,
                ("samples" | "weights", _) if json::next_byte(source)? == b'[' => {
                    let place = self.postponed.skip_array(source, self.resources)?;
                    *if key == "samples" { &mut stacks } else { &mut weights } = Some(place);
                }
                ("name", _) => {
                    let name = json::string(source)?;
                    self.trace.tracks.lock().get_mut(track).name = name.into();
                }
                ("unit", _) => unit = Some(json::string(source)?),
                ("events", Some(unit)) if self.frames.is_some() => {
                    self.read_events(source, track, unit)?
                }
                ("events", _) => {
                    postponed = Some(self.postponed.skip_array(source, self.resources)?)
                }
                _ => json::skip(source)?,
            }
            Ok(())
        });
        self.evented += u64::from(has_events);
        self.sampled += u64::from(!has_events && whole.is_ok());
        let is_usable = whole.is_ok() || (unit.is_some() && weights.is_some());
        if let Some(stacks) = stacks.filter(|_| is_usable) {
            let unit = unit.clone().unwrap_or_else(|| NO_UNIT.to_owned());
            self.with_samples.push(Sampled { track, unit, stacks, weights });
        }
        if let Some(place) = postponed.filter(|_| unit.is_some() || whole.is_ok()) {
            self.waiting.push((track, unit.unwrap_or_else(|| NO_UNIT.to_owned()), place));
        }
        whole
    }

    fn read_events(
        &mut self,
        source: &mut Source<'_>,
        track: TrackId,
        unit_name: &str,
    ) -> Step<()> {
        let exponent = time::unit_exponent(unit_name);
        let unit = if exponent.is_some() { Unit::Nanoseconds } else { Unit::Ticks };
        let refuse = |cause: &str| Err(unit_error(cause, source.position()).into());
        if exponent.is_none() && unit_name != NO_UNIT {
            return refuse(&format!("the profile counts {}, which is no time", quoted(unit_name)));
        }
        if *self.unit.get_or_insert(unit) != unit {
            return refuse("profiles with a unit and without one do not add up");
        }
        let frames = self.frames.as_deref().unwrap_or_default();
        Profile { track, exponent, frames }.read_events(source, &mut self.trace, self.resources)
    }
}

fn symbol_of(frame: &[u8], symbols: &SymbolTable) -> Result<SymbolId> {
    let fields = json::pick(frame, ["name", "file", "line", "col"]);
    let [name, file, line, column] = fields.map(json::text);
    if name.is_empty() || fields[1..3] == [b"null"; 2] {
        return symbols.of_folded(name.as_bytes(), false);
    }
    symbols.of_frame(&Frame {
        name: name.as_bytes(),
        file: file.as_bytes(),
        first_line: line.parse().unwrap_or(0),
        column: column.parse().unwrap_or(0),
        arguments: &[("file", file.as_bytes()), ("line", line.as_bytes())],
        ..Frame::default()
    })
}

fn unit_error(cause: &str, position: Position) -> Error {
    Error::malformed(cause.to_owned()).at(position).with_fix("give every profile a unit of time")
}
