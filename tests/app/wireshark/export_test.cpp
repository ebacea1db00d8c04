#include "model/completion.h"
#include "model/log.h"
#include "tshark.h"
#include "wire/headers.h"

#include <filesystem>

using namespace rdmascope;
using namespace rdmascope::testing;

namespace {

const std::string trouble = "_ws.malformed || _ws.expert.severity == error || frame.cap_len < frame.len";

QueuePair infiniband_qp(std::uint64_t qpn) {
    QueuePair qp = connected_qp(qpn);
    qp.device = "ib0";
    qp.transport = "IB";
    qp.sgid = qp.dgid = std::nullopt;
    qp.slid = 3;
    qp.dlid = 4;
    return qp;
}

void add_with_one_write(Sink& sink, const QueuePair& qp) {
    sink.add(qp);
    sink.add(send_request(qp, 0, "RDMA_WRITE", 61, 7));
}

Completion failure(const QueuePair& qp, const char* status, const char* side, std::uint64_t wr_id) {
    Completion completion;
    completion.device = qp.device;
    completion.qpn = qp.qpn;
    completion.cqn = 1;
    completion.state = entry_state::pending;
    completion.status = status;
    completion.side = side;
    completion.wr_id = wr_id;
    return completion;
}

std::string exported(const Scratch& scratch, const std::string& store, const std::string& name, Lines options = {}) {
    options.insert(options.begin(), {"export", store, "-o", scratch.path(name)});
    succeed(options);
    return scratch.path(name);
}

} // namespace

TEST_CASE("requests become the packets that they stand for") {
    const Scratch scratch;
    const std::string store = make_store(scratch, [](Sink& sink) {
        const QueuePair qp = connected_qp(17);
        sink.add(qp);
        sink.add(send_request(qp, 0, "RDMA_WRITE_WITH_IMM", 513, 0xfffffe));
        sink.add(send_request(qp, 1, "RDMA_READ", 1000));
        sink.add(send_request(qp, 2, "LOCAL_INV", 0));
        sink.add(send_request(qp, 3, "ATOMIC_CMP_AND_SWP", 8));
        sink.add(send_request(qp, 4, "SEND_WITH_INV", 256));
        sink.add(send_request(qp, 5, "RDMA_WRITE", 0));
    });
    const std::string file = exported(scratch, store, GENERATE("out.pcap", "out.pcapng"));
    CHECK(tshark(file, "!(" + trouble + ")",
                 "ib.bth.opcode ib.bth.psn ib.bth.padcnt udp.length ib.reth.dmalen ib.atomiceth.swapdt "
                 "ib.atomiceth.cmpdt",
                 {"-oip.check_checksum:TRUE"}) == Lines{"6 16777214 0 296 513  ", "7 16777215 0 280   ", "9 0 3 32   ",
                                                        "12 1 0 40 1000  ", "19 5 0 52  5 6", "23 6 0 284   ",
                                                        "10 7 0 40 0  "});
}

TEST_CASE("tshark dissects every transport in both containers") {
    QueuePair ipv6 = connected_qp(2), v1 = connected_qp(3), routed = infiniband_qp(5), omni_path = infiniband_qp(6);
    ipv6.sgid = v1.sgid = routed.sgid = "fd00::1";
    ipv6.dgid = v1.dgid = routed.dgid = "fd00::2";
    ipv6.vlan = 9;
    v1.transport = "RoCEv1";
    omni_path.transport = "OPA9B";
    const std::vector<std::tuple<QueuePair, const char*, const char*>> cases{
        {connected_qp(17), "eth.dst ip.src ip.dst ib.bth.destqp", "02:00:00:00:00:02 192.0.2.1 192.0.2.2 0x000075"},
        {ipv6, "vlan.id ipv6.dst ib.bth.psn", "9 fd00::2 7"},
        {v1, "eth.type ib.grh.dgid ib.bth.psn", "0x8915 fd00::2 7"},
        {infiniband_qp(4), "ib.lrh.slid ib.lrh.dlid ib.reth.dmalen", "3 4 61"},
        {routed, "ib.lrh.dlid ib.grh.sgid ib.reth.dmalen", "4 fd00::1 61"},
        {omni_path, "opa.bth.psn opa.reth.dmalen", "7 61"}};
    for (const auto& [qp, fields, expected] : cases) {
        const Scratch scratch;
        const std::string store = make_store(scratch, [&, &qp = qp](Sink& sink) { add_with_one_write(sink, qp); });
        for (const char* name : {"out.pcap", "out.pcapng"})
            CHECK(tshark(exported(scratch, store, name), "!(" + trouble + ")", fields, {"-oudp.check_checksum:TRUE"}) ==
                  Lines{expected});
        if (qp.transport != "OPA9B")
            CHECK(run_rdmascope({"query", scratch.path("out.pcap"), "SELECT icrc_ok FROM packets", "--json"}).out ==
                  "{\"icrc_ok\": 1}\n");
    }
}

