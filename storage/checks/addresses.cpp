#include "checks/addresses.h"

#include "base/text.h"
#include "checks/snapshot_index.h"
#include "model/device.h"

namespace rdmascope {
namespace {

constexpr std::string_view mapped_prefix = "::ffff:";

std::string gid_address(std::string_view text) {
    const auto gid = parse_gid(std::string(text));
    return gid ? port_address(gid_text(*gid), {}) : "";
}

} // namespace

std::string port_address(const Text& gid, Number lid) {
    constexpr std::uint64_t permissive_lid = 0xffff;
    if (gid && gid != "::" && gid != "fe80::" && gid != "::ffff:0.0.0.0")
        return *gid;
    return lid > 0U && lid != permissive_lid ? "LID " + std::to_string(*lid) : "";
}

std::string address_in(std::string_view text) {
    if (text.starts_with("lid ") || text.starts_with("LID "))
        return port_address({}, parse_number(text.substr(4)));
    if (text.starts_with('['))
        return gid_address(text.substr(1, text.find(']') - 1));
    text = text.substr(0, text.find_first_of("<% "));
    const std::string whole = gid_address(text);
    return whole.empty() ? gid_address(text.substr(0, text.rfind(':'))) : whole;
}

std::string address_text(std::string_view address) {
    const bool is_ipv4 = address.starts_with(mapped_prefix) && address.find('.') != std::string_view::npos;
    return std::string(address.substr(is_ipv4 ? mapped_prefix.size() : 0));
}

void each_own_address(const Store& store, SnapshotId snapshot,
                      const std::function<void(const std::string&, const Place&)>& visit) {
    const auto offer = [&](const std::string& address, const Text& device, Number port) {
        if (!address.empty())
            visit(address, {snapshot, device.value_or(""), port});
    };
    store.each<Gid>(snapshot, [&](const Gid& gid) { offer(port_address(gid.gid, {}), gid.device, gid.port); });
    store.each<Port>(snapshot, [&](const Port& port) {
        constexpr std::uint64_t largest_lmc = 7;
        const std::uint64_t lids = port.lid > 0U ? 1U << std::min(port.lmc.value_or(0), largest_lmc) : 0;
        for (std::uint64_t i = 0; i < lids; ++i)
            offer(port_address({}, port.lid.value_or(0) + i), port.device, port.port);
    });
    if (store.count(snapshot, "gids") > 0)
        return;
    store.each<ConnectionId>(
        snapshot, [&](const ConnectionId& id) { offer(address_in(id.src_addr.value_or("")), id.device, id.port); },
        "device IS NOT NULL");
    Query row = store.query("SELECT DISTINCT sgid, slid, device, port FROM qps WHERE snapshot = ?", {snapshot});
    while (row.next())
        offer(port_address(text_of(row[0]), number_of(row[1])), text_of(row[2]), number_of(row[3]));
}

} // namespace rdmascope
