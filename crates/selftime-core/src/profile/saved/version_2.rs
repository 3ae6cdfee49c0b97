//! Versions 2 and 3: which sections there are. A section's type never changes; a feature adds a section.

use super::call_sums::SavedSums;
use super::figures::SavedFigures;
use super::remarks::{SavedMessage, SavedNote, SavedProblem};
use super::row_keys::SavedKeys;
use super::sections::IfUnknown::{Refuse, Skip};
use super::sections::{Reader, Writer};
use super::{corrupted, requests, unknown};
use crate::base::error::Result;
use crate::base::ids::Id;
use crate::base::matches::Matches;
use crate::base::message::Setting;
use crate::base::note::Notes;
use crate::base::time::Unit;
use crate::profile::{
    Diagnostics, Figures, Measure, Profile, Provenance, Requests, Sampling, Sums, Tally,
};

fn unless_empty<T>(items: impl IntoIterator<Item = T>) -> Option<Vec<T>> {
    Some(Vec::from_iter(items)).filter(|items| !items.is_empty())
}

pub(super) fn encode(profile: &Profile, head: Vec<u8>) -> Result<Vec<u8>> {
    let mut out = Writer::default();
    out.put("unit", Refuse, Some(profile.unit().to_string()))?;
    let measure = Some(profile.measure()).filter(|&it| it != Measure::WallTime);
    out.put("measure", Refuse, measure.map(|it| it.to_string()))?;
    out.put("grouping", Refuse, Some(profile.grouping()))?;
    if profile.measure() == Measure::CallSums {
        let (sums, bounds) = SavedSums::of(profile);
        SavedKeys::put(&mut out, &profile.figures, &sums.names())?;
        out.put("call-sums", Refuse, Some(sums))?;
        out.put("bounds", Refuse, Some(bounds).filter(|it| *it != Default::default()))?;
    } else {
        let figures = SavedFigures::of(profile, profile.call_tree()?);
        SavedKeys::put(&mut out, &profile.figures, &figures.names)?;
        put_parts_of_rows(&mut out, profile, &figures.names)?;
        out.put("names", Refuse, Some(figures.names))?;
        out.put("paths", Refuse, Some(figures.paths))?;
        out.put("critical", Skip, unless_empty(figures.critical))?;
        out.put("spreads", Skip, figures.spreads)?;
    }
    let tally = profile.figures.sampling().weight.map(|it| (it.samples, it.sum, it.squares));
    out.put("samples", Refuse, tally)?;
    out.put("sample-type", Refuse, profile.figures.sampling().kind.as_ref())?;
    out.put("no-stacks", Skip, profile.figures.sampling().lacks_stacks.then_some(()))?;
    out.put("no-calls", Refuse, profile.figures.sampling().is_disguised.then_some(()))?;
    out.put("no-edge-times", Refuse, profile.figures.lacks_edge_times().then_some(()))?;
    out.put("requests", Skip, profile.details.requests().map(requests::save))?;
    out.put("list-length", Skip, Some(profile.details.list_length()).filter(|&length| length > 0))?;

    out.put("incomplete", Refuse, profile.diagnostics.is_incomplete().then_some(()))?;
    let [counts_async, has_exclusive_ends] = profile.provenance.switches().map(|it| it.1);
    out.put("async", Refuse, counts_async.then_some(()))?;
    out.put("exclusive-ends", Refuse, has_exclusive_ends.then_some(()))?;
    out.put("problems", Refuse, unless_empty(profile.problems().iter().map(SavedProblem::of)))?;
    out.put("notes", Skip, unless_empty(profile.notes().map(SavedNote::of)))?;
    // Every row is saved, whichever were chosen.
    let matches = profile.diagnostics.matches().filters().filter(|it| it.0 != Setting::Only);
    let matches = matches.map(|(setting, value, found)| (setting.to_string(), value, found));
    out.put("matches", Skip, unless_empty(matches))?;

    let reading = profile.provenance.reading().into_iter().flatten();
    let reading = reading.map(|(way, is_of_all)| (SavedMessage::of(way), is_of_all));
    out.put("traces", Skip, profile.provenance.traces())?;
    out.put("reading", Refuse, unless_empty(reading))?;
    out.put("file-label", Skip, profile.provenance.file_label())?;
    out.put("old-names", Skip, profile.provenance.has_old_names().then_some(()))?;
    out.finish(head)
}

/// What belongs to the rows of these `labels`, and does not follow from the tree.
fn put_parts_of_rows(out: &mut Writer, profile: &Profile, labels: &[&str]) -> Result<()> {
    let rows = || labels.iter().map(|label| profile.figures.names().find(label.as_bytes()));
    let squares = profile.details.squares().map(|squares| {
        rows().map(|row| row.and_then(|row| squares.get(row.index())).map_or(0, |&it| it))
    });
    out.put("squares", Skip, squares.map(Vec::from_iter))?;
    let on_device = profile.details.on_device();
    let sums = rows().take_while(|_| !on_device.is_empty()).map(|row| {
        let sums = row.and_then(|row| on_device.get(row.index())).copied().unwrap_or_default();
        [sums.calls, sums.self_time, sums.total]
    });
    out.put("on-device", Skip, unless_empty(sums))
}

