#include "cluster.h"

#include "base/text.h"
#include "query/completeness.h"
#include "query/wording.h"

namespace rdmascope::testing {
namespace {

std::string address_of(int host) {
    return "::ffff:192.0.2." + std::to_string(host);
}

} // namespace

Host::Host(int number, int seconds, const char* kind) : number_(number) {
    info = {.source = "/var/crash/of-node" + std::to_string(number), .kind = kind};
    if (info.kind == "log")
        return;
    info.host = "node" + std::to_string(number);
    info.taken_at = utc_text(1'800'000'000 + seconds);
    info.uptime = 1000 + seconds;
    device = &add<Device>();
    device->node_guid = guid_text(0x0002c90300aa0000 + number);
    device->pci_address = "0000:3b:00.0";
    port = &add<Port>();
    port->port = 1;
    port->state = "ACTIVE";
    Gid& gid = add<Gid>();
    gid.port = 1;
    gid.gid = address_of(number);
}

QueuePair& Host::qp(std::uint64_t qpn, int peer_host, std::uint64_t dest_qpn) {
    auto& row = add<QueuePair>();
    row.port = row.pdn = row.rq_outstanding = 1;
    row.qpn = row.send_cqn = row.recv_cqn = qpn;
    row.type = "RC";
    row.state = "RTS";
    row.pid = 7;
    row.comm = "job";
    row.sq_outstanding = 0;
    row.dest_qpn = dest_qpn;
    row.sgid = address_of(number_);
    row.dgid = address_of(peer_host);
    return row;
}

WorkRequest& Host::send(QueuePair& qp, const char* opcode, const char* state) {
    auto& row = add<WorkRequest>();
    row.qpn = qp.qpn;
    row.queue = "send";
    row.seq = row.slot = row.wqe_index = row.wr_id = rows.size();
    row.state = state;
    row.opcode = opcode;
    row.length = 64;
    row.signalled = row.num_sge = 1;
    qp.sq_outstanding = qp.sq_outstanding.value_or(0) + (row.state == entry_state::outstanding ? 1 : 0);
    return row;
}

Completion& Host::complete(const WorkRequest& request, const char* status) {
    auto& row = add<Completion>();
    row.qpn = row.cqn = request.qpn;
    row.seq = row.slot = rows.size();
    row.state = entry_state::pending;
    row.status = status;
    row.side = request.queue;
    row.wr_id = request.wr_id;
    row.wqe_index = request.wqe_index;
    return row;
}

WorkRequest& Host::fail(QueuePair& qp, const char* opcode, const char* status) {
    WorkRequest& request = send(qp, opcode, entry_state::done);
    complete(request, status);
    qp.state = "ERR";
    return request;
}

Completion& Host::log(const char* status, Number qpn) {
    auto& row = add<Completion>();
    row.state = entry_state::logged;
    row.status = status;
    row.qpn = qpn;
    row.origin = info.source;
    row.line = row.seq = rows.size();
    return row;
}

MemoryRegion& Host::region(std::uint64_t key, const char* access) {
    auto& row = add<MemoryRegion>();
    row.mrn = rows.size();
    row.lkey = row.rkey = key;
    row.iova = 0x7f1234560000;
    row.length = 4096;
    row.access = access;
    row.pdn = 1;
    return row;
}

void Host::counter(const char* name, std::uint64_t value) {
    auto& row = add<Counter>();
    row.port = 1;
    row.name = name;
    row.value = value;
}

void Host::cover(const char* part, const char* reason, const Text& of_device) {
    auto& row = add<Coverage>();
    row.part = part;
    row.device = of_device;
    row.state = reason != nullptr ? "partial" : "whole";
    row.reason = reason != nullptr ? Text(reason) : Text();
}

Cluster::Cluster(std::initializer_list<Host> hosts) {
    for (const Host& host : hosts)
        add(host);
}

SnapshotId Cluster::add_together(const std::vector<Host>& hosts) {
    std::vector<SnapshotId> added;
    added.reserve(hosts.size());
    for (const Host& host : hosts)
        added.push_back(writer_.add_snapshot([&](Sink& sink) {
            sink.snapshot() = host.info;
            for (const auto& row : host.rows)
                sink.add(*row);
        }));
    for (const SnapshotId snapshot : added)
        writer_.extend_snapshot(snapshot, [rows = inferred_coverage(store(), snapshot)](Sink& sink) {
            for (const Coverage& row : rows)
                sink.add(row);
        });
    checker_.check(added);
    return added.back();
}

std::vector<Stored<Finding>> Cluster::findings(const std::string& rule) const {
    std::vector<Stored<Finding>> found;
    for (const Snapshot& snapshot : store().snapshots())
        for (const auto& finding : store().all<Finding>(snapshot.id, "rule = ?", {rule}))
            found.push_back(finding);
    return found;
}

std::string Cluster::verdict(const std::string& rule) const {
    std::vector<std::string> parts;
    for (const Finding& found : findings(rule))
        parts.push_back(joined({found.severity.value_or(""), detail_text(found, "cause").value_or("")}, "/"));
    return joined(parts, ", ");
}

Stored<Finding> Cluster::finding(const std::string& rule) const {
    const auto found = findings(rule);
    REQUIRE(found.size() == 1);
    return found.front();
}

} // namespace rdmascope::testing
