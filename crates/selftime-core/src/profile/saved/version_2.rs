//! Version 2: which sections there are. A section's type never changes; a feature adds a section.

use super::call_sums::SavedSums;
use super::figures::SavedFigures;
use super::remarks::{SavedMessage, SavedNote, SavedProblem};
use super::sections::IfUnknown::{Refuse, Skip};
use super::sections::{Reader, Writer};
use super::{corrupted, unknown};
use crate::base::error::Result;
use crate::base::message::Setting;
use crate::base::time::Unit;
use crate::profile::{Measure, Profile, Provenance, Tally};

const UNITS: [Unit; 4] = [Unit::Ticks, Unit::Nanoseconds, Unit::Samples, Unit::Bytes];

fn unless_empty<T>(items: impl IntoIterator<Item = T>) -> Option<Vec<T>> {
    Some(Vec::from_iter(items)).filter(|items| !items.is_empty())
}

pub(super) fn encode(profile: &Profile, head: Vec<u8>) -> Result<Vec<u8>> {
    let mut out = Writer::default();
    out.put("unit", Refuse, Some(profile.unit.to_string()))?;
    let measure = Some(profile.measure).filter(|&it| it != Measure::WallTime);
    out.put("measure", Refuse, measure.map(|it| it.to_string()))?;
    out.put("grouping", Refuse, Some(&profile.grouping))?;
    if profile.measure == Measure::CallSums {
        let sums = SavedSums::of(profile);
        out.put("keys", Skip, profile.values_to_save(&sums.names()))?;
        out.put("call-sums", Refuse, Some(sums))?;
    } else {
        let figures = SavedFigures::of(profile, profile.call_tree()?);
        out.put("keys", Skip, profile.values_to_save(&figures.names))?;
        out.put("names", Refuse, Some(figures.names))?;
        out.put("paths", Refuse, Some(figures.paths))?;
        out.put("critical", Skip, unless_empty(figures.critical))?;
        out.put("spreads", Skip, figures.spreads)?;
    }
    let tally = profile.sampling.weight.map(|it| (it.samples, it.sum, it.squares));
    out.put("samples", Refuse, tally)?;
    out.put("sample-type", Refuse, profile.sampling.kind.as_ref())?;
    out.put("list-length", Skip, Some(profile.list_length).filter(|&length| length > 0))?;

    out.put("incomplete", Refuse, profile.is_incomplete.then_some(()))?;
    out.put("async", Refuse, profile.counts_async.then_some(()))?;
    out.put("exclusive-ends", Refuse, profile.has_exclusive_ends.then_some(()))?;
    out.put("problems", Refuse, unless_empty(profile.problems().iter().map(SavedProblem::of)))?;
    out.put("notes", Skip, unless_empty(profile.notes().map(SavedNote::of)))?;
    // Every row is saved, whichever were chosen.
    let matches = profile.matches.0.iter().filter(|((setting, _), _)| *setting != Setting::Only);
    let matches =
        matches.map(|((setting, value), has_matched)| (setting.to_string(), value, has_matched));
    out.put("matches", Skip, unless_empty(matches))?;

    if let Some(Provenance { traces, reading, file_label }) = &profile.provenance {
        let reading = reading.iter().map(|(way, is_of_all)| (SavedMessage::of(way), is_of_all));
        out.put("traces", Skip, Some(traces))?;
        out.put("reading", Refuse, unless_empty(reading))?;
        out.put("file-label", Skip, file_label.as_ref())?;
    }
    out.finish(head)
}

pub(super) fn decode(body: &[u8]) -> Result<Profile> {
    let mut sections = Reader::new(body)?;
    let unit: &str = sections.take("unit")?.ok_or_else(corrupted)?;
    let known = UNITS.into_iter().find(|it| it.to_string() == unit);
    let grouping = sections.take("grouping")?.ok_or_else(corrupted)?;
    let mut profile = Profile::empty(known.ok_or_else(|| unknown("unit", unit))?, grouping);
    if let Some(measure) = sections.take::<&str>("measure")? {
        let known = Measure::ALL.into_iter().find(|it| it.to_string() == measure);
        profile.measure = known.ok_or_else(|| unknown("measure", measure))?;
    }
    let (names, paths) = (sections.take("names")?, sections.take("paths")?);
    let critical = sections.take_or_default("critical")?;
    let values: Option<Vec<Vec<&str>>> = sections.take("keys")?;
    let spreads = sections.take("spreads")?;
    let sums: Option<SavedSums<'_>> = sections.take("call-sums")?;
    let tally = sections.take("samples")?;
    profile.sampling.weight = tally.map(|(samples, sum, squares)| Tally { sum, samples, squares });
    profile.sampling.kind = sections.take("sample-type")?;
    profile.list_length = sections.take_or_default("list-length")?;

    profile.is_incomplete = sections.take_flag("incomplete")?;
    profile.counts_async = sections.take_flag("async")?;
    profile.has_exclusive_ends = sections.take_flag("exclusive-ends")?;
    for problem in sections.take_or_default::<Vec<SavedProblem>>("problems")? {
        profile.problems.add(problem.restore()?);
    }
    for note in sections.take_or_default::<Vec<SavedNote>>("notes")? {
        profile.notes.insert(note.restore());
    }
    let matches: Vec<(&str, String, bool)> = sections.take_or_default("matches")?;
    profile.matches.merge(matches.into_iter().filter_map(|(setting, value, has_matched)| {
        Some(((Setting::named(setting)?, value), has_matched))
    }));

    let reading: Vec<(SavedMessage, bool)> = sections.take_or_default("reading")?;
    let reading = reading.into_iter().map(|(way, is_of_all)| (way.restore(), is_of_all)).collect();
    let file_label = sections.take("file-label")?;
    profile.provenance =
        sections.take("traces")?.map(|traces| Provenance { traces, reading, file_label });

    // A later kind of profile may have other sections in the place of these.
    sections.finish()?;
    if profile.measure == Measure::CallSums {
        sums.ok_or_else(corrupted)?.restore(&mut profile)?;
    } else {
        let (names, paths) = names.zip(paths).ok_or_else(corrupted)?;
        SavedFigures { names, paths, critical, spreads }.restore(&mut profile)?;
    }
    let do_fit = values.map_or(Ok(true), |values| profile.restore_values(&values))?;
    do_fit.then_some(profile).ok_or_else(corrupted)
}
