//! A profile with what saving leaves out: the saved form in one section, and the rest in others.

use regex::Regex;
use serde::{Deserialize, Serialize};

use super::sections::IfUnknown::{Refuse, Skip};
use super::sections::{Reader, Writer};
use super::{checksum, corrupted};
use crate::base::call_query::{CallQuery, Fit};
use crate::base::error::Result;
use crate::base::ids::RowId;
use crate::base::matches::Matches;
use crate::base::message::Setting;
use crate::profile::{
    Call, CallsByDuration, Gathered, Measure, NodeId, Origin, Profile, SlowestCalls, Sums, Track,
    Tree,
};

const MAGIC: &[u8] = b"SELFPACK";

/// The name; self time, total time, calls and pauses.
type PackedRow<'a> = (&'a str, [u64; 4]);

/// Span, busy time, calls and the self time of the top function; that function.
#[derive(Serialize, Deserialize)]
struct PackedTrack(Origin, [u64; 4], String);

#[derive(Serialize, Deserialize)]
struct PackedCall {
    name: String,
    /// Start, end, duration, self time and position.
    figures: [u64; 5],
    origin: Origin,
    file: String,
    arguments: Vec<(String, String)>,
    trace_id: Option<String>,
}

/// The limit, whether they rank by self time, and how well their names fit.
#[derive(Serialize, Deserialize)]
struct PackedCalls(usize, bool, Fit, Vec<PackedCall>);

impl Profile {
    /// The profile as bytes for another process, with or without a call tree. Unlike
    /// [`save`](Self::save) it keeps the tracks, the slowest calls, the outliers and the paths of the inputs; it
    /// leaves out only the [steps](Self::steps) and the [examples](Self::examples).
    ///
    /// # Errors
    ///
    /// Past the limit on the size of a saved profile.
    pub fn pack(&self) -> Result<Vec<u8>> {
        if !self.figures.row_names().is_labelled() {
            return self.pack_named(false);
        }
        // The labels follow from the values, but not the other way round.
        let mut unlabelled = self.clone();
        unlabelled.unlabel();
        unlabelled.pack_named(true)
    }

