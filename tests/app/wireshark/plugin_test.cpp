#include "base/text.h"
#include "layout/catalog.h"
#include "model/bare_record.h"
#include "tshark.h"

#include <algorithm>
#include <filesystem>
#include <map>
#include <random>
#include <unistd.h>

using namespace rdmascope;
using namespace rdmascope::testing;

namespace {

namespace fs = std::filesystem;

void add_record(Sink& sink, Record record) {
    BareRecord row;
    row.type = record.layout->name();
    row.records.push_back(std::move(record));
    sink.add(row);
}

std::string filter_of(const Layout& layout, std::string path) {
    std::ranges::replace(path, '[', '_');
    std::erase(path, ']');
    return layout.name() + '.' + path;
}

/// The values in each frame of tshark's PDML, by field name.
std::vector<std::map<std::string, std::string>> fields_by_frame(const std::string& pdml) {
    const auto attribute = [](const std::string& line, const std::string& name) {
        const std::size_t start = line.find(' ' + name + "=\"") + name.size() + 3;
        return line.substr(start, line.find('"', start) - start);
    };
    std::vector<std::map<std::string, std::string>> frames;
    for (const std::string& line : split(pdml))
        if (line == "<packet>")
            frames.emplace_back();
        else if (contains(line, "<field name=") && contains(line, " show="))
            frames.back()[attribute(line, "name")] = attribute(line, "show");
    return frames;
}

/// The fields in which the dissector and the layout engine disagree.
Lines disagreements(const Record& record, const std::map<std::string, std::string>& shown) {
    Lines wrong;
    for (const Field& field : record.layout->fields()) {
        const auto theirs = shown.find(filter_of(*record.layout, field.path));
        const bool is_known = is_active(record, field) && !is_null(stored_value(field, record.bytes));
        const bool is_unsigned = field.count == 1 && field.format != FieldFormat::signed_decimal;
        if (is_known != (theirs != shown.end()) ||
            (is_known && is_unsigned && parse_number(theirs->second) != record.find(field.path)) ||
            (is_known && field.count == 1 && !is_unsigned && theirs->second != display_value(field, record.bytes)))
            wrong.push_back(record.layout->name() + '.' + field.path);
    }
    return wrong;
}

} // namespace

TEST_CASE("the dissector reads every layout as the layout engine does") {
    std::mt19937 random(1);
    std::vector<Record> records;
    for (const LayoutPtr& layout : all_layouts())
        for (const std::size_t size : {layout->size(), (layout->size() + 1) / 2}) {
            Record& record = records.emplace_back(Record{layout, Buffer(size)});
            std::ranges::generate(record.bytes, random);
        }
    const Scratch scratch;
    const std::string store = make_store(scratch, [&](Sink& sink) {
        for (const Record& record : records)
            add_record(sink, record);
    });
    succeed({"wireshark-plugin", "-o", scratch.path("plugin.lua")});
    succeed({"export", store, "-o", scratch.path("out.pcap")});
    const Outcome outcome =
        run_program({"tshark", "-r", scratch.path("out.pcap"), "-Xlua_script:" + scratch.path("plugin.lua"), "-Tpdml"});
    INFO(outcome.err);
    CHECK_FALSE(contains(outcome.out, "_ws.expert"));
    const auto frames = fields_by_frame(outcome.out);
    REQUIRE(frames.size() == records.size());
    for (std::size_t i = 0; i < records.size(); ++i)
        CHECK(disagreements(records[i], frames[i]) == Lines{});
}

