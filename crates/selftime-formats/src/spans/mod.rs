//! Distributed spans, one module a format. Each fills a [`Draft`] and gives it to the [`Builder`].

mod builder;
pub(super) mod console;
mod documents;
mod draft;
pub(super) mod jaeger;
mod messages;
mod otlp_blocks;
mod otlp_fast_span;
pub(super) mod otlp_json;
pub(super) mod otlp_protobuf;
mod stop;
mod values;
mod waiting;
pub(super) mod zipkin;

use self::builder::Builder;
use self::draft::{Draft, Resource};
use self::stop::{Step, Stop};
