//! The threads of a page, each with a profile of its own. `script/data.js` describes the fields.

use std::collections::{BTreeMap, HashMap};

use selftime_core::base::error::Result;
use selftime_core::base::names::Names;
use selftime_core::profile::{NodeId, Origin, Profile, Track, TrackPaths, Tree};
use serde::ser::{Serialize, SerializeMap, Serializer};

use super::scope::{Numbers, Scope};
use crate::export::Subject;
use crate::paths;

/// Of all threads together. The busiest come first, and one that no longer fits cannot be chosen.
const MOST_PATHS: usize = 400_000;

pub(super) struct Thread<'a> {
    name: String,
    process: String,
    track: &'a Track,
    scope: Option<Scope>,
}

pub(super) fn of<'a>(subject: Subject<'a>, numbers: &mut Numbers) -> Result<Vec<Thread<'a>>> {
    let profile = subject.profile;
    let tracks: Vec<_> = profile.tracks().into_iter().flatten().collect();
    if subject.base.is_some() || tracks.len() < 2 {
        return Ok(Vec::new());
    }
    let tree = profile.call_tree()?;
    let mut parts = BTreeMap::<&Origin, Vec<&TrackPaths>>::new();
    tree.tracks().iter().for_each(|part| parts.entry(&part.origin).or_default().push(part));

    let differ = |part: fn(&Track) -> &str| tracks.iter().any(|it| part(it) != part(tracks[0]));
    let (shows_process, shows_file) = (differ(Track::process), differ(Track::file));
    let (mut threads, mut room) = (Vec::new(), MOST_PATHS);
    for (&track, name) in tracks.iter().zip(names(&tracks)) {
        let own = parts.get(&track.origin).map_or(&[][..], Vec::as_slice);
        // Some are missing past a limit, and two tracks may have one origin.
        let is_whole =
            own.iter().flat_map(|it| &it.paths).map(|it| it.2).sum::<u64>() == track.busy();
        let alone = is_whole.then(|| alone(profile, tree, own, &mut room)).transpose()?.flatten();
        let scope = alone.map(|it| Scope::of(Subject { profile: &it, ..subject }, numbers));
        let place = [(shows_process, track.process()), (shows_file, track.file())];
        let place: Vec<_> =
            place.iter().filter(|it| it.0 && !it.1.is_empty()).map(|it| it.1).collect();
        threads.push(Thread {
            name,
            process: place.join(" in "),
            track,
            scope: scope.transpose()?,
        });
    }
    Ok(threads)
}

/// A different one for each, since an address goes by it.
fn names(tracks: &[&Track]) -> Vec<String> {
    let mut counts = HashMap::<&str, usize>::new();
    tracks.iter().for_each(|track| *counts.entry(track.name()).or_default() += 1);
    let mut taken = HashMap::<String, usize>::new();
    let unique = |track: &&Track| {
        let name = match track.name() {
            "" => track.file().to_owned(),
            name if counts[name] > 1 => format!("{name} in {}", track.file()),
            name => name.to_owned(),
        };
        let times = taken.entry(name.clone()).or_default();
        *times += 1;
        if *times > 1 { format!("{name} ({times})") } else { name }
    };
    tracks.iter().map(unique).collect()
}

/// The profile of one track, if its paths fit in the `room` that is left.
fn alone(
    profile: &Profile,
    whole: &Tree,
    parts: &[&TrackPaths],
    room: &mut usize,
) -> Result<Option<Profile>> {
    let (mut names, mut tree) = (Names::default(), Tree::default());
    let mut places = HashMap::from([(NodeId::ROOT, NodeId::ROOT)]);
    for &(id, calls, self_time) in parts.iter().flat_map(|part| &part.paths) {
        let upward = std::iter::successors(Some(id), |&id| Some(whole[id].parent));
        let unplaced: Vec<_> = upward.take_while(|id| !places.contains_key(id)).collect();
        if tree.len() + unplaced.len() > *room {
            return Ok(None);
        }
        for &id in unplaced.iter().rev() {
            let row = names.intern(profile.figures.label(whole[id].row).as_bytes())?;
            places.insert(id, tree.child(places[&whole[id].parent], row)?);
        }
        tree.add_to(places[&id], calls, self_time)?;
    }
    *room = room.saturating_sub(tree.len());
    paths::profile_like(profile, names, tree).map(Some)
}

impl Serialize for Thread<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("name", &*self.name)?;
        map.serialize_entry("process", &*self.process)?;
        map.serialize_entry("span", &self.track.span())?;
        map.serialize_entry("busy", &self.track.busy())?;
        map.serialize_entry("top", self.track.top_function())?;
        map.serialize_entry("scope", &self.scope)?;
        map.end()
    }
}
