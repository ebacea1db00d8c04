#pragma once
// Exporting a store: frames for Wireshark, or a view for a spreadsheet or a script.
// A path of "-" is standard output. A file appears whole or not at all, and only its owner can read it.
// Whatever goes wrong is a Failure.

#include "store/store.h"

namespace rdmascope {

enum class ExportFormat : std::uint8_t { pcap, pcapng, csv, json };

/// From "pcap", "pcapng", "csv" or "json".
std::optional<ExportFormat> export_format_named(std::string_view name);

/// The part of a store to export. What is set must all hold.
struct ExportSelection {
    std::vector<SnapshotId> snapshots; ///< All, if empty.
    Text device;
    Number qpn;
    Text finding; ///< A rule's name or a finding's id: the QPs, CQs and contexts that it is about.
};

/// The kinds of frame that go into a pcap or pcapng file.
struct FrameKinds {
    bool packets = true; ///< The `packets` view.
    bool rebuilt = true; ///< Packets rebuilt from send requests and error completions.
    bool records = true; ///< The raw structs, for the Lua dissector.
};

/// From a list such as "packets,rebuilt".
FrameKinds frame_kinds_named(std::string_view names);

struct ExportOptions {
    ExportFormat format = ExportFormat::pcapng;
    ExportSelection selection;

    /// If empty, JSON has every view, and CSV the main one that has rows.
    std::string view;

    FrameKinds frames;
    bool payload = false;              ///< Rebuilt packets carry their data where it is known, and not zeros.
    std::uint64_t max_packets = 16384; ///< Of one request: a longer one loses its middle. 0 is no limit.

    /// Called often with the frames or rows written so far; it may throw Cancelled.
    std::function<void(std::uint64_t written)> progress;
};

struct ExportReport {
    std::uint64_t written = 0; ///< Frames or rows.
    /// What the user must be told: what is rebuilt, stood in for or left out. Untrusted text.
    std::vector<std::string> notes;
};

ExportReport export_store(const Store& store, const ExportOptions& options, const std::string& path);

/// The rows of any query as CSV or JSON. Of the options, `format` and `progress` count.
ExportReport export_query(Query query, const ExportOptions& options, const std::string& path);

/// Writes the Wireshark plugin that dissects record frames: every layout that the program knows and, given a store,
/// those that it took from a kernel's types.
void export_dissector(const Store* store, const std::string& path);

} // namespace rdmascope