TEST_CASE("a datagram has its own address, and its data only on request") {
    const Scratch scratch;
    const std::string store = make_store(scratch, [](Sink& sink) {
        QueuePair qp = connected_qp(17);
        qp.type = "UD";
        qp.qkey = 0x42;
        WorkRequest request = send_request(qp, 0, "SEND", 16, 1);
        request.dest_qpn = 9;
        request.qkey = 0x80000000;
        request.dgid = "::ffff:192.0.2.9";
        request.payload = Buffer(16, 'x');
        sink.add(qp);
        sink.add(request);
    });
    const std::string has_data = "frame contains \"xxxxxxxxxxxxxxxx\"";
    CHECK(tshark(exported(scratch, store, "a.pcap"), "!(" + has_data + ")",
                 "ip.dst ib.bth.opcode ib.bth.destqp ib.deth.q_key ib.deth.srcqp") ==
          Lines{"192.0.2.9 100 0x000009 0x0000000000000042 0x00000011"});
    CHECK(tshark(exported(scratch, store, "b.pcap", {"--payload"}), has_data, "frame.number") == Lines{"1"});
}

TEST_CASE("error completions become NAKs, and comments say what is rebuilt") {
    const Scratch scratch;
    const std::string store = make_store(scratch, [](Sink& sink) {
        QueuePair qp = connected_qp(17), responder = connected_qp(18), timed_out = connected_qp(19);
        responder.expected_psn = 55;
        for (const QueuePair& one : {qp, responder, timed_out})
            sink.add(one);
        sink.add(send_request(qp, 0, "RDMA_WRITE", 300, 40));
        sink.add(failure(qp, "REM_ACCESS_ERR", "send", 0xa0));
        sink.add(failure(responder, "LOC_LEN_ERR", "recv", 1));
        sink.add(failure(timed_out, "RETRY_EXC_ERR", "send", 2));
    });
    const std::string file = exported(scratch, store, "out.pcapng");
    CHECK(tshark(file, "infiniband.aeth", "ip.src ib.bth.destqp ib.bth.psn ib.aeth.syndrome") ==
          Lines{"192.0.2.2 0x000011 40 98", "192.0.2.1 0x000076 55 97"});
    const Lines comments = tshark(file, "frame", "frame.comment");
    REQUIRE(comments.size() == 4);
    CHECK(comments[0].starts_with("Rebuilt, not captured: dev0 QP 17, RDMA_WRITE, wr_id 0xa0, done, REM_ACCESS_ERR"));
    CHECK(contains(comments[0], "finding remote-access"));
    CHECK(contains(comments[3], "PSN estimated"));
    CHECK(tshark(exported(scratch, store, "one.pcap", {"--finding", "remote-access"}), "frame", "ib.bth.psn") ==
          Lines{"40", "41", "40"});
}

TEST_CASE("what a source lacks gets a placeholder that is named") {
    const Scratch scratch;
    const std::string store = make_store(scratch, [](Sink& sink) {
        QueuePair qp;
        qp.device = "mlx5_0";
        qp.qpn = 200;
        qp.type = "RC";
        sink.add(qp);
        sink.add(send_request(qp, 0, "RDMA_WRITE", 1ULL << 30));
        sink.add(send_request(qp, 1, "SEND", 1ULL << 40));
    });
    const std::string said = succeed({"export", store, "-o", scratch.path("out.pcap"), "--max-packets", "2"});
    for (const char* part : {"not captured", "placeholders among: PSN, transport, source address", "MTU",
                             "1,048,574 packets left out", "1 request left out"})
        CHECK(contains(said, part));
    CHECK(tshark(scratch.path("out.pcap"), "!(" + trouble + ")", "ip.dst ib.bth.destqp ib.bth.opcode ib.bth.psn") ==
          Lines{"0.0.0.0 0xfffffe 6 0", "0.0.0.0 0xfffffe 8 1048575"});
}

TEST_CASE("held packets keep their RHF and payload, and are filled up to their length") {
    const Scratch scratch;
    const std::string store = make_store(scratch, [](Sink& sink) {
        const wire::Headers headers{.route = {.transport = wire::Transport::opa_9b}, .opcode = 4, .dest_qpn = 9};
        const Buffer bytes = wire::build_headers(headers, 32);
        Packet packet = wire::to_row(wire::parse(bytes, wire::Start::opa_9b).value(), bytes);
        packet.state = entry_state::pending;
        sink.add(packet);
        packet.ctxt = 3;
        packet.rhf = 0x5000'2000 | (bytes.size() + 36) / 4;
        packet.payload = Buffer(32, 'x');
        sink.add(packet);
    });
    const std::string file = exported(scratch, store, "out.pcapng");
    CHECK(tshark(file, "!(" + trouble + ")", "opa.bth.destqp opa.snc.rhf.rcvseq") == Lines{"0x000009 ", "0x000009 5"});
    CHECK(tshark(file, "frame contains \"xxxxxxxx\"", "frame.number") == Lines{"2"});
    CHECK(tshark(file, "frame.comment contains \"zeros stand in\"", "frame.number") == Lines{"1"});
}