    fn pack_named(&self, has_labels: bool) -> Result<Vec<u8>> {
        let has_tree = self.measure() == Measure::CallSums || self.call_tree().is_ok();
        let saved = if has_tree { super::encode(self) } else { super::encode(&self.flattened()?) };
        let rows = self.figures.names().ids().map(|row| {
            let Sums { self_time, total, calls, pauses } = self.figures[row];
            (self.figures.label(row), [self_time, total, calls, pauses])
        });
        let problem_files: Vec<_> = self.problems().iter().map(|it| &it.file).collect();
        let files: Vec<_> = self.files().map(|path| path.as_os_str()).collect();

        let mut out = Writer::default();
        out.put("saved", Refuse, Some(saved?))?;
        out.put("no-tree", Refuse, (!has_tree).then_some(()))?;
        out.put("rows", Refuse, Some(rows.collect::<Vec<PackedRow<'_>>>()))?;
        out.put("pauses", Skip, self.details.has_pauses().then_some(()))?;
        out.put("problem-files", Skip, Some(problem_files))?;
        out.put("inputs", Skip, Some(self.provenance.inputs()))?;
        out.put("files", Skip, Some(files))?;
        let tracks =
            self.details.tracks().to_options(|all| all.iter().map(pack_track).collect::<Vec<_>>());
        out.put("tracks", Skip, tracks)?;
        out.put("calls", Skip, self.details.calls().to_options(pack_calls))?;
        out.put("outliers", Skip, self.details.outliers().to_options(CallsByDuration::pack))?;
        out.put("choices", Skip, Some(self.choices_to_pack()))?;
        out.put("labels", Refuse, has_labels.then_some(()))?;
        out.put(
            "only",
            Refuse,
            Some(self.figures.only().iter().map(Regex::as_str).collect::<Vec<_>>()),
        )?;
        let matches = self.diagnostics.matches();
        let of_only = matches.filters().filter(|it| it.0 == Setting::Only).map(|it| (it.1, it.2));
        out.put("only-matches", Skip, Some(of_only.collect::<Vec<_>>()))?;
        out.put("resolved", Skip, Some(&matches.resolved))?;
        let mut bytes = out.finish(MAGIC.to_vec())?;
        bytes.extend(checksum(&bytes));
        Ok(bytes)
    }

    /// The profile that [`pack`](Self::pack) was given.
    ///
    /// # Errors
    ///
    /// Where `bytes` are anything else.
    pub fn unpack(bytes: &[u8]) -> Result<Self> {
        let whole = bytes.split_last_chunk().filter(|(body, stated)| checksum(body) == **stated);
        let body = whole.and_then(|(body, _)| body.strip_prefix(MAGIC));
        let mut sections = Reader::new(body.ok_or_else(corrupted)?)?;
        let mut profile = super::decode(sections.take("saved")?.ok_or_else(corrupted)?)?;
        if sections.take_flag("no-tree")? {
            profile.details.take_tree();
        }
        let row_here = restore_rows(&mut profile, sections.take_or_default("rows")?)?;
        profile.diagnostics.restore_paths(sections.take_or_default("problem-files")?);
        let files: Vec<std::ffi::OsString> = sections.take_or_default("files")?;
        let files = files.into_iter().map(Into::into).collect();
        profile.provenance.set_inputs(sections.take_or_default("inputs")?, files);
        let tracks = Gathered::from_options(sections.take("tracks")?, |all: Vec<_>| {
            Ok(all.into_iter().map(unpack_track).collect())
        })?;
        let calls = Gathered::from_options(sections.take("calls")?, unpack_calls)?;
        let outliers = Gathered::from_options(sections.take("outliers")?, |packed| {
            CallsByDuration::unpack(packed, &row_here).ok_or_else(corrupted)
        })?;
        profile.details = profile
            .details
            .with_tracks(tracks)
            .with_calls(calls)
            .with_outliers(outliers)
            .with_pauses(sections.take_flag("pauses")?);
        let mut matches = Matches::default();
        for (setting, choice) in sections.take_or_default::<Vec<(&str, &str)>>("choices")? {
            Setting::named(setting).into_iter().for_each(|it| matches.offer(it, choice));
        }
        if sections.take_flag("labels")? {
            profile.label()?;
        }
        let only = sections.take_or_default::<Vec<&str>>("only")?.into_iter().map(Regex::new);
        profile.figures.choose(only.collect::<Result<_, _>>().map_err(|_| corrupted())?);
        for (pattern, found) in sections.take_or_default::<Vec<(&str, bool)>>("only-matches")? {
            matches.record(Setting::Only, &pattern, found);
        }
        matches.resolved = sections.take_or_default("resolved")?;
        profile.diagnostics.add_matches(&matches);
        sections.finish().map(|()| profile)
    }

    fn choices_to_pack(&self) -> Vec<(String, &str)> {
        self.diagnostics
            .matches()
            .choices()
            .map(|(setting, choice)| (setting.to_string(), choice))
            .collect()
    }

    /// A copy that can be saved: in its tree, each function is outermost and has one call.
    fn flattened(&self) -> Result<Self> {
        let mut tree = Tree::default();
        for row in self.figures.rows() {
            let node = tree.child(NodeId::ROOT, row)?;
            tree.add_to(node, 1, self.figures[row].self_time)?;
            tree.add_critical(node, self.figures.critical_time(row).unwrap_or(0))?;
        }
        let mut copy = self.clone();
        copy.details.set_tree(tree);
        Ok(copy)
    }
}

/// Puts the packed sums in the place of those that follow from the saved tree, and adds the rows
/// that are not in it. Gives the row of each.
fn restore_rows(profile: &mut Profile, rows: Vec<PackedRow<'_>>) -> Result<Vec<RowId>> {
    let mut row_here = Vec::new();
    let saved_rows: Vec<_> = profile.figures.names().ids().collect();
    for (key, [self_time, total, calls, pauses]) in rows {
        let sums = Sums { self_time, total, calls, pauses };
        row_here.push(profile.figures.replace_sums(key.as_bytes(), sums)?);
    }
    profile.details.move_rows(&saved_rows, profile.figures.names().len()).map(|()| row_here)
}

fn pack_track(track: &Track) -> PackedTrack {
    let Track { origin, span, busy, calls, top, top_self_time } = track.clone();
    PackedTrack(origin, [span, busy, calls, top_self_time], top)
}

fn unpack_track(PackedTrack(origin, figures, top): PackedTrack) -> Track {
    let [span, busy, calls, top_self_time] = figures;
    Track { origin, span, busy, calls, top, top_self_time }
}

fn pack_calls(slowest: &SlowestCalls) -> PackedCalls {
    let calls = slowest.kept.iter().map(|call| PackedCall {
        name: call.name.to_string(),
        figures: [call.start, call.end, call.duration, call.self_time, call.position],
        origin: Origin::clone(&call.origin),
        file: call.file.to_string(),
        arguments: call.arguments.clone(),
        trace_id: call.trace_id.clone(),
    });
    PackedCalls(slowest.limit, slowest.by_self_time, slowest.fit, calls.collect())
}

fn unpack_calls(PackedCalls(limit, by_self_time, fit, calls): PackedCalls) -> Result<SlowestCalls> {
    let query = CallQuery::new("").limit(limit).by_self_time(by_self_time);
    let mut slowest = SlowestCalls::new(&query);
    for PackedCall { name, figures, origin, file, arguments, trace_id } in calls {
        let [start, end, duration, self_time, position] = figures;
        let (name, origin, file) = (name.into(), origin.into(), file.into());
        slowest.offer(
            fit,
            Call {
                name,
                start,
                end,
                duration,
                self_time,
                origin,
                file,
                arguments,
                trace_id,
                position,
            },
        )?;
    }
    Ok(slowest)
}
