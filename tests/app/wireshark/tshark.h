#pragma once
// Stores made of rows, and what the real tshark makes of their exports.

#include "model/queue_pair.h"
#include "store/writer.h"
#include "support/catch.h"
#include "support/scratch.h"

namespace rdmascope::testing {

using Lines = std::vector<std::string>;

Lines split(const std::string& text, char separator = '\n');

/// One line for each frame that passes the filter: its fields, separated by spaces. "ib." is short for "infiniband.".
Lines tshark(const std::string& file, const std::string& filter, const std::string& fields, const Lines& options = {});

/// One line for each row: its cells, separated by spaces.
Lines ask(const std::string& store, const std::string& sql);

/// Runs rdmascope, which must succeed, and returns what it said on standard error.
std::string succeed(const Lines& arguments);

bool contains(const std::string& text, const std::string& part);

/// Adds a snapshot, checked as an import would be, and returns the store's path.
std::string make_store(const Scratch& scratch, const std::function<void(Sink&)>& fill,
                       const std::string& name = "x.rdmascope");

/// dev0's QP `qpn` at 192.0.2.1, connected to QP `qpn` + 100 at 192.0.2.2, with an MTU of 256.
QueuePair connected_qp(std::uint64_t qpn);
WorkRequest send_request(const QueuePair& qp, std::uint64_t seq, const char* opcode, std::uint64_t length,
                         Number first_psn = {});

} // namespace rdmascope::testing
