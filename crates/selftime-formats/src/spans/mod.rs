//! Distributed spans, one module a format. Each fills a [`Draft`] and gives it to the [`Builder`].

mod builder;
pub(crate) mod console;
mod documents;
mod draft;
pub(crate) mod jaeger;
mod messages;
mod otlp_blocks;
mod otlp_fast_span;
pub(crate) mod otlp_json;
pub(crate) mod otlp_protobuf;
mod record_fields;
pub(crate) mod records;
mod values;
mod waiting;
pub(crate) mod zipkin;

use self::builder::Builder;
use self::draft::{Draft, Resource};
