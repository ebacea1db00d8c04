// The real tshark reads what we build in tests/app/wireshark/; here, the parts agree with each other.

#include "base/error.h"
#include "base/text.h"
#include "support/catch.h"
#include "wire/crc.h"

using namespace rdmascope;
using namespace rdmascope::wire;

namespace {

Headers write_with_immediate(Transport transport, bool ipv4 = true) {
    Headers headers;
    headers.route = {.transport = transport, .slid = 3, .dlid = 4, .hop_limit = 64, .udp_sport = 50000};
    headers.route.sgid = {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff, 192, 0, 2, 1};
    headers.route.dgid = {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff, 192, 0, 2, 2};
    if (!ipv4)
        headers.route.sgid[0] = headers.route.dgid[0] = 0xfd;
    headers.opcode = opcode_of(Service::rc, Operation::write_only_with_immediate);
    headers.dest_qpn = 0x123456;
    headers.psn = 0x41abcdef;
    headers.pkey = 0x8001;
    headers.remote_addr = 0xffff888012345678;
    headers.rkey = 0x1234;
    headers.dma_length = 5;
    headers.imm = 0xdeadbeef;
    return headers;
}

Packet row_of(Bytes bytes, Start start) {
    const auto parsed = parse(bytes, start);
    return parsed ? to_row(*parsed, bytes) : Packet();
}

} // namespace

TEST_CASE("opcodes have the kernel's names") {
    CHECK(opcode_name(0x00) == "RC_SEND_FIRST");
    CHECK(opcode_name(0x17) == "RC_SEND_ONLY_WITH_INVALIDATE");
    CHECK(opcode_name(0x2b) == "UC_RDMA_WRITE_ONLY_WITH_IMMEDIATE");
    CHECK(opcode_name(0x64) == "UD_SEND_ONLY");
    CHECK(opcode_name(0x81) == "CNP");
    CHECK(opcode_name(0xe7, true) == "TID_RDMA_ACK");
    for (const std::uint8_t reserved : {0x15, 0x18, 0x2c, 0x60, 0xc0, 0xe7})
        CHECK_FALSE(opcode_name(reserved));
}

TEST_CASE("headers are as long as hfi1's hdr_len_by_opcode says") {
    const std::pair<std::uint8_t, std::size_t> lengths[] = {{0x00, 20}, {0x03, 24}, {0x06, 36}, {0x0b, 40}, {0x0d, 24},
                                                            {0x0e, 20}, {0x12, 32}, {0x13, 48}, {0x16, 24}, {0x2a, 36},
                                                            {0x64, 28}, {0xe0, 56}, {0xe7, 56}};
    for (const auto& [opcode, length] : lengths)
        CHECK(build_headers({.route = {.transport = Transport::opa_9b}, .opcode = opcode}, 0).size() == length);
}

TEST_CASE("a built packet reads back on every transport") {
    const Transport transport =
        GENERATE(Transport::ib, Transport::roce_v1, Transport::roce_v2, Transport::opa_9b, Transport::opa_16b);
    Headers headers = write_with_immediate(transport, GENERATE(true, false));
    headers.route.global = GENERATE(true, false);
    const Packet row = row_of(build_packet(headers, 5, as_bytes("hello")), start_of(transport));
    CHECK(row.opcode_name == "RC_RDMA_WRITE_ONLY_WITH_IMMEDIATE");
    CHECK(row.qpn == 0x123456U);
    CHECK(row.psn == (is_omni_path(transport) ? 0x41abcdefU : 0xabcdefU));
    CHECK(row.pkey == 0x8001U);
    CHECK(row.remote_addr == 0xffff888012345678);
    CHECK(row.imm == 0xdeadbeef);
    CHECK(row.payload == Buffer{'h', 'e', 'l', 'l', 'o'});
    CHECK(row.icrc_ok == (is_omni_path(transport) ? Number() : 1));
}

TEST_CASE("the ICRC ignores what the network may change, and nothing else") {
    Headers headers = write_with_immediate(GENERATE(Transport::ib, Transport::roce_v1, Transport::roce_v2));
    const Start start = start_of(headers.route.transport);
    const Number icrc = row_of(build_packet(headers, 5), start).icrc;
    headers.route.vl = 3;
    headers.route.hop_limit = 9;
    headers.route.traffic_class = 0x6b;
    headers.route.vlan = 7;
    headers.fecn = true;
    Buffer bytes = build_packet(headers, 5);
    CHECK(row_of(bytes, start).icrc == icrc);
    CHECK(row_of(bytes, start).congestion == (headers.route.transport == Transport::roce_v2 ? "CE" : "FECN"));
    bytes[bytes.size() - 5] ^= 1;
    CHECK(row_of(bytes, start).icrc_ok == 0U);
}

TEST_CASE("a packet cut short keeps what it has, and claims no more") {
    const Buffer bytes = build_packet(write_with_immediate(Transport::roce_v2), 5);
    const Packet row = row_of(Bytes(bytes).first(64), Start::ethernet);
    CHECK(row.remote_addr == 0xffff888012345678);
    CHECK(row.length == bytes.size());
    CHECK_FALSE(row.rkey);
    CHECK_FALSE(row.payload);
    CHECK_FALSE(row.icrc_ok);
    CHECK_THROWS_AS(parse(Bytes(bytes).first(50), Start::ethernet), Error);
    CHECK_FALSE(parse(Bytes(bytes).first(30), Start::ethernet));
}

TEST_CASE("a length too small for the headers is malformed") {
    Buffer bytes = build_packet(write_with_immediate(Transport::ib), 0);
    bytes[5] = 6;
    CHECK_THROWS_WITH(parse(bytes, Start::lrh), ContainsSubstring("declares 24 bytes"));
}

TEST_CASE("NAKs are named, and ACKs are not") {
    CHECK(nak_name(0x2c) == "RNR");
    CHECK(nak_name(0x60) == "PSN_SEQUENCE");
    CHECK(nak_name(0x62) == "REMOTE_ACCESS");
    CHECK(nak_name(0x7f) == "0x7f");
    CHECK_FALSE(nak_name(0x1f));
}