TEST_CASE("a struct's fields work as display filters") {
    const LayoutPtr layout = layout_named("psif_cq_entry");
    const Scratch scratch;
    const std::string store = make_store(scratch, [&](Sink& sink) {
        add_record(sink, {layout, Buffer(layout->size())});
        add_record(sink, {layout, field_mask(*layout->find("status"), layout->size())});
    });
    succeed({"wireshark-plugin", "-o", scratch.path("plugin.lua")});
    succeed({"export", store, "-o", scratch.path("out.pcapng")});
    const Lines plugin{"-Xlua_script:" + scratch.path("plugin.lua")};
    CHECK(tshark(scratch.path("out.pcapng"), "psif_cq_entry.status != 0", "frame.number rdmascope.type", plugin) ==
          Lines{"2 psif_cq_entry"});
    CHECK(tshark(scratch.path("out.pcapng"), "_ws.malformed", "frame.number").empty());
}

TEST_CASE("a kernel's struct is read only by that kernel's layout, and its names stay text") {
    const auto store_with = [](const Scratch& scratch, std::uint32_t bit) {
        const std::vector<Field> fields{{.path = "state", .bit = bit, .width = 8},
                                        {.path = "a\"]] error() --\n.", .width = 8, .meaning = "\\\""}};
        const auto layout = std::make_shared<Layout>("some_wqe", "rxe", 2, "", fields);
        return make_store(scratch, [&](Sink& sink) { add_record(sink, {layout, {1, 2}}); });
    };
    const Scratch scratch;
    const std::string plugin = scratch.path("plugin.lua"), file = scratch.path("out.pcapng");
    succeed({"wireshark-plugin", store_with(scratch, 0), "-o", plugin});
    const std::string store = store_with(scratch, 8);
    succeed({"export", store, "-o", file});
    const auto states = [&] {
        return tshark(file, "!rdmascope.unknown_layout", "some_wqe.state", {"-Xlua_script:" + plugin});
    };
    CHECK(states() == Lines{"1"});
    succeed({"wireshark-plugin", store, "-o", plugin});
    CHECK(states() == Lines{"1", "2"});
}

TEST_CASE("once installed, tshark captures from the extcap and uses the dissector") {
    const Scratch scratch;
    const std::string store = make_store(scratch, [](Sink& sink) {
        const QueuePair qp = connected_qp(17);
        WorkRequest request = send_request(qp, 0, "RDMA_WRITE", 64, 7);
        request.records.push_back(make_record("psif_cq_entry", Buffer(64)));
        sink.add(qp);
        sink.add(request);
    });
    fs::copy_file(rdmascope_path(), scratch.path("rdmascope"));
    fs::create_directory(scratch.path("no-extcaps"));
    // Wireshark's own extcaps look for phones and servers, and it lets no one turn them off who runs it as root.
    Lines as_user{"env",
                  "-i",
                  "PATH=/usr/bin:/bin",
                  "HOME=" + scratch.path(),
                  "TMPDIR=" + scratch.path(),
                  "WIRESHARK_EXTCAP_DIR=" + scratch.path("no-extcaps")};
    if (geteuid() == 0) {
        REQUIRE(run_program({"chown", "-R", "65534:65534", scratch.path()}).status == 0);
        as_user.insert(as_user.begin(), {"setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"});
    }
    const auto run = [&](Lines command) {
        command.insert(command.begin(), as_user.begin(), as_user.end());
        const Outcome outcome = run_program(command);
        INFO(outcome.err);
        REQUIRE(outcome.status == 0);
        return outcome.out;
    };
    run({scratch.path("rdmascope"), "wireshark-plugin", "--install"});
    REQUIRE(contains(run({"tshark", "-G", "folders"}), scratch.path("no-extcaps")));
    CHECK(contains(run({"tshark", "-D"}), "rdmascope (RDMA queues of this host)"));
    const Lines frames = split(run({"tshark", "-i", "rdmascope-file", "-oextcap.rdmascope_file.input:" + store,
                                    "-Tfields", "-einfiniband.bth.psn", "-epsif_cq_entry.status", "-eframe.comment"}));
    REQUIRE(frames.size() == 2);
    CHECK(frames[0].starts_with("7\t\tRebuilt, not captured"));
    CHECK(frames[1].starts_with("\t0\tA record"));
}
