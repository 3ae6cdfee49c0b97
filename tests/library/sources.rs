//! Rules for the library's source files that the compiler does not check.

use std::fs;
use std::path::Path;

use regex::Regex;
use walkdir::WalkDir;

/// Each may use only those before it.
const FOLDERS: [&str; 11] = [
    "base", "profile", "walk", "order", "collect", "input", "read", "analyze", "compare", "export",
    "layer",
];

/// Each file's path and its code, without comments and tests.
fn code_in(folder: &str) -> Vec<(String, String)> {
    let entries = WalkDir::new(Path::new("src").join(folder)).into_iter().map(Result::unwrap);
    let paths = entries.map(walkdir::DirEntry::into_path);
    let sources =
        paths.filter(|it| it.extension().is_some_and(|it| it == "rs") && !it.ends_with("tests.rs"));
    let tests = Regex::new(r"(?s)#\[cfg\(test\)\]\s+mod tests \{.*").unwrap();
    let comments = Regex::new(r"(?m)^\s*//.*").unwrap();
    let code = sources.map(|path| {
        let text = fs::read_to_string(&path).unwrap();
        (path.display().to_string(), comments.replace_all(&tests.replace(&text, ""), "").into())
    });
    code.collect()
}

#[test]
fn each_folder_uses_only_those_before_it() {
    for entry in fs::read_dir("src").unwrap().map(Result::unwrap).filter(|it| it.path().is_dir()) {
        let is_known = FOLDERS.iter().chain(&["bin", "tests"]).any(|it| entry.file_name() == *it);
        assert!(is_known, "give {:?} its place in the order", entry.path());
    }
    let module = Regex::new(r"crate::([a-z_]+)").unwrap();
    for (place, folder) in FOLDERS.iter().enumerate() {
        for (path, code) in code_in(folder) {
            for used in module.captures_iter(&code) {
                assert!(FOLDERS[..=place].contains(&&used[1]), "{path} uses {}", &used[0]);
            }
        }
    }
}

#[test]
fn the_library_names_no_flag_of_the_command() {
    let field = Regex::new(r#"#\[arg\(.*?long(?: = "(.+?)")?.*\]\s+(?:pub )?(\w+):"#).unwrap();
    let arguments: String = code_in("bin").into_iter().map(|(_, code)| code).collect();
    let flags: Vec<_> = field
        .captures_iter(&arguments)
        .map(|found| found.get(1).map_or(&found[2], |it| it.as_str()).replace('_', "-"))
        .collect();
    assert!(
        ["async", "wrap-bits", "fail-over"].iter().all(|it| flags.iter().any(|flag| flag == it))
    );
    // A command line in backticks is another program's.
    let (flag, quoted) = (format!(r"--({})[^\w-]", flags.join("|")), r"`[a-z][^`\n]*`");
    let [flag, quoted] = [&*flag, quoted].map(|pattern| Regex::new(pattern).unwrap());
    for (path, code) in FOLDERS.into_iter().flat_map(code_in) {
        let code = quoted.replace_all(&code, "");
        assert_eq!(flag.find(&code).map(|found| found.as_str()), None, "in {path}");
    }
}
