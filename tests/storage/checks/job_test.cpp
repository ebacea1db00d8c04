// Who holds up a job.

#include "cluster.h"
#include "model/job.h"
#include "model/process.h"
#include "report/job.h"

namespace rdmascope::testing {
namespace {

constexpr const char* blocking = "blocking-process";

/// Ranks 0 to 2 on node1 to node3, all connected and idle, seen at one moment. QP 10+N leads to nodeN.
struct ThreeRanks {
    explicit ThreeRanks(int seconds = 0) {
        hosts.reserve(3);
        for (int own = 1; own <= 3; ++own) {
            Host& host = hosts.emplace_back(own, seconds, "live");
            Process& process = *processes.emplace_back(std::make_shared<Process>());
            host.rows.push_back(processes.back());
            process.pid = 7;
            process.comm = "job";
            process.rank = own - 1;
            process.state = "running";
            process.cpu_time = seconds;
            for (int peer = 1; peer <= 3; ++peer)
                if (peer != own)
                    qps[{own, peer}] = &host.qp(10 + peer, peer, 10 + own);
        }
    }

    Host& node(int number) { return hosts.at(number - 1); }
    Process& process(int number) { return *processes.at(number - 1); }

    void refuse(int sender, int receiver) {
        node(sender).send(*qps.at({sender, receiver})).wqe_index = 1;
        qps.at({receiver, sender})->rq_outstanding = 0;
    }

    void add_to(Cluster& cluster) const { cluster.add_together(hosts); }

