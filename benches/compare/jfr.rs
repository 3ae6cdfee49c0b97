//! A real recording of Flight Recorder against `jfr view`, which came with JDK 21.

use serde_json::Value;

use crate::Result;
use crate::measure::{Contender, megabytes, print, race, size_of};
use crate::record::recorded;

pub fn suite() -> Result<()> {
    // Chunks may be put together, so a short recording gives a file of any size.
    let script = format!(
        r#"javac -encoding UTF-8 -d . "$PROGRAMS"/../../tests/data/jfr/Words.java
        java -XX:FlightRecorderOptions:stackdepth=2048 \
            -XX:StartFlightRecording=filename=one.jfr,settings=profile,jdk.ExecutionSample#period=1ms \
            -cp . demo.Words {}
        for _ in $(seq $(({} / $(stat -c %s one.jfr) + 1))); do cat one.jfr; done > many.jfr"#,
        megabytes() * 30,
        megabytes() * 100_000,
    );
    let folder = recorded("jfr", &script)?;
    for name in ["one.jfr", "many.jfr"] {
        let path = format!("{folder}/{name}");
        let results = race(&[
            Contender::selftime("selftime", &[&path]),
            Contender::new("jfr view hot-methods", "jfr", &["view", "hot-methods", &path]),
        ])?;
        let ours: Value = serde_json::from_slice(&results[0].output)?;
        print(
            &format!("Flight Recorder: {} samples, {}", ours["samples"], size_of(&path)?),
            &results,
        );
        let hottest = ours["functions"][0]["name"].as_str().unwrap_or("none");
        if !String::from_utf8_lossy(&results[1].output).contains(hottest) {
            return Err(format!("`jfr view` does not list `{hottest}`").into());
        }
    }
    Ok(())
}
