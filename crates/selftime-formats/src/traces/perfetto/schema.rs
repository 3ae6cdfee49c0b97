//! The field numbers and constants of Perfetto's messages, named as in its `.proto` files.

pub mod trace {
    pub const PACKET: u64 = 1;
}

pub mod trace_packet {
    pub const FTRACE_EVENTS: u64 = 1;
    pub const PROCESS_TREE: u64 = 2;
    pub const TRUSTED_UID: u64 = 3;
    pub const CLOCK_SNAPSHOT: u64 = 6;
    pub const TIMESTAMP: u64 = 8;
    pub const TRUSTED_PACKET_SEQUENCE_ID: u64 = 10;
    pub const TRACK_EVENT: u64 = 11;
    pub const INTERNED_DATA: u64 = 12;
    pub const SEQUENCE_FLAGS: u64 = 13;
    pub const FTRACE_STATS: u64 = 34;
    pub const TRACE_STATS: u64 = 35;
    pub const INCREMENTAL_STATE_CLEARED: u64 = 41;
    pub const PREVIOUS_PACKET_DROPPED: u64 = 42;
    pub const PROCESS_DESCRIPTOR: u64 = 43;
    pub const THREAD_DESCRIPTOR: u64 = 44;
    pub const COMPRESSED_PACKETS: u64 = 50;
    pub const TIMESTAMP_CLOCK_ID: u64 = 58;
    pub const TRACE_PACKET_DEFAULTS: u64 = 59;
    pub const TRACK_DESCRIPTOR: u64 = 60;
    pub const TRUSTED_PID: u64 = 79;
    pub const FIRST_PACKET_ON_SEQUENCE: u64 = 87;
    pub const MACHINE_ID: u64 = 98;
    pub const ZSTD_COMPRESSED_PACKETS: u64 = 133;

    // The bits of `SEQUENCE_FLAGS`.
    pub const SEQ_INCREMENTAL_STATE_CLEARED: u64 = 1;
    pub const SEQ_NEEDS_INCREMENTAL_STATE: u64 = 2;
}

pub mod packet_defaults {
    pub const TRACK_EVENT_DEFAULTS: u64 = 11;
    pub const TIMESTAMP_CLOCK_ID: u64 = 58;
}

pub mod event_defaults {
    pub const TRACK_UUID: u64 = 11;
    pub const EXTRA_COUNTER_TRACK_UUIDS: u64 = 31;
}

pub mod track_event {
    pub const TIMESTAMP_DELTA_US: u64 = 1;
    pub const THREAD_TIME_DELTA_US: u64 = 2;
    pub const CATEGORY_IIDS: u64 = 3;
    pub const DEBUG_ANNOTATIONS: u64 = 4;
    pub const LEGACY_EVENT: u64 = 6;
    pub const TYPE: u64 = 9;
    pub const NAME_IID: u64 = 10;
    pub const TRACK_UUID: u64 = 11;
    pub const EXTRA_COUNTER_VALUES: u64 = 12;
    pub const TIMESTAMP_ABSOLUTE_US: u64 = 16;
    pub const THREAD_TIME_ABSOLUTE_US: u64 = 17;
    pub const CATEGORIES: u64 = 22;
    pub const NAME: u64 = 23;
    pub const COUNTER_VALUE: u64 = 30;
    pub const EXTRA_COUNTER_TRACK_UUIDS: u64 = 31;

    // The values of `TYPE`.
    pub const TYPE_SLICE_BEGIN: u64 = 1;
    pub const TYPE_SLICE_END: u64 = 2;
}

pub mod legacy_event {
    pub const NAME_IID: u64 = 1;
    pub const PHASE: u64 = 2;
    pub const DURATION_US: u64 = 3;
    pub const THREAD_DURATION_US: u64 = 4;
    pub const UNSCOPED_ID: u64 = 6;
    pub const LOCAL_ID: u64 = 10;
    pub const GLOBAL_ID: u64 = 11;
    pub const PID_OVERRIDE: u64 = 18;
    pub const TID_OVERRIDE: u64 = 19;
}

pub mod debug_annotation {
    pub const NAME_IID: u64 = 1;
    pub const BOOL_VALUE: u64 = 2;
    pub const UINT_VALUE: u64 = 3;
    pub const INT_VALUE: u64 = 4;
    pub const DOUBLE_VALUE: u64 = 5;
    pub const STRING_VALUE: u64 = 6;
    pub const LEGACY_JSON_VALUE: u64 = 9;
    pub const NAME: u64 = 10;
    pub const STRING_VALUE_IID: u64 = 17;
}

pub mod interned_data {
    pub const EVENT_CATEGORIES: u64 = 1;
    pub const EVENT_NAMES: u64 = 2;
    pub const DEBUG_ANNOTATION_NAMES: u64 = 3;
    pub const DEBUG_ANNOTATION_STRING_VALUES: u64 = 29;
}

