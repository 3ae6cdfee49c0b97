//! Large traces with known answers.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::PathBuf;

use crate::Result;
use crate::measure::{Contender, directory};
use crate::synthetic::{self, Answer, Call, Shape, Workload, protobuf, writers};

pub struct Generated {
    pub path: String,
    pub answer: Answer,
}

fn paths(shape: &str, megabytes: u64) -> Result<[PathBuf; 2]> {
    let trace = directory()?.join(format!("{shape}-{megabytes}"));
    Ok([trace.with_extension("answer"), trace])
}

/// Generates the trace unless an earlier run has.
pub fn trace(shape: &str, megabytes: u64) -> Result<Generated> {
    let [answer, trace] = paths(shape, megabytes)?;
    if !answer.exists() {
        Contender::myself("", &["generate", shape, &megabytes.to_string()])?.run()?;
    }
    Ok(Generated {
        path: trace.display().to_string(),
        answer: serde_json::from_slice(&fs::read(answer)?)?,
    })
}

pub fn remove(shape: &str, megabytes: u64) -> Result<()> {
    Ok(paths(shape, megabytes)?.iter().try_for_each(fs::remove_file)?)
}

pub fn write(shape: &str, megabytes: u64) -> Result<()> {
    let [answer, trace] = paths(shape, megabytes)?;
    if shape == "kineto" {
        let mut out = BufWriter::new(File::create(trace)?);
        out.write_all(b"{\"traceEvents\": [\n")?;
        let figures = crate::questions::write_kineto(&mut out, megabytes)?;
        out.write_all(
            br#"{"name": "Record Window End", "ph": "i", "pid": "", "tid": "", "ts": 0}]}"#,
        )?;
        out.into_inner()?.sync_all()?;
        return Ok(fs::write(answer, serde_json::to_vec(&figures)?)?);
    }
    let whole_writer = crate::readers::writer(shape);
    let is_log = shape.starts_with("log");
    let is_json = whole_writer.is_none() && !is_log && shape != "perfetto";
    let (threads, calls, longest_step, first_time) = match shape {
        "log" | "log-as-array" => (1, 25_000, 100, 0),
        "b-e-one-track" | "x-by-end-one-track" => (1, 100_000, 2000, 250_000_000_000),
        "requests" => (16, 6, 2000, 250_000_000_000),
        "x-100-threads" => (100, 1000, 2000, 250_000_000_000),
        _ => (4, 25_000, 2000, 250_000_000_000),
    };
    let mut workload = Workload::new(
        1,
        Shape { functions: 4000, paths: 20_000, threads, calls, longest_step },
        first_time,
    );
    let each = |calls: &[Call], event: fn(&Call) -> String| {
        calls.iter().map(event).collect::<String>().into_bytes()
    };

    let mut out = BufWriter::new(File::create(trace)?);
    out.write_all(if is_json { b"[\n" } else { b"" })?;
    let (mut size, mut held, mut separator) = (0, Vec::new(), '[');
    while size < megabytes * 1_000_000 {
        let mut calls = workload.episode();
        if shape != "x-by-start" {
            calls.sort_by_key(|call| call.end);
        }
        let bytes = match shape {
            "log" | "log-as-array" => writers::log(&calls, |id| id.to_string()).into_bytes(),
            // The JSON is only measured, to end at the same call.
            _ if whole_writer.is_some() => writers::chrome_edges(&calls).into_bytes(),
            "b-e" | "b-e-one-track" => writers::chrome_edges(&calls).into_bytes(),
            "x-by-end" | "x-by-end-one-track" | "x-by-start" | "x-shuffled" | "x-100-threads" => {
                each(&calls, writers::chrome_complete)
            }
            "x-with-args" => each(&calls, writers::chrome_with_arguments),
            "x-pretty" => each(&calls, writers::chrome_pretty),
            "perfetto" => protobuf::perfetto(&calls),
            _ => return Err(format!("no shape `{shape}`").into()),
        };
        size += bytes.len() as u64;
        let is_held = shape == "x-shuffled" || whole_writer.is_some();
        match shape {
            _ if is_held => held.extend(calls),
            "log-as-array" => {
                for entry in str::from_utf8(&bytes)?.lines() {
                    write!(out, "{}\"{entry}\"", std::mem::replace(&mut separator, ','))?;
                }
            }
            _ => out.write_all(&bytes)?,
        }
    }
    if let Some(writer) = whole_writer {
        out.write_all(&writer(&held))?;
    } else {
        fastrand::Rng::with_seed(2).shuffle(&mut held);
        held.iter()
            .try_for_each(|call| out.write_all(writers::chrome_complete(call).as_bytes()))?;
    }
    out.write_all(if is_json {
        b"{\"name\":\"process_uptime_seconds\",\"ph\":\"M\",\"ts\":0,\"pid\":1,\"tid\":1}\n]\n"
    } else if shape == "log-as-array" {
        b"]\n"
    } else {
        b""
    })?;
    out.into_inner()?.sync_all()?;
    let name = |id: u32| if is_log { id.to_string() } else { synthetic::name(id) };
    Ok(fs::write(answer, serde_json::to_vec(&workload.answer(name))?)?)
}
