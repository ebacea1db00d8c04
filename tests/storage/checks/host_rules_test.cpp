#include "cluster.h"

#include "model/event.h"
#include "model/fault.h"
#include "model/packet.h"
#include "query/log_time.h"
#include "report/job.h"

using namespace rdmascope;
using namespace rdmascope::testing;

namespace {

Host log_of(const char* host, const char* peer, const char* time, const char* status = "RETRY_EXC_ERR") {
    Host log(1, 0, "log");
    Completion& error = log.log(status, 10);
    error.host = host;
    error.peer = peer;
    error.time = time;
    return log;
}

} // namespace

TEST_CASE("growth is a leak if it goes on for long; a job that starts is not") {
    const auto with = [](int seconds, std::uint64_t count) {
        Host host(1, seconds);
        for (std::uint64_t qpn = 2; qpn < count + 2; ++qpn)
            host.qp(qpn, 2, qpn);
        return host;
    };
    CHECK(verdict("object-leak", {with(0, 10), with(600, 70), with(1200, 130)}) == "warning/qps");
    CHECK(verdict("object-leak", {with(0, 10), with(1, 70), with(2, 130)}) == "info/qps");
    CHECK(verdict("object-leak", {with(0, 10), with(600, 130), with(1200, 130)}).empty());
}

TEST_CASE("firmware faults are errors until the adapter recovers") {
    Host host(1);
    auto& fault = host.add<HealthReport>();
    fault.state = "error";
    fault.family = "mlx5";
    fault.syndrome = 0x10;
    CHECK(verdict("firmware-health", {host}) == "error/error");
    CHECK_THAT(Cluster{host}.summary("firmware-health"), ContainsSubstring("too hot"));
    host.add<HealthReport>().state = "recovered";
    CHECK(verdict("firmware-health", {host}) == "warning/error");
}

TEST_CASE("commands that time out are told from those that are refused") {
    Host host(1);
    auto& command = host.add<CommandFailure>();
    command.command = "CREATE_QP";
    command.outcome = "timeout";
    CHECK(verdict("command-timeout", {host}) == "error/timeout");
    CHECK(verdict("command-failed", {host}).empty());
    command.outcome = "failed";
    CHECK(verdict("command-timeout", {host}).empty());
    CHECK(verdict("command-failed", {host}) == "error/CREATE_QP");
}

TEST_CASE("a PCIe link is degraded below what both the adapter and its slot can do") {
    Host host(1);
    host.device->pcie_max_width = 16;
    host.device->pcie_speed = host.device->pcie_max_speed = 16;
    for (const std::uint64_t width : {0, 16, 8}) {
        host.device->pcie_width = width;
        CHECK(verdict("pcie-degraded", {host}) == (width == 8 ? "warning" : ""));
    }
    host.port->rate = 100;
    CHECK(verdict("pcie-degraded", {host}) == "info");
    host.port->rate = 200;
    CHECK_THAT(Cluster{host}.summary("pcie-degraded"), ContainsSubstring("slower than its port"));
    host.device->pcie_slot_max_width = 8;
    CHECK(verdict("pcie-degraded", {host}) == "info/slot-limit");
    host.device->pcie_slot_max_width = 16;
    CHECK(verdict("pcie-degraded", {host}) == "warning/below-slot");
}

TEST_CASE("a port that is down is a warning unless another can take its place") {
    Host host(1);
    CHECK(verdict("port-down", {host}).empty());
    host.device->driver = "mlx5";
    host.port->state = "DOWN";
    CHECK(verdict("port-down", {host}) == "warning/no-link");
    auto& other = host.add<Device>();
    auto& spare = host.add<Port>();
    other.device = spare.device = "hca1";
    other.driver = "siw";
    spare.state = "ACTIVE";
    CHECK(verdict("port-down", {host}) == "warning/no-link"); // It has an address, so it is meant to work.
    other.driver = "mlx5";
    CHECK(verdict("port-down", {host}) == "info/unused");
    host.port->state = "INIT";
    CHECK(verdict("port-down", {host}) == "warning/no-subnet-manager");
    host.port->state = "DOWN";
    host.send(host.qp(10, 2, 20));
    CHECK(verdict("port-down", {host}) == "warning/no-link");
}

TEST_CASE("an IOMMU fault is an error next to an error completion") {
    Host host(1);
    auto& fault = host.add<IommuFault>();
    fault.device = "3b:00.0";
    fault.time = "100.5";
    Completion& error = host.log("LOC_PROT_ERR", 10);
    error.time = "100.7";
    CHECK(verdict("iommu-fault", {host}) == "error");
    error.time = "900.0";
    CHECK(verdict("iommu-fault", {host}) == "warning");
    fault.device = "0000:00:02.0";
    CHECK(verdict("iommu-fault", {host}) == "info");
}