/// An entry of any table of `interned_data`.
pub mod interned_text {
    pub const IID: u64 = 1;
    pub const TEXT: u64 = 2;
}

pub mod track_descriptor {
    pub const UUID: u64 = 1;
    pub const NAME: u64 = 2;
    pub const PROCESS: u64 = 3;
    pub const THREAD: u64 = 4;
    pub const PARENT_UUID: u64 = 5;
    pub const COUNTER: u64 = 8;
    pub const STATIC_NAME: u64 = 10;
    pub const ATRACE_NAME: u64 = 13;
}

pub mod counter_descriptor {
    pub const TYPE: u64 = 1;
    pub const UNIT_MULTIPLIER: u64 = 4;
    pub const IS_INCREMENTAL: u64 = 5;

    // A value of `TYPE`.
    pub const COUNTER_THREAD_TIME_NS: u64 = 1;
}

pub mod thread_descriptor {
    pub const PID: u64 = 1;
    pub const TID: u64 = 2;
    pub const THREAD_NAME: u64 = 5;
    pub const REFERENCE_TIMESTAMP_US: u64 = 6;
    pub const REFERENCE_THREAD_TIME_US: u64 = 7;
}

pub mod process_descriptor {
    pub const PID: u64 = 1;
    pub const CMDLINE: u64 = 2;
    pub const PROCESS_NAME: u64 = 6;
}

pub mod clock_snapshot {
    pub const CLOCKS: u64 = 1;
    pub const PRIMARY_TRACE_CLOCK: u64 = 2;
}

pub mod clock {
    pub const CLOCK_ID: u64 = 1;
    pub const TIMESTAMP: u64 = 2;
    pub const IS_INCREMENTAL: u64 = 3;
    pub const UNIT_MULTIPLIER_NS: u64 = 4;
}

pub mod clock_id {
    pub const MONOTONIC: u64 = 3;
    pub const MONOTONIC_RAW: u64 = 5;
    pub const BOOTTIME: u64 = 6;
    /// Each sequence has its own clocks of these ids.
    pub const SEQUENCE_SCOPED: std::ops::Range<u64> = 64..128;
}

pub mod ftrace_bundle {
    pub const CPU: u64 = 1;
    pub const EVENT: u64 = 2;
    pub const LOST_EVENTS: u64 = 3;
    pub const COMPACT_SCHED: u64 = 4;
    pub const FTRACE_CLOCK: u64 = 5;
    pub const FTRACE_TIMESTAMP: u64 = 6;
    pub const BOOT_TIMESTAMP: u64 = 7;
    pub const LAST_READ_EVENT_TIMESTAMP: u64 = 9;
    pub const PREVIOUS_BUNDLE_END_TIMESTAMP: u64 = 10;

    // Values of `FTRACE_CLOCK`. The first means the boot clock.
    pub const FTRACE_CLOCK_UNSPECIFIED: u64 = 0;
    pub const FTRACE_CLOCK_MONO_RAW: u64 = 4;
}

pub mod ftrace_event {
    pub const TIMESTAMP: u64 = 1;
    /// The kernel's word for a thread's id.
    pub const PID: u64 = 2;
    pub const PRINT: u64 = 3;
    pub const SCHED_SWITCH: u64 = 4;
}

pub mod sched_switch {
    pub const PREV_PID: u64 = 2;
    pub const NEXT_PID: u64 = 6;
}

pub mod compact_sched {
    /// Each is the difference from the one before.
    pub const SWITCH_TIMESTAMP: u64 = 1;
    pub const SWITCH_NEXT_PID: u64 = 3;
}

pub mod print_event {
    pub const BUF: u64 = 2;
}

pub mod process_tree {
    pub const PROCESSES: u64 = 1;
    pub const THREADS: u64 = 2;
}

pub mod tree_process {
    pub const PID: u64 = 1;
    pub const CMDLINE: u64 = 3;
    pub const NSPID: u64 = 6;
}

pub mod tree_thread {
    pub const TID: u64 = 1;
    pub const NAME: u64 = 2;
    pub const TGID: u64 = 3;
    pub const NSTID: u64 = 4;
}

pub mod trace_stats {
    pub const BUFFER_STATS: u64 = 1;
}

pub mod buffer_stats {
    pub const CHUNKS_OVERWRITTEN: u64 = 3;
    pub const CHUNKS_DISCARDED: u64 = 18;
    pub const TRACE_WRITER_PACKET_LOSS: u64 = 19;
}

pub mod ftrace_stats {
    pub const PHASE: u64 = 1;
    pub const CPU_STATS: u64 = 2;

    // The values of `PHASE`.
    pub const START_OF_TRACE: u64 = 1;
    pub const END_OF_TRACE: u64 = 2;
}

pub mod ftrace_cpu_stats {
    pub const OVERRUN: u64 = 3;
    pub const COMMIT_OVERRUN: u64 = 4;
    pub const DROPPED_EVENTS: u64 = 8;
}
