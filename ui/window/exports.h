#pragma once
// What leaves the window: files for Wireshark, spreadsheets and tickets.

#include "common/session.h"
#include "jobs.h"

namespace rdmascope::ui {

enum class ExportKind : std::uint8_t { html, pcapng, pcap, json, csv, redacted_store };

/// Asks what and where, starting at `kind`.
void ask_to_export(QWidget* parent, Session& session, Jobs& jobs, ExportKind kind);

/// The current snapshot, or only the QP whose page is shown.
void open_in_wireshark(Session& session, Jobs& jobs);

} // namespace rdmascope::ui
