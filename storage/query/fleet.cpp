#include "query/fleet.h"

#include "base/text.h"
#include "query/addresses.h"
#include "query/among.h"
#include "query/wording.h"

#include <algorithm>
#include <filesystem>
#include <fmt/format.h>

namespace rdmascope {
namespace {

template <class Claims>
void claim(Claims& claims, const std::string& key, FleetHost& host) {
    if (const auto [entry, is_new] = claims.try_emplace(key, &host); !is_new && entry->second != &host)
        entry->second = nullptr;
}

template <class Claims>
FleetHost* claimant(const Claims& claims, const std::string& key) {
    const auto found = claims.find(key);
    return found == claims.end() ? nullptr : found->second;
}

/// What may be a host's name or address in "/var/crash/10.0.0.7-2026-01-31/vmcore" or "logs/dmesg_gpu-07.txt": each
/// run of up to four words, the longest and last first.
std::vector<std::string> names_in_path(const std::string& path) {
    constexpr std::size_t most_words = 4;
    constexpr std::size_t longest_path = 300;
    const std::string text = '/' + path.substr(path.size() - std::min(path.size(), longest_path)) + '/';
    std::vector<std::size_t> marks;
    for (std::size_t at = 0; at < text.size(); ++at)
        if (std::isalnum(static_cast<unsigned char>(text[at])) == 0)
            marks.push_back(at);
    std::vector<std::string> names;
    for (std::size_t words = most_words; words > 0; --words)
        for (std::size_t last = marks.size() - 1; last >= words; --last)
            names.push_back(text.substr(marks[last - words] + 1, marks[last] - marks[last - words] - 1));
    return names;
}

bool is_loopback(std::string_view address) {
    return address == "::1" || address_text(address).starts_with("127.");
}

/// "rank0296.log", "rank_296/stderr"
Number rank_in_path(const std::string& path) {
    const std::size_t word = path.rfind("rank");
    const std::size_t start = word == std::string::npos ? word : path.find_first_not_of("_-", word + 4);
    if (start == std::string::npos)
        return std::nullopt;
    return parse_number(path.substr(start, path.find_first_not_of("0123456789", start) - start));
}

} // namespace

bool is_real_name(const Text& name) {
    return name && !name->empty() && name != "(none)" && !name->starts_with("localhost");
}

std::string short_name(const std::string& name) {
    const std::size_t dot = name.find('.');
    return dot != std::string::npos && address_in(name).empty() ? name.substr(0, dot) : name;
}

std::string ranges_text(const std::set<std::uint64_t>& numbers) {
    constexpr std::size_t most_ranges = 4;
    std::vector<std::string> ranges;
    for (auto first = numbers.begin(); first != numbers.end();) {
        if (ranges.size() == most_ranges)
            return fmt::format("{} and {} more", joined(ranges, ", "), std::distance(first, numbers.end()));
        std::uint64_t last = *first;
        const std::uint64_t start = last;
        while (++first != numbers.end() && *first == last + 1)
            ++last;
        ranges.push_back(last == start ? std::to_string(start) : fmt::format("{}-{}", start, last));
    }
    return joined(ranges, ", ");
}

std::string FleetHost::title() const {
    return ranks.empty() ? name : fmt::format("{} (rank{} {})", name, ranks.size() > 1 ? "s" : "", ranges_text(ranks));
}

Fleet::Fleet(const Store& store, const Hosts& hosts, std::vector<SnapshotId> snapshots) : hosts_(hosts) {
    std::ranges::stable_sort(snapshots, {}, [&](SnapshotId snapshot) { return hosts.time_of(snapshot); });
    const std::string among = among_sql(snapshots);
    add_machines(snapshots);
    add_addresses(store);
    add_logged(store, among);
    std::set<SnapshotId> told_of;
    for (const FleetHost& host : all_)
        told_of.insert(host.snapshots.begin(), host.snapshots.end());
    for (const SnapshotId snapshot : snapshots)
        if (!told_of.contains(snapshot))
            unnamed(snapshot);
    add_addresses(store);
    for (Query row = store.query("SELECT snapshot, rank FROM processes WHERE rank IS NOT NULL AND " + among);
         row.next();)
        if (const auto host = by_snapshot_.find(row.id(0)); host != by_snapshot_.end())
            claim_rank(*host->second, number_of(row[1]));
    for (const auto& [snapshot, host] : by_snapshot_)
        claim_rank(*host, rank_in_path(hosts.info(snapshot).source));
}

FleetHost& Fleet::add(const std::string& name) {
    return *(by_title_[name] = &all_.emplace_back(FleetHost{name}));
}

FleetHost& Fleet::named(const std::string& name) {
    FleetHost*& host = by_name_[short_name(name)];
    return host != nullptr ? *host : *(host = &add(short_name(name)));
}

/// Machines that share a name stay apart if their adapters differ.
void Fleet::add_machines(const std::vector<SnapshotId>& snapshots) {
    Claims machines;
    for (const SnapshotId snapshot : snapshots) {
        const Text& name = hosts_.info(snapshot).host;
        const Text& guid = hosts_.guid(snapshot);
        if (!guid || !is_real_name(name))
            continue;
        FleetHost*& host = machines[hosts_.machine(snapshot)];
        if (host == nullptr)
            host = by_name_.contains(short_name(*name))
                       ? &add(fmt::format("{} of snapshot {}", short_name(*name), snapshot))
                       : &named(*name);
        claim(by_guid_, *guid, *host);
        host->snapshots.push_back(snapshot);
        by_snapshot_[snapshot] = host;
    }
    for (const SnapshotId snapshot : snapshots)
        if (const Snapshot& info = hosts_.info(snapshot);
            !by_snapshot_.contains(snapshot) && is_real_name(info.host) && info.kind != "log")
            (by_snapshot_[snapshot] = &named(*info.host))->snapshots.push_back(snapshot);
}

void Fleet::add_addresses(const Store& store) {
    // A link that goes down can take its address with it, so the snapshot before counts too.
    std::vector<SnapshotId> newest;
    for (const FleetHost& host : all_)
        if (host.addresses.empty())
            std::copy_if(host.snapshots.end() - std::min<std::ptrdiff_t>(std::ssize(host.snapshots), 2),
                         host.snapshots.end(), std::back_inserter(newest),
                         [&](SnapshotId snapshot) { return by_snapshot_.contains(snapshot); });
    each_own_address(store, newest, [&](const std::string& address, const Place& place) {
        claim_address(*by_snapshot_.at(place.snapshot), address);
    });
}

/// One log may hold the lines of many hosts.
void Fleet::add_logged(const Store& store, const std::string& among) {
    std::map<SnapshotId, std::set<FleetHost*>> writers;
    const auto add_writer = [&](SnapshotId snapshot, const Text& name) -> FleetHost* {
        if (by_snapshot_.contains(snapshot) || !is_real_name(name))
            return nullptr;
        FleetHost& host = named(*name);
        if (writers[snapshot].insert(&host).second)
            host.snapshots.push_back(snapshot);
        return &host;
    };
    for (Query row = store.query(
             fmt::format("SELECT DISTINCT snapshot, host FROM log_lines WHERE {0} UNION "
                         "SELECT DISTINCT snapshot, host FROM completions WHERE {0} UNION "
                         "SELECT DISTINCT snapshot, host FROM ranks WHERE {0}",
                         among + " AND snapshot IN (SELECT id FROM snapshots WHERE host IS NULL OR kind = 'log')"));
         row.next();)
        add_writer(row.id(0), text_of(row[1]));
    for (const auto& [snapshot, hosts] : writers)
        if (hosts.size() == 1)
            by_snapshot_[snapshot] = *hosts.begin();
    // A rank in a smaller communicator is another number than its rank in the job.
    for (Query row = store.query(fmt::format("SELECT host, ip, iif(communicator IS NULL AND coalesce(size, 0) IN (0, "
                                             "(SELECT max(size) FROM ranks WHERE {0})), rank, NULL) FROM ranks "
                                             "WHERE host IS NOT NULL AND {0}",
                                             among));
         row.next();) {
        FleetHost& host = named(to_text(row[0]));
        claim_address(host, address_in(to_text(row[1])));
        claim_rank(host, number_of(row[2]));
    }
}

FleetHost& Fleet::unnamed(SnapshotId snapshot) {
    const Snapshot& info = hosts_.info(snapshot);
    const std::string guid = hosts_.guid(snapshot).value_or("");
    FleetHost* host = is_real_name(info.host) ? &named(*info.host) : claimant(by_guid_, guid);
    for (const std::string& word : host == nullptr ? names_in_path(info.source) : std::vector<std::string>())
        if ((host = claimant(by_name_, word)) != nullptr || (host = claimant(by_address_, address_in(word))) != nullptr)
            break;
    if (host == nullptr) {
        // A name without a number, such as "vmcore" or "dmesg.txt", tells no host from another.
        const std::filesystem::path file = info.source;
        const bool has_number = file.filename().string().find_first_of("0123456789") != std::string::npos;
        host = &add(has_number ? file.filename() : file.parent_path().filename() / file.filename());
    }
    if (!guid.empty())
        by_guid_.try_emplace(guid, host);
    host->snapshots.push_back(snapshot);
    return *(by_snapshot_[snapshot] = host);
}

void Fleet::claim_address(FleetHost& host, const std::string& address) {
    if (!address.empty() && !is_loopback(address) && host.addresses.insert(address).second)
        claim(by_address_, address, host);
}

void Fleet::claim_rank(FleetHost& host, Number rank) {
    if (rank && host.ranks.insert(*rank).second)
        claim(by_rank_, std::to_string(*rank), host);
}

const FleetHost& Fleet::of(SnapshotId snapshot, const Text& name) {
    if (const auto found = by_snapshot_.find(snapshot); found != by_snapshot_.end())
        return *found->second;
    return is_real_name(name) ? named(*name) : unnamed(snapshot);
}

const FleetHost& Fleet::at(const std::string& peer, const FleetHost& seen_from) {
    // Every host is its own localhost, and many have the same address on a bridge or a fabric of their own.
    const std::string address = address_in(peer);
    const bool is_own = peer.starts_with("localhost") || is_loopback(address) || seen_from.addresses.contains(address);
    return is_own ? seen_from : addressed(peer);
}

const FleetHost& Fleet::addressed(const std::string& peer) {
    const std::string address = address_in(peer);
    if (const FleetHost* host = claimant(by_address_, address))
        return *host;
    return named(address.empty() ? peer : address_text(address));
}

const FleetHost& Fleet::called(const std::string& name) {
    const FleetHost* host = claimant(by_title_, name);
    return host != nullptr ? *host : addressed(name);
}

const FleetHost* Fleet::of_rank(Number rank) const {
    return rank ? claimant(by_rank_, std::to_string(*rank)) : nullptr;
}

} // namespace rdmascope