TEST_CASE("a traced header becomes a packet of its full length") {
    const Scratch scratch;
    const std::string trace = scratch.write(
        "trace", "# tracer: nop\n a-1 [000] ..... 12.500000: sdma_output_ibhdr: [0000:05:00.0] (9B) len:27 sc:0 "
                 "dlid:0x0015 slid:0x0a14 lnh:2,LRH_BTH lver:0 sl:3 op:0x0a,RC_RDMA_WRITE_ONLY se:0 m:0 pad:0 tver:0 "
                 "pkey:0x8001 f:0 b:0 qpn:0x000123 a:1 psn:0x00000456 hlen:16 reth vaddr:0x00007f0000001000 "
                 "rkey:0x00000b0b dlen:0x00000040\n");
    CHECK(tshark(exported(scratch, trace, "out.pcapng"), "frame.comment contains \"Traced\" && !(" + trouble + ")",
                 "frame.len opa.bth.destqp opa.bth.psn opa.reth.dmalen") == Lines{"108 0x000123 1110 64"});
}

TEST_CASE("selection, mixed link types and streaming") {
    const Scratch scratch;
    make_store(scratch, [](Sink& sink) {
        for (const QueuePair& qp : {connected_qp(17), connected_qp(18), infiniband_qp(17)})
            add_with_one_write(sink, qp);
    });
    const std::string store = make_store(scratch, [](Sink& sink) { add_with_one_write(sink, connected_qp(19)); });
    const auto frames = [&](const Lines& selection) {
        Lines command{"export", store, "-o", "-"};
        command.insert(command.end(), selection.begin(), selection.end());
        return tshark(scratch.write("streamed", run_rdmascope(command).out), "frame", "ib.bth.destqp ib.lrh.dlid");
    };
    CHECK(frames({}) == Lines{"0x000075 ", "0x000076 ", "0x000075 4", "0x000077 "});
    CHECK(frames({"--snapshot", "2", "--format", "pcap"}) == Lines{"0x000077 "});
    CHECK(frames({"--device", "ib0"}) == Lines{"0x000075 4"});
    CHECK(frames({"--qp", "dev0:17"}) == Lines{"0x000075 "});
    CHECK(frames({"--frames", "records"}).empty());
    CHECK(contains(succeed({"export", store, "-o", scratch.path("out.pcap")}),
                   "1 InfiniBand or Omni-Path packet left out: plain pcap holds one link type. Export to .pcapng"));
}

TEST_CASE("a failed export changes no file") {
    const Scratch scratch;
    const std::string store = make_store(scratch, [](Sink& sink) { add_with_one_write(sink, connected_qp(17)); });
    const std::string earlier = scratch.write("out.csv", "earlier");
    for (Lines wrong : {Lines{"--view", "nothing"}, {"--qp", "99"}, {"--device", "x'"}, {"--finding", "none"}}) {
        wrong.insert(wrong.begin(), {"export", store, "-o", earlier});
        CHECK(run_rdmascope(wrong).status == 2);
    }
    CHECK(read_file(earlier) == "earlier");
    const std::string other = make_store(
        scratch, [](Sink&) {}, "other.rdmascope");
    CHECK(run_rdmascope({"export", store, "-o", other, "--format", "csv"}).status == 2);
    CHECK(Store::is_store(other));
    for (const char* format : {"pcap", "pcapng", "json"})
        CHECK(contains(run_rdmascope({"export", store, "-o", "/dev/full", "--format", format}).err, "No space"));
    for (const auto& entry : std::filesystem::directory_iterator(scratch.path()))
        CHECK_FALSE(entry.path().filename().string().starts_with("out.csv."));
}

TEST_CASE("text never becomes a formula, and JSON keeps it as it is") {
    const Scratch scratch;
    const std::string store = make_store(scratch, [](Sink& sink) {
        for (const char* text : {"=1+1", " @a", "-2", "\t+3", "a;=4", "say \"a,b\"\n=5"}) {
            LogLine line;
            line.message = text;
            sink.add(line);
        }
    });
    const auto read_with_python = [](const std::string& file, const std::string& rows) {
        const std::string program = "import csv, json, sys\nfile = open(sys.argv[1], newline='')\nfor row in " + rows +
                                    ": print(row['message'], end='|')";
        return run_program({"python3", "-c", program, file}).out;
    };
    CHECK(read_with_python(exported(scratch, store, "out.csv"), "csv.DictReader(file)") ==
          R"('=1+1| '@a|'-2|\x09+3|a;'=4|say "a,b"\x0a=5|)");
    const std::string whole = "=1+1| @a|-2|\t+3|a;=4|say \"a,b\"\n=5|";
    CHECK(read_with_python(exported(scratch, store, "all.json"), "json.load(file)['log_lines']") == whole);
    CHECK(read_with_python(exported(scratch, store, "one.json", {"--view", "log_lines"}), "json.load(file)") == whole);
}
