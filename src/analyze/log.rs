//! From a log, which has been walked as it was read, to its profile.

use selftime_core::base::error::Result;
use selftime_core::base::names::Symbols;
use selftime_core::base::options::Options;
use selftime_core::base::progress::Stage;
use selftime_core::collect::Log;
use selftime_core::profile::Profile;
use selftime_core::walk::Dispatcher;

pub(super) fn finish(log: Log, options: &Options) -> Result<Profile> {
    let progress = &options.resources.progress;
    let mut profile = progress.timed(Stage::Merge, || log.dispatcher.finish(log.stretches))?;
    if options.filters.selects_tracks() {
        // The log's one track has neither name nor id, so no filter can mean it.
        return Dispatcher::new(options, profile.unit(), Symbols::default()).finish([]);
    }
    profile.diagnostics.add_problems(log.reporter.problems);
    profile.diagnostics.mark_incomplete_if(log.has_crashed);
    profile.details = profile.details.with_list_length(log.list_length);
    if let Some(steps) = profile.details.steps_mut() {
        steps.has_inclusive_ends = log.has_inclusive_ends;
    }
    Ok(profile)
}
