//! Finds a device's work, and the calls that launch it, among the events of a block.

use super::builder::Found;
use super::fields::{Field, Fields};
use crate::DeviceRole;
use crate::scan::json;
use selftime_core::base::error::Position;
use selftime_core::base::filters::Filters;
use selftime_core::base::problem::ProblemKind;
use selftime_core::order::{Event, Kind, Link, UNFINISHED};

#[inline(never)]
pub(super) fn take(
    text: &[u8],
    fields: &Fields,
    call: &Event,
    filters: &Filters,
    found: &mut Found,
) {
    let token = |field: Field| fields.token(text, field as usize);
    let [b'"', category @ .., b'"'] = token(Field::Category) else { return };
    let role = DeviceRole::of(category);
    if role == Some(DeviceRole::Work) && found.device_tracks.last() != Some(&call.track) {
        found.device_tracks.push(call.track);
    }
    if !filters.gpu || call.is(Kind::End) {
        return;
    }
    let id = || json::text(token(Field::Correlation)).parse().ok();
    let is_whole = call.is(Kind::Complete);
    match role {
        Some(DeviceRole::Launch) if is_whole => {
            found.links.extend(id().and_then(|id| Link::launch(id, call)));
        }
        Some(DeviceRole::Work) if !is_whole || call.end() == UNFINISHED => {
            found.problems.report(ProblemKind::InvalidEvent, Position::Byte(call.position()));
        }
        Some(DeviceRole::Work)
            if filters.keeps_category(&String::from_utf8_lossy(category), &mut found.matches) =>
        {
            found.links.push(Link::work(id(), call));
        }
        _ => {}
    }
}
