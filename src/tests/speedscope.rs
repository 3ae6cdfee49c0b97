//! However speedscope's events are spelt, the fast path reads them as the plain one does.

use super::for_each_seed;
use crate::crosscheck::check_with;
use selftime_core::base::options::Options;

#[test]
fn every_spelling_reads_alike_on_every_path() {
    const UNITS: [&str; 5] = ["none", "nanoseconds", "microseconds", "milliseconds", "seconds"];
    const ODD: [&str; 9] =
        ["-1", "1e1", "01", "1.", "1.50", "\"]\\\"\"", "[[1]]", "99999999999999999", "1.00"];
    for_each_seed(300, |random| {
        let (unit, blank) = (UNITS[random.usize(..5)], ["", " ", "\n      "][random.usize(..3)]);
        let (mut order, whole_digits) = ([0, 1, 2], random.usize(1..11));
        random.shuffle(&mut order);
        let events = (0..60).map(|_| {
            let mut at = random.u64(..10u64.pow(whole_digits as u32 - 1)).to_string();
            if unit != "none" && random.bool() {
                at.push('.');
                at.extend((0..random.usize(1..35)).map(|_| random.digit(10)));
            }
            let kind = ["\"O\"", "\"C\""][random.usize(..2)];
            let frame = ["0", "1", "1.0", "2"][random.usize(..4)];
            let mut members = [("type", kind), ("frame", frame), ("at", &at)];
            if random.u8(..100) == 0 {
                members[random.usize(..3)].1 = ODD[random.usize(..ODD.len())];
            }
            let member = |index: usize| {
                format!("{blank}\"{}\":{blank}{}", members[index].0, members[index].1)
            };
            format!("{{{}{blank}}}", order.map(member).join(","))
        });
        let events = format!("\"events\":[{}]", events.collect::<Vec<_>>().join(","));
        let mut profile = [format!("\"unit\":\"{unit}\""), events];
        random.shuffle(&mut profile);
        let frames = r#""shared":{"frames":[{"name":"a"},{"name":"b"}]}"#;
        let mut document = [frames.to_owned(), format!("\"profiles\":[{{{}}}]", profile.join(","))];
        random.shuffle(&mut document);
        let text = format!("{{{}}}", document.join(","));
        let profile = check_with(text.as_bytes(), &Options::default());
        assert!(profile.is_some() || ODD.iter().any(|odd| text.contains(odd)), "{text}");
    });
}