TEST_CASE("an event that was handled long ago weighs less") {
    Host host(1);
    auto& event = host.add<Event>();
    event.name = "CQ_ERROR";
    event.severity = "error";
    event.state = "pending";
    CHECK(verdict("async-event", {host}) == "error/CQ_ERROR");
    event.state = "consumed";
    CHECK(verdict("async-event", {host}) == "warning/CQ_ERROR");
    event.severity = "info";
    CHECK(verdict("async-event", {host}).empty());
}

TEST_CASE("the host that most failures point at is named once") {
    const Host a = log_of("a", "192.0.2.9", ""), b = log_of("b", "192.0.2.9", ""), c = log_of("c", "192.0.2.8", "");
    CHECK(verdict("common-target", {a, c}).empty());
    CHECK(verdict("common-target", {a, a}).empty());
    CHECK(verdict("common-target", {a, b, c, log_of("d", "192.0.2.7", "")}).empty());
    CHECK_THAT((Cluster{a, b, c}.summary("common-target")), ContainsSubstring("2 of the 3 failures"));
    CHECK_THAT((Cluster{a, b, Host(9)}.summary("common-target")), ContainsSubstring("node9, all at hca0 port 1"));
}

TEST_CASE("hosts that each fail towards themselves have no common target") {
    const char* self = GENERATE("127.0.0.1", "127.0.1.1", "::1", "localhost");
    const Cluster cluster{log_of("a", self, ""), log_of("b", self, "")};
    CHECK(cluster.verdict("common-target").empty());
    const JobReport report = job_report(cluster.store(), {1, 2});
    REQUIRE(report.hosts.size() == 2);
    CHECK(report.hosts[0].role == "faulty");
    CHECK(report.verdict.empty());
}

TEST_CASE("where a log has no QP numbers, each of its errors counts towards a target") {
    Host log(1, 0, "log");
    for (const char* host : {"a", "b"}) {
        for (const char* peer : {"192.0.2.8", "192.0.2.9", "192.0.2.9"}) {
            Completion& error = log.log("RETRY_EXC_ERR");
            error.host = host;
            error.peer = peer;
        }
    }
    CHECK_THAT(Cluster{log}.summary("common-target"), ContainsSubstring("4 of the 6 failures"));
}

TEST_CASE("hosts are put in order only by clocks that compare") {
    const Host late = log_of("a", "", "2026-03-01T12:00:30Z");
    const Host early = log_of("b", "", "2026-03-01T13:00:10.5+01:00", "LOC_PROT_ERR");
    CHECK_THAT((Cluster{late, early}.summary("first-to-fail")),
               ContainsSubstring("b failed first") && ContainsSubstring("19.5 s before a"));
    CHECK(verdict("first-to-fail", {late, log_of("b", "", "Mar  1 11:59:59")}).empty());
    CHECK(verdict("first-to-fail", {log_of("a", "", "17.25"), log_of("b", "", "99.5")}).empty());
    CHECK(log_time("Mar  1 00:00:01", {})->seconds - log_time("Feb 29 23:59:59", {})->seconds == 2);
    CHECK_FALSE(log_time("yesterday", {}));
}

TEST_CASE("packets are judged flow by flow") {
    Host capture(1, 0, "log");
    std::vector<Packet*> packets;
    for (std::uint64_t frame = 1; frame <= 200; ++frame) {
        Packet& packet = *packets.emplace_back(&capture.add<Packet>());
        packet.frame = packet.psn = frame;
        packet.qpn = 17;
        packet.retransmission = 0;
        packet.icrc_ok = 1;
    }
    CHECK(Cluster{capture}.store().count(1, "findings") == 0);
    packets[3]->nak = packets[4]->nak = "REMOTE_ACCESS";
    packets[5]->nak = "RNR";
    packets[10]->nak = "PSN_SEQUENCE";
    CHECK_THAT(verdict("packet-nak", {capture}), ContainsSubstring("PSN_SEQUENCE"));
    packets[10]->psn = packets[5]->psn;
    packets[6]->retransmission = 1;
    packets[7]->congestion = "CNP";
    packets[8]->icrc_ok = 0;
    packets[9]->detail("errors", "len_err");
    const Cluster cluster{capture};
    CHECK(cluster.verdict("packet-nak") == "error/REMOTE_ACCESS, warning/RNR");
    CHECK(cluster.verdict("retransmission") == "info");
    CHECK(cluster.verdict("congestion") == "info/CNP");
    CHECK(cluster.verdict("receive-error") == "warning/len_err");
    CHECK_THAT(cluster.summary("bad-icrc"), ContainsSubstring("1 of 200 packets, the first in frame 9"));
    for (Packet* packet : packets) {
        packet->retransmission = 1;
        packet->icrc_ok = 0;
        packet->congestion = "CE";
    }
    CHECK(verdict("retransmission", {capture}) == "warning");
    CHECK(verdict("congestion", {capture}) == "warning/CE");
    CHECK(verdict("bad-icrc", {capture}) == "warning/every-packet");
}
