use selftime_core::input::Source;

use super::*;

/// Arrays of random pieces, each with whether a JSON library takes it.
fn random_arrays() -> impl Iterator<Item = (String, bool)> {
    let pieces = r#"{ } [ ] [ ] , , : "k": {"k": "\"\\" "\"}" " 0 12 - . e E+ true null x"#;
    let (pieces, mut random): (Vec<_>, _) =
        (pieces.split(' ').collect(), fastrand::Rng::with_seed(1));
    (0..200_000).map(move |_| {
        let inner: String =
            (0..random.usize(..7)).map(|_| pieces[random.usize(..pieces.len())]).collect();
        // The blanks bring some of the pieces within reach of the vector instructions.
        let text = format!("[ {inner}{}]", " ".repeat(random.usize(..20)));
        let is_valid = serde_json::from_str::<&serde_json::value::RawValue>(&text).is_ok();
        (text, is_valid)
    })
}

fn skipped_length(text: &[u8]) -> Option<usize> {
    let mut source = Source::plain(text, 0);
    skip(&mut source).ok().map(|()| source.offset() as usize)
}

#[test]
fn agrees_with_a_json_library_where_no_allowance_applies() {
    let mut valid = 0;
    for (text, is_valid) in
        random_arrays().filter(|(text, is_valid)| *is_valid || !text.contains('\\'))
    {
        assert_eq!(value_length(text.as_bytes()) == Ok(text.len()), is_valid, "{text}");
        if is_valid {
            valid += 1;
            let prefix = &text.as_bytes()[..valid % text.len()];
            assert_eq!(value_length(prefix), Err(Flaw::Incomplete), "{text}");
        }
    }
    assert!(valid > 30_000);
}

#[test]
fn skipping_ends_where_scanning_does() {
    let values = random_arrays().filter(|(text, _)| text.contains('"')).take(40_000);
    let mut compared = 0;
    for text in values.map(|(text, _)| text + ",\"next\":1}") {
        if let Ok(length) = value_length(text.as_bytes()) {
            compared += 1;
            assert_eq!(skipped_length(text.as_bytes()), Some(length), "{text}");
        }
    }
    assert!(compared > 500, "{compared}");
}

#[test]
fn a_string_may_end_in_a_bare_backslash_wherever_a_read_ends() {
    for filler in (64 << 10) - 30..(64 << 10) {
        let value = format!(r#"[{{"a":"{}","b":"C:\dir\"}},"x\"]"]"#, "x".repeat(filler));
        let text = format!("{value},1]");
        assert_eq!(value_length(text.as_bytes()), Ok(value.len()));
        assert_eq!(skipped_length(text.as_bytes()), Some(value.len()));
    }
}

#[test]
fn strings_say_what_their_writer_meant() {
    let cases: [(&[u8], &str); 9] = [
        (br#""a\n\"\\\/\u00e9\ud83d\ude00""#, "a\n\"\\/é😀"),
        (br#""cut \ud83d""#, "cut \u{FFFD}"),
        (br#""C:\dir""#, r"C:\dir"),
        (br#""a\new\path""#, r"a\new\path"),
        (br#""C:\users\u+123""#, r"C:\users\u+123"),
        (br#""C:\temp\""#, r"C:\temp\"),
        (br#""{\"a\":\"b\"}""#, r#"{"a":"b"}"#),
        (b"\"caf\xE9\"", "caf\u{FFFD}"),
        (b"null", ""),
    ];
    for (token, meant) in cases {
        for after in [&b"}"[..], br#","z":1}"#] {
            let object = [br#"{"n\u0061me":"#, token, after].concat();
            assert_eq!(text(pick(&object, ["name"])[0]), meant);
        }
    }
}