    std::vector<Host> hosts;
    std::vector<std::shared_ptr<Process>> processes;
    std::map<std::pair<int, int>, QueuePair*> qps;
};

/// Two looks at the job, 10 s apart. `stage` gets each, and its time.
void look_twice(Cluster& cluster, const std::function<void(ThreeRanks&, int)>& stage) {
    for (const int seconds : {0, 10}) {
        ThreeRanks job(seconds);
        stage(job, seconds);
        job.add_to(cluster);
    }
}

JobReport report_of(const Cluster& cluster) {
    return job_report(cluster.store(), Hosts(cluster.store()).all());
}

RankReport& rank_report(Host& log, std::uint64_t rank, const char* state, Number operation = {}) {
    const auto row = std::make_shared<RankReport>();
    log.rows.push_back(row);
    row->rank = rank;
    row->state = state;
    row->operation = operation;
    return *row;
}

} // namespace

TEST_CASE("an idle job has no waits, no culprit and no odd one out") {
    Cluster cluster;
    look_twice(cluster, [](ThreeRanks&, int) {});
    CHECK_FALSE(cluster.store().query("SELECT 1 FROM findings UNION SELECT 1 FROM waits").next());
    const JobReport report = report_of(cluster);
    CHECK(report.hosts.size() == 3);
    CHECK(report.verdict.empty());
}

TEST_CASE("a stopped rank is named, under its own host, in whatever order the hosts come") {
    ThreeRanks job;
    job.process(2).state = "stopped";
    Cluster cluster;
    if (GENERATE(true, false))
        job.add_to(cluster);
    else
        for (const Host& host : job.hosts)
            cluster.add(host);
    const auto finding = cluster.finding(blocking);
    CHECK(finding.snapshot == 2);
    CHECK(finding.summary == "job (pid 7, rank 1) on node2 is stopped. 2 processes wait for it: job (pid 7, rank 0) on "
                             "node1 and job (pid 7, rank 2) on node3.");
    const Wait wait = cluster.store().all<Wait>(3).at(0);
    CHECK(std::tuple(wait.qpn, wait.reason, wait.peer_snapshot, wait.peer_pid, wait.peer_qpn) ==
          std::tuple(12U, "no-message", 2U, 7U, 13U));
    const JobReport report = report_of(cluster);
    CHECK(report.hosts[0].name + ' ' + report.hosts[0].role + ' ' + report.hosts[1].role == "node2 culprit victim");
    CHECK(report.waits.at(0).victims == std::vector<std::size_t>{1, 2});
}

TEST_CASE("a job's outline has its verdict, and only the names of the hosts that take no part") {
    ThreeRanks job;
    job.process(2).state = "stopped";
    Cluster cluster;
    job.add_to(cluster);
    const auto outline = [&] { return job_outline(cluster.store(), cluster.store().snapshots()); };
    CHECK_FALSE(outline());

    cluster.add_together({Host(11), Host(10), Host(9), Host(8)});
    const JobReport early = outline().value(), whole = report_of(cluster);
    std::string roles;
    for (const JobHost& host : early.hosts)
        roles += host.name + ':' + host.role + ' ';
    CHECK(roles == "node2:culprit node1:victim node3:victim node8: node9: node10: node11: ");
    CHECK(early.verdict == whole.verdict);
    CHECK(early.waits.at(0).victims == whole.waits.at(0).victims);
    CHECK(early.hosts[0].traits == whole.hosts[0].traits);
    CHECK(whole.hosts.back().role == "no-fault-found");

    // Only the rows of the hosts that were left out could say whether this peer is among them.
    Host lost(12);
    lost.fail(lost.qp(10, 77, 20), "SEND", "RETRY_EXC_ERR");
    cluster.add_together({lost, Host(13), Host(14)});
    CHECK_FALSE(outline());
}

TEST_CASE("a job that is suspended whole has no culprit") {
    Cluster cluster;
    look_twice(cluster, [](ThreeRanks& job, int) {
        for (const auto& process : job.processes)
            process->state = "stopped";
    });
    CHECK(cluster.verdict(blocking).empty());
}

TEST_CASE("a rank is blocked only if it stays so without running") {
    const bool runs = GENERATE(true, false);
    Cluster cluster;
    look_twice(cluster, [&](ThreeRanks& job, int seconds) {
        job.process(3).state = "blocked";
        job.process(3).blocked_in = "nfs_wait_bit_killable";
        job.process(3).cpu_time = runs ? seconds : 0;
    });
    CHECK(cluster.verdict(blocking) == (runs ? "info/computing" : "warning/blocked"));
}

TEST_CASE("waits are followed to their root, which is only a note if it computes") {
    const bool is_stopped = GENERATE(true, false);
    Cluster cluster;
    look_twice(cluster, [&](ThreeRanks& job, int) {
        job.refuse(1, 2);
        job.refuse(2, 3);
        job.process(3).state = is_stopped ? "stopped" : "running";
    });
    CHECK(cluster.verdict(blocking) == (is_stopped ? "error/stopped" : "info/computing"));
    CHECK_THAT(cluster.summary(blocking),
               ContainsSubstring("rank 2) on node3 is") && ContainsSubstring("2 processes wait"));
    CHECK(report_of(cluster).hosts.at(0).is_only_suspect == !is_stopped);
}

TEST_CASE("unread completions make a wait only if they are the same ones as before") {
    const bool is_polling = GENERATE(true, false);
    Cluster cluster;
    look_twice(cluster, [&](ThreeRanks& job, int seconds) {
        auto& cq = job.node(2).add<CompletionQueue>();
        auto& unread = job.node(2).add<Completion>();
        cq.cqn = unread.cqn = unread.qpn = 11;
        cq.pid = 7;
        cq.pending = 1;
        unread.state = entry_state::pending;
        unread.status = "SUCCESS";
        unread.side = side_name(QueueSide::recv);
        unread.seq = unread.slot = unread.wqe_index = is_polling ? seconds : 0;
        job.process(2).cpu_time = 0;
    });
    CHECK(cluster.verdict(blocking) == (is_polling ? "" : "warning/not-polling"));
}

TEST_CASE("a host that does not answer is a suspect only if most others do") {
    const int answering = GENERATE(0, 1, 3);
    Cluster cluster;
    for (int number = 1; number <= answering + 2; ++number) {
        Host host(number);
        if (number > answering) {
            host.info.kind = "unreachable";
            host.rows.clear();
            host.add<Problem>().message = "no route to host";
        }
        cluster.add(host);
    }
    CHECK(cluster.verdict("host-unreachable") ==
          (answering == 3 ? "warning, warning" : "warning/most-hosts, warning/most-hosts"));
    CHECK(report_of(cluster).culprit.has_value() == (answering == 3));
}

TEST_CASE("an older look at a job leaves the verdict of the newest") {
    Cluster cluster;
    ThreeRanks now(100);
    now.process(3).state = "stopped";
    now.add_to(cluster);
    ThreeRanks(0).add_to(cluster);
    CHECK(cluster.verdict(blocking) == "warning/stopped");
}

TEST_CASE("a wait for a host is dropped once a later look knows the process") {
    Cluster cluster;
    ThreeRanks first, second(10);
    first.refuse(1, 2);
    first.qps.at({2, 1})->pid.reset();
    second.refuse(1, 2);
    first.add_to(cluster);
    second.add_to(cluster);
    REQUIRE(cluster.store().query("SELECT 1 FROM waits WHERE peer_snapshot > 0 AND peer_pid IS NULL").next());
    const JobReport report = report_of(cluster);
    REQUIRE(report.waits.size() == 1);
    CHECK(report.waits[0].pid == 7U);
}

TEST_CASE("a process is one culprit, whichever of its threads made each QP") {
    ThreeRanks job;
    job.process(3).state = "stopped";
    auto thread = std::make_shared<Process>(job.process(3));
    thread->pid = job.qps.at({3, 1})->pid = 9;
    thread->detail("tgid", 7);
    job.node(3).rows.push_back(thread);
    Cluster cluster;
    job.add_to(cluster);
    CHECK(cluster.verdict(blocking) == "warning/stopped");
    CHECK_THAT(cluster.summary(blocking),
               ContainsSubstring("(pid 7, rank 2)") && ContainsSubstring("2 processes wait"));
}

TEST_CASE("a process whose QPs wait for each other holds up nobody") {
    Host host(1, 0, "live");
    host.send(host.qp(10, 1, 11)).wqe_index = 1;
    host.qp(11, 1, 10).rq_outstanding = 0;
    Cluster cluster;
    cluster.add_together({host});
    CHECK(cluster.store().count(1, "waits") == 1);
    CHECK(cluster.verdict(blocking).empty());
}

TEST_CASE("ranks that each wait for the next are a cycle") {
    Cluster cluster;
    look_twice(cluster, [](ThreeRanks& job, int) {
        job.refuse(1, 2);
        job.refuse(2, 3);
        job.refuse(3, 1);
    });
    CHECK(cluster.verdict(blocking) == "error/cycle");
}

TEST_CASE("a rank that was killed is named from the snapshot before") {
    Cluster cluster;
    look_twice(cluster, [](ThreeRanks& job, int seconds) {
        if (seconds > 0)
            job.node(2).rows.resize(3); // Its device, port and GID.
        job.node(2).cover("qps");
    });
    CHECK(cluster.verdict(blocking) == "warning/gone");
    CHECK_THAT(cluster.summary(blocking), ContainsSubstring("job (pid 7, rank 1) on node2 is gone."));
}

TEST_CASE("a host that everyone times out on is blamed, also beside its own timeouts") {
    const bool is_down = GENERATE(true, false);
    ThreeRanks job;
    for (const auto& [ends, qp] : job.qps)
        if (ends.first == 1 || ends.second == 1)
            job.node(ends.first).fail(*qp, "RDMA_WRITE", "RETRY_EXC_ERR");
    job.node(1).port->state = is_down ? "DOWN" : "ACTIVE";
    Cluster cluster;
    job.add_to(cluster);
    CHECK(cluster.verdict(blocking) == (is_down ? "error/link-down" : "error/silent-host"));
    CHECK(cluster.finding("common-target").snapshot == 1);
    CHECK_THAT(report_of(cluster).verdict.at(0).second, ContainsSubstring("node1 (rank 0) "));
}

TEST_CASE("the odd one out needs a clear majority of like hosts") {
    const auto verdict_for = [](std::array<std::uint64_t, 3> mtus, const char* last_model) {
        ThreeRanks job;
        for (int number = 1; number <= 3; ++number)
            job.node(number).port->mtu = mtus.at(number - 1);
        job.node(3).device->hardware = last_model != nullptr ? Text(last_model) : Text();
        Cluster cluster;
        job.add_to(cluster);
        return cluster.verdict("odd-one-out");
    };
    CHECK(verdict_for({4096, 4096, 1024}, nullptr) == "warning/mtu");
    CHECK(verdict_for({4096, 2048, 1024}, nullptr).empty());
    CHECK(verdict_for({4096, 4096, 1024}, "MT4129").empty());
}

TEST_CASE("one host's firmware or error counter that stands out is a note") {
    ThreeRanks job;
    for (int number = 1; number <= 3; ++number) {
        job.node(number).device->firmware = number == 2 ? "20.31" : "20.39";
        job.node(number).counter("symbol_error", number == 3 ? 9000 : 2);
        job.node(number).counter("port_rcv_packets", number == 1 ? 9000 : 2);
    }
    Cluster cluster;
    job.add_to(cluster);
    CHECK(cluster.verdict("odd-one-out") == "info/firmware, info/error-counter");
}

TEST_CASE("among ranks that time out, the one that is behind or silent is the suspect") {
    const auto summary_for = [](const std::function<void(Host&)>& more) {
        Host log(1, 0, "log");
        for (const std::uint64_t rank : {0, 1, 3})
            rank_report(log, rank, "timed-out", 88);
        more(log);
        const Cluster cluster{log};
        return cluster.verdict(blocking) + ' ' + cluster.summary(blocking);
    };
    CHECK_THAT(summary_for([](Host& log) { rank_report(log, 2, "joined").host = "gpu7"; }),
               ContainsSubstring("warning/rank-silent Rank 2 (on gpu7) is silent"));
    CHECK_THAT(summary_for([](Host& log) { rank_report(log, 2, "alerted", 87); }),
               ContainsSubstring("error/rank-behind Rank 2 is behind: 3 ranks timed out in collective operation 88"));
    CHECK_THAT(summary_for([](Host& log) { rank_report(log, 2, "timed-out", 88); }), ContainsSubstring("info/"));
    // An excerpt of a large job lacks most of its ranks.
    CHECK_THAT(summary_for([](Host& log) { rank_report(log, 0, "joined").size = 512; }), ContainsSubstring("info/"));
}

TEST_CASE("a log is joined to its host by the name of its file") {
    Host log(9, 0, "log");
    log.info.source = "logs/dmesg_node2.txt";
    log.log("RETRY_EXC_ERR", 5).peer = "192.0.2.77";
    Cluster cluster;
    ThreeRanks().add_to(cluster);
    cluster.add(log);
    const JobReport report = report_of(cluster);
    REQUIRE(report.hosts.size() == 4);
    CHECK(report.hosts[0].name + ' ' + report.hosts[0].role == "192.0.2.77 missing");
    CHECK(report.hosts[1].name + ' ' + report.hosts[1].role == "node2 victim");
}

} // namespace rdmascope::testing
