#include "cluster.h"

#include "report/explanation.h"
#include "report/verdict.h"

using namespace rdmascope;
using namespace rdmascope::testing;

namespace {

/// QP 10 of node1, with one send outstanding to QP 20 of node2.
Host sender_at(int seconds) {
    Host host(1, seconds);
    QueuePair& qp = host.qp(10, 2, 20);
    qp.timeout = 14;
    host.send(qp);
    return host;
}

} // namespace

TEST_CASE("flushes that an earlier QP left behind are no evidence against the present one") {
    Host host(1);
    QueuePair& qp = host.qp(10, 2, 20);
    qp.rq_outstanding = 0;
    Completion& flush = host.complete(host.send(qp, "SEND", "done"), "WR_FLUSH_ERR");
    flush.state = "consumed";
    CHECK(verdict("stale-state", {host}) == "info");
    CHECK(verdict("old-flushes", {host}).empty());
    SECTION("in a CQ that is not the QP's") {
        flush.cqn = 3;
    }
    SECTION("with a success after them") {
        host.complete(host.send(qp, "SEND", "done")).side = "recv";
    }
    SECTION("while the QP holds requests") {
        qp.rq_outstanding = 5;
    }
    SECTION("of a QP that is gone") {
        flush.qpn = 9;
    }
    SECTION("of a QP whose number is lost") {
        flush.qpn = {};
    }
    const Cluster cluster{host};
    CHECK(cluster.verdict("old-flushes") == "info");
    CHECK(cluster.store().count(1, "findings") == 1);
    CHECK(verdict_on(cluster.store(), {1}).kind == Verdict::Kind::all_clear);
}

TEST_CASE("an error in another CQ is not laid on the QP that has its number now") {
    Host host(1);
    host.complete(host.send(host.qp(10, 2, 20), "SEND", "done"), "RETRY_EXC_ERR").cqn = 3;
    const Stored<Finding> finding = Cluster{host}.finding("retry-exceeded");
    CHECK(finding.severity == "warning");
    CHECK_FALSE(finding.qpn);
}

TEST_CASE("a QP that waits on a peer that is gone or in error is a warning from one snapshot") {
    const Host sender = sender_at(0);
    Host receiver(2);
    QueuePair& peer = receiver.qp(20, 1, 10);
    const auto both_ways = [&] {
        std::string found = verdict("peer-gone", {sender, receiver});
        CHECK(found == verdict("peer-gone", {receiver, sender}));
        return found;
    };
    CHECK(both_ways().empty());
    peer.state = "ERR";
    CHECK(both_ways() == "warning/peer-state");
    peer.qpn = 21;
    CHECK(both_ways() == "warning/peer-missing");
    CHECK(verdict("peer-gone", {sender, Host(2, 3600)}).empty()); // The job may have ended in the meantime.
}

TEST_CASE("a peer's number that another connection has taken is not a disagreement") {
    Host sender = sender_at(0), receiver(2);
    QueuePair& namesake = receiver.qp(20, 1, 11);
    CHECK(verdict("ends-disagree", {receiver, sender}) == "warning/qpn");
    SECTION("with the same host") {
        sender.qp(11, 2, 20);
    }
    SECTION("with another host") {
        namesake.dgid = "::ffff:192.0.2.3";
    }
    const Cluster cluster{receiver, sender};
    CHECK(cluster.verdict("ends-disagree").empty());
    CHECK_THAT(cluster.summary("peer-gone"), ContainsSubstring("belongs to another connection"));
}

TEST_CASE("an RNR stall reads the same whether or not the sender was caught waiting") {
    const auto seen = [](std::uint64_t is_waiting, int peer_host) {
        Host sender(1), other(2);
        QueuePair& qp = sender.qp(10, peer_host, 20);
        sender.send(qp);
        qp.rnr_waiting = is_waiting;
        (peer_host == 1 ? sender : other).qp(20, 1, 10).rq_outstanding = 0;
        const Stored<Finding> finding = Cluster{sender, other}.finding("receiver-not-ready");
        return finding.severity.value_or("") + ": " + finding.summary.value_or("");
    };
    CHECK(seen(0, 1) == seen(1, 1));
    CHECK(seen(0, 2) == seen(1, 2));
}

TEST_CASE("a stall in a series is an error once it has lasted, and is said once") {
    Cluster cluster;
    std::vector<SnapshotId> series;
    for (int seconds = 0; seconds <= 35; seconds += 5)
        series.push_back(cluster.add(sender_at(seconds)));
    CHECK(cluster.verdict("no-progress") == "warning, warning, warning, warning, warning, error, error");
    const auto found = explanations(cluster.store(), series);
    REQUIRE(found.size() == 1);
    CHECK_THAT(found[0].finding.summary.value_or(""), ContainsSubstring("in the 35 s since snapshot 1"));
    CHECK_THAT(found[0].finding.advice.value_or(""), !ContainsSubstring("timeout of 0"));
    CHECK(found[0].span == "In 7 snapshots, from 2 to 8.");
}

TEST_CASE("a stall is dated from the start of its series, in whatever order the snapshots come") {
    Cluster cluster{sender_at(40), sender_at(45), sender_at(50), sender_at(0)};
    const auto findings = cluster.store().all<Finding>(cluster.add(sender_at(47)), "rule = 'no-progress'");
    REQUIRE(findings.size() == 1);
    CHECK_THAT(findings[0].summary.value_or(""), ContainsSubstring("in the 47 s since snapshot 4"));
}

TEST_CASE("a stall whose peer is gone says so, and does not send the user to look at it") {
    const Cluster cluster{Host(2, 5), sender_at(0), sender_at(5)};
    CHECK(cluster.verdict("peer-gone") == "warning/peer-missing, error/peer-missing");
    CHECK_THAT(cluster.finding("no-progress").advice.value_or(""), ContainsSubstring("exited"));
    const auto told = explanations(cluster.store(), {1, 2, 3});
    REQUIRE(told.size() == 2);
    CHECK(told[0].finding.rule == "blocking-process");
    CHECK(told[1].finding.rule == "peer-gone");
}
