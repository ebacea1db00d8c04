#include "tshark.h"

#include "wiring.h"

#include <sstream>

namespace rdmascope::testing {

Lines split(const std::string& text, char separator) {
    Lines lines;
    std::istringstream stream(text);
    for (std::string line; std::getline(stream, line, separator);)
        lines.push_back(line);
    return lines;
}

Lines tshark(const std::string& file, const std::string& filter, const std::string& fields, const Lines& options) {
    // Wireshark takes short sends for RPC, and then calls them malformed.
    Lines command{"tshark", "-nr", file, "--disable-protocol", "rpcordma", "-Y", filter, "-Tfields", "-Eseparator=/s"};
    command.insert(command.end(), options.begin(), options.end());
    for (const std::string& field : split(fields, ' '))
        command.push_back("-e" + (field.starts_with("ib.") ? "infiniband" + field.substr(2) : field));
    const Outcome outcome = run_program(command);
    INFO(outcome.err);
    REQUIRE(outcome.status == 0);
    REQUIRE_FALSE(contains(outcome.err, "Lua"));
    return split(outcome.out);
}

Lines ask(const std::string& store, const std::string& sql) {
    const Store opened(store);
    Lines lines;
    for (Query row = opened.query(sql); row.next();) {
        std::string& line = lines.emplace_back();
        for (std::size_t i = 0; i < row.columns().size(); ++i)
            line += (i == 0 ? "" : " ") + to_text(row[i]);
    }
    return lines;
}

std::string succeed(const Lines& arguments) {
    const Outcome outcome = run_rdmascope(arguments);
    INFO(outcome.err);
    REQUIRE(outcome.status == 0);
    return outcome.err;
}

bool contains(const std::string& text, const std::string& part) {
    return text.find(part) != std::string::npos;
}

std::string make_store(const Scratch& scratch, const std::function<void(Sink&)>& fill, const std::string& name) {
    StoreWriter writer(scratch.path(name));
    record_snapshot(writer, {}, fill);
    return scratch.path(name);
}

QueuePair connected_qp(std::uint64_t qpn) {
    QueuePair qp;
    qp.device = "dev0";
    qp.port = 1;
    qp.qpn = qpn;
    qp.type = "RC";
    qp.state = "RTS";
    qp.dest_qpn = qpn + 100;
    qp.mtu = 256;
    qp.transport = "RoCEv2";
    qp.sgid = "::ffff:192.0.2.1";
    qp.dgid = "::ffff:192.0.2.2";
    qp.smac = "02:00:00:00:00:01";
    qp.dmac = "02:00:00:00:00:02";
    qp.hop_limit = 64;
    qp.traffic_class = 0;
    qp.udp_sport = 50000;
    qp.pkey = 0xffff;
    return qp;
}

WorkRequest send_request(const QueuePair& qp, std::uint64_t seq, const char* opcode, std::uint64_t length,
                         Number first_psn) {
    WorkRequest request;
    request.device = qp.device;
    request.port = qp.port;
    request.qpn = qp.qpn;
    request.queue = "send";
    request.seq = request.slot = seq;
    request.state = entry_state::done;
    request.opcode = opcode;
    request.wr_id = 0xa0 + seq;
    request.length = length;
    request.remote_addr = 0x7000;
    request.rkey = 0x11;
    request.imm = 0xcafe;
    request.swap_add = 5;
    request.compare = 6;
    request.first_psn = first_psn;
    return request;
}

} // namespace rdmascope::testing
