//! Runs every command that the README and the docs show, each page from top to bottom.
//!
//! - A `console` block holds commands after `$ `, each followed by all that it prints.
//! - A `sh` block, and a `run:` step of a `yaml` block, must succeed. They need other tools.
//! - A block marked `file=NAME` is written to that file.
#![cfg(unix)]

use std::fs;
use std::path::{Path, PathBuf};

use crate::support::{PROJECT, Run, Sandbox};

fn pages() -> Vec<(PathBuf, String)> {
    let docs = fs::read_dir(format!("{PROJECT}/docs")).unwrap().map(|entry| entry.unwrap().path());
    let mut pages: Vec<_> =
        docs.filter(|path| path.extension().is_some_and(|it| it == "md")).collect();
    // Scripts leave files behind, so their order must not be the file system's.
    pages.sort();
    let with_text = |path| (fs::read_to_string(&path).map(|text| (path, text))).unwrap();
    ["README.md", "CONTRIBUTING.md", "CHANGELOG.md"]
        .map(|it| Path::new(PROJECT).join(it))
        .into_iter()
        .chain(pages)
        .map(with_text)
        .collect()
}

/// The words after each opening fence, and the block.
fn blocks(page: &str) -> impl Iterator<Item = (&str, &str)> {
    page.split("\n```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap())
}

#[test]
fn each_console_block_prints_what_it_shows() {
    let mut commands = 0;
    for (path, page) in pages() {
        let sandbox = Sandbox::new();
        sandbox.shell(&format!("cp -r '{PROJECT}/samples' .")).ok();
        for (_, block) in blocks(&page).filter(|block| block.0 == "console") {
            for example in format!("\n{block}").split("\n$ ").skip(1) {
                let (command, shown) = example.split_once('\n').unwrap_or((example, ""));
                let printed = sandbox.shell(&format!("exec 2>&1; set +e; {command}")).out;
                assert!(printed.trim_end() == shown, "{path:?}: `{command}` prints:\n{printed}");
                commands += 1;
            }
        }
    }
    assert!(commands >= 20);
}

#[test]
fn each_link_between_pages_leads_somewhere() {
    for (path, page) in pages() {
        for link in page.split("](").skip(1).map(|rest| rest.split([')', '#']).next().unwrap()) {
            assert!(path.with_file_name(link).exists(), "{path:?}: {link}");
        }
    }
}

/// The scripts of a workflow's `run: |` steps.
fn steps(workflow: &str) -> Vec<String> {
    let script = |rest: &str| {
        let indent = &rest[..rest.len() - rest.trim_start().len()];
        rest.lines().map_while(|line| line.strip_prefix(indent)).collect::<Vec<_>>().join("\n")
    };
    workflow.split("run: |\n").skip(1).map(script).collect()
}

#[test]
fn the_workflow_gives_its_verdict_where_it_may_not_comment() {
    let page = fs::read_to_string(format!("{PROJECT}/docs/gate.md")).unwrap();
    let script = steps(&page).pop().unwrap();
    // May it comment, the exit code of `gh`, the last tick of the new runs, and the verdict.
    for (may_comment, answer, end, code) in [
        (true, 0, 100, 0),
        (false, 1, 100, 0),
        (false, 1, 200, 1),
        (true, 1, 100, 0),
        (true, 0, 200, 1),
    ] {
        let sandbox =
            Sandbox::new().with_program("gh", &format!("cp \"$5\" comment\nexit {answer}"));
        // It writes its recording where cProfile's hook would.
        let python = format!(
            r#"case $1 in base/*) end=100;; *) end={end};; esac
            [ -d "${{PYTHONPATH%%:*}}/recording" ] || exit 0
            echo f:start:0 f:end:$end > "${{PYTHONPATH%%:*}}/recording/log""#
        );
        let sandbox = sandbox.with_program("python3", &python);
        let variables = format!(
            "PATH=$PWD/bin:$PATH NUMBER=1 GITHUB_STEP_SUMMARY=summary MAY_COMMENT={may_comment}"
        );
        sandbox.shell(&format!("{variables}\n{script}")).exits(code);
        assert!(
            sandbox.text("summary").contains(["The gate passes", "The gate fails"][code as usize])
        );
        assert_eq!(
            fs::read(sandbox.path("comment")).ok(),
            may_comment.then(|| sandbox.read("summary"))
        );
    }
}

/// Runs the scripts in a copy of the project, which has a build directory of its own.
#[test]
#[ignore = "needs the tools that .ci/run installs, and builds the project again"]
fn each_script_succeeds() {
    let sandbox = Sandbox::new().with_program("gh", "grep -q '^|' \"$5\"");
    // With new dates, or a build from an earlier copy would pass for fresh and look for that one.
    let copy = format!("git -C '{PROJECT}' ls-files | tar -C '{PROJECT}' -cT - | tar -xm");
    let commit = "git -c user.name=test -c user.email=test@example.com commit -qm copy";
    sandbox
        .shell(&format!("{copy}; git init -q; git add -A; {commit}; {commit} --allow-empty"))
        .ok();
    // The benchmark of the page needs what `npm ci` has installed.
    std::os::unix::fs::symlink(format!("{PROJECT}/node_modules"), sandbox.path("node_modules"))
        .unwrap();
    let here = sandbox.path("").display().to_string();
    let environment = [
        ("CARGO_TARGET_DIR", concat!(env!("CARGO_TARGET_TMPDIR"), "/manual")),
        ("CARGO_INSTALL_ROOT", &here),
        ("SELFTIME_BENCH_MB", "3"),
        ("SELFTIME_BENCH_ROUNDS", "2"),
        ("SELFTIME_REPOSITORY", &format!("file://{here}")),
        ("NUMBER", "1"),
        ("MAY_COMMENT", "true"),
        ("GITHUB_STEP_SUMMARY", "summary.md"),
    ];
    for (path, page) in pages() {
        for (words, block) in blocks(&page) {
            let scripts = match (words, words.split_once("file=")) {
                (_, Some((_, name))) => {
                    sandbox.write(name, format!("{block}\n"));
                    continue;
                }
                // This test is itself a part of the tests that the README starts.
                ("sh", _) => vec![block.replace("cargo test --all-features", "")],
                ("yaml", _) => steps(block),
                _ => continue,
            };
            for script in scripts {
                let script = format!("PATH=$PWD/bin:$PATH\n{script}");
                let mut bash = sandbox.command("bash");
                let run = Run::of(bash.args(["-ceo", "pipefail", &script]).envs(environment));
                // The workflow gates a noisy program against itself, and may raise a false alarm.
                let is_verdict = words == "yaml" && run.err.contains("\nfailed: ");
                let code = Some(i32::from(is_verdict));
                assert!(run.code == code, "{path:?}:\n{script}\n{}\n{}", run.out, run.err);
            }
        }
    }
}