pub(super) fn decode(body: &[u8]) -> Result<Profile> {
    let mut sections = Reader::new(body)?;
    let figures = take_kind(&mut sections)?;
    let (names, paths) = (sections.take("names")?, sections.take("paths")?);
    let critical = sections.take_or_default("critical")?;
    let keys = SavedKeys::take(&mut sections)?;
    let spreads = sections.take("spreads")?;
    let sums: Option<SavedSums<'_>> = sections.take("call-sums")?;
    let bounds = sections.take_or_default("bounds")?;
    let squares = sections.take("squares")?;
    let on_device = sections.take_or_default::<Vec<[u64; 3]>>("on-device")?.into_iter();
    let on_device =
        on_device.map(|[calls, self_time, total]| Sums { calls, self_time, total, pauses: 0 });
    let lacks_edge_times = sections.take_flag("no-edge-times")?;
    let mut requests = sections.take("requests")?.map(requests::restore).transpose()?;
    let list_length = sections.take_or_default("list-length")?;
    let (diagnostics, provenance) =
        (take_diagnostics(&mut sections)?, take_provenance(&mut sections)?);
    // A later kind of profile may have other sections in the place of these.
    sections.finish()?;

    let mut profile = if figures.measure() == Measure::CallSums {
        let sums = sums.ok_or_else(corrupted)?;
        let names = keys.restore(figures.grouping(), &sums.names())?;
        sums.restore(figures, names, bounds)?
    } else {
        let (names, paths) = names.zip(paths).ok_or_else(corrupted)?;
        let saved = SavedFigures { names, paths, critical, spreads };
        let names = keys.restore(figures.grouping(), &saved.names)?;
        saved.restore(figures, names)?
    };
    profile.details = profile.details.with_squares(squares).with_device(on_device.collect());
    if lacks_edge_times {
        profile.figures.forget_edge_times();
    }
    if keys.tell_more() {
        profile.label()?;
    }
    if let Some(tree) =
        profile.details.tree().filter(|_| profile.measure().is_of_spans() && requests.is_none())
    {
        requests = Some(Requests::of_tree(tree, profile.figures.row_names().keys())?);
    }
    Ok(Profile {
        details: profile.details.with_requests(requests).with_list_length(list_length),
        diagnostics,
        provenance,
        ..profile
    })
}

/// Figures without rows, which say what the rows measure.
fn take_kind(sections: &mut Reader<'_>) -> Result<Figures> {
    let unit: &str = sections.take("unit")?.ok_or_else(corrupted)?;
    let unit = Unit::named(unit).ok_or_else(|| unknown("unit", unit))?;
    let measure = sections.take::<&str>("measure")?.map_or(Ok(Measure::WallTime), |measure| {
        Measure::named(measure).ok_or_else(|| unknown("measure", measure))
    })?;
    let grouping = sections.take("grouping")?.ok_or_else(corrupted)?;
    let tally = sections.take("samples")?;
    let weight = tally.map(|(samples, sum, squares)| Tally { sum, samples, squares });
    let sampling = Sampling {
        kind: sections.take("sample-type")?,
        weight,
        lacks_stacks: sections.take_flag("no-stacks")?,
        is_disguised: sections.take_flag("no-calls")?,
    };
    Ok(Figures::new(unit, measure, grouping).with_sampling(sampling))
}

fn take_diagnostics(sections: &mut Reader<'_>) -> Result<Diagnostics> {
    let (mut diagnostics, mut notes) = (Diagnostics::default(), Notes::default());
    diagnostics.mark_incomplete_if(sections.take_flag("incomplete")?);
    for problem in sections.take_or_default::<Vec<SavedProblem>>("problems")? {
        diagnostics.add_problem(problem.restore()?);
    }
    for note in sections.take_or_default::<Vec<SavedNote>>("notes")? {
        notes.insert(note.restore());
    }
    diagnostics.add_notes(notes);
    let mut matches = Matches::default();
    for (setting, value, found) in sections.take_or_default::<Vec<(&str, &str, bool)>>("matches")? {
        Setting::named(setting).into_iter().for_each(|it| matches.record(it, &value, found));
    }
    diagnostics.add_matches(&matches);
    Ok(diagnostics)
}

fn take_provenance(sections: &mut Reader<'_>) -> Result<Provenance> {
    let reading: Vec<(SavedMessage, bool)> = sections.take_or_default("reading")?;
    let reading = reading.into_iter().map(|(way, is_of_all)| (way.restore(), is_of_all)).collect();
    let mut provenance = Provenance::with_history(sections.take("traces")?.zip(Some(reading)));
    provenance.add_switches(sections.take_flag("async")?, sections.take_flag("exclusive-ends")?);
    sections.take("file-label")?.into_iter().for_each(|label| provenance.set_file_label(label));
    provenance.mark_old_names_if(sections.take_flag("old-names")?);
    Ok(provenance)
}
