#include "live/netlink.h"

#include "live/files.h"
#include "live/netlink_rows.h"
#include "model/completion.h"
#include "model/verbs.h"
#include "rdma/raw_context.h"

#include <fmt/core.h>

#include <cstring>
#include <map>

#include <rdma/rdma_netlink.h>

namespace rdmascope::live {
namespace {

constexpr std::uint16_t driver_details_attribute = 97; // newer than some systems' headers
constexpr int most_listings = 3;
constexpr int most_raw_failures_in_a_row = 8;

/// The number under which the kernel tracks an object: QP 0 and 1 exist once per port.
Number tracking_id(const ResourceKind& kind, const Attributes& entry) {
    const Number id = entry.number(kind.id_attribute);
    if (id && *id <= 1 && kind.list_command == RDMA_NLDEV_CMD_RES_QP_GET)
        return *id | entry.number(RDMA_NLDEV_ATTR_PORT_INDEX).value_or(0) << 24;
    return id;
}

/// Netlink names the thread that made an object, and people name processes.
bool is_thread_of(std::uint64_t process, const Number& thread) {
    return thread == process || (thread && is_readable(fmt::format("/proc/{}/task/{}", process, *thread)));
}

/// The entries of one kind by tracking id, and the replies that they lie in.
struct Listing {
    std::vector<Reply> replies;
    std::map<std::uint64_t, Attributes> entries;
};

class DeviceReader {
public:
    DeviceReader(Nldev& nldev, const HostDevice& device, const CaptureOptions& options, Sink& sink)
        : nldev_(nldev), device_(device), name_(device.name()), options_(options), sink_(sink) {}

    void read_ports() {
        for (const Buffer& message : nldev_.ask(dump(RDMA_NLDEV_CMD_PORT_GET)).messages) {
            const Port port = port_row(name_, Attributes(message));
            sink_.add(port);
            Request statistics =
                single(RDMA_NLDEV_CMD_STAT_GET).with(RDMA_NLDEV_ATTR_PORT_INDEX, port.port.value_or(0));
            for (const Buffer& answer : nldev_.ask(statistics).messages)
                add_counters(name_, Attributes(answer), "", sink_);
        }
    }

    /// The sets that `rdma statistic qp bind` makes.
    void read_counter_sets() {
        const Request request = dump(RDMA_NLDEV_CMD_STAT_GET).with(RDMA_NLDEV_ATTR_STAT_RES, RDMA_NLDEV_ATTR_RES_QP);
        for (const Buffer& message : nldev_.ask(request).messages)
            for (const Attributes& set : Attributes(message).table(RDMA_NLDEV_ATTR_STAT_COUNTER)) {
                const std::uint64_t id = set.number(RDMA_NLDEV_ATTR_STAT_COUNTER_ID).value_or(0);
                add_counters(name_, set, fmt::format("set{}.", id), sink_);
            }
    }

    void read_objects(const ResourceKind& kind) {
        raw_failures_in_a_row_ = 0;
        const Listing listing = list(kind);
        std::uint64_t done = 0;
        for (const auto& [id, entry] : listing.entries) {
            sink_.progress("listing objects", done++, listing.entries.size());
            if (!is_wanted(kind, entry))
                continue;
            std::unique_ptr<Row> row;
            try {
                row = kind.row_of(name_, entry, owner_name(entry));
                if (auto* cq = dynamic_cast<CompletionQueue*>(row.get()); cq != nullptr && !counts_.contains("srq"))
                    cq->poll_context.reset(); // renumbered shortly before SRQs came to be tracked
                add_raw_context(kind, id, entry, *row);
            } catch (const Error& error) {
                sink_.problem(error, fmt::format("netlink: {} {}", kind.name, id), name_);
            }
            if (row) // a raw context that cannot be read costs only itself
                sink_.add(*row);
        }
    }

private:
    Request single(std::uint16_t command) const {
        return Request{command}.with(RDMA_NLDEV_ATTR_DEV_INDEX, device_.netlink_index.value_or(0));
    }

    Request dump(std::uint16_t command) const {
        Request request = single(command);
        request.is_dump = true;
        return request;
    }

    void count_objects() {
        counts_.clear();
        const Reply reply = nldev_.ask(single(RDMA_NLDEV_CMD_RES_GET).with(driver_details_attribute, 1, 1));
        for (const Buffer& message : reply.messages)
            for (const Attributes& entry : Attributes(message).table(RDMA_NLDEV_ATTR_RES_SUMMARY))
                counts_[entry.text(RDMA_NLDEV_ATTR_RES_SUMMARY_ENTRY_NAME).value_or("")] =
                    entry.number(RDMA_NLDEV_ATTR_RES_SUMMARY_ENTRY_CURR);
    }

    /// How many objects of the kind the last count found; nothing if this kernel does not track that kind.
    Number census(const ResourceKind& kind) {
        if (counts_.empty())
            count_objects();
        const auto found = counts_.find(kind.name);
        return found == counts_.end() ? std::nullopt : found->second;
    }

    /// Adds one dump to the listing, and returns how many entries it had.
    std::size_t list_once(const ResourceKind& kind, Listing& listing) {
        const Request request = dump(kind.list_command).with(driver_details_attribute, 1, 1);
        std::size_t count = 0;
        for (const Buffer& message : listing.replies.emplace_back(nldev_.ask(request)).messages)
            for (Attributes& entry : Attributes(message).table(kind.table_attribute)) {
                ++count;
                if (const Number id = tracking_id(kind, entry))
                    listing.entries.insert_or_assign(*id, std::move(entry));
            }
        return count;
    }

    /// A dump resumes by position, so an object that goes meanwhile makes it skip another. When the counts show
    /// such a change, the dump is taken again and the results are joined.
    Listing list(const ResourceKind& kind) {
        Listing listing;
        Number before = census(kind);
        if (!before) {
            sink_.problem(ProblemKind::unsupported, "netlink",
                          fmt::format("this kernel does not list {} objects", kind.name), name_);
            return listing;
        }
        for (int attempt = 0; attempt < most_listings; ++attempt) {
            const std::size_t listed = list_once(kind, listing);
            count_objects();
            const Number after = census(kind);
            // A failure is not tried again: a sick adapter may take a minute over each.
            if (listing.replies.back().error != 0 ||
                (!listing.replies.back().interrupted && before == listed && after == listed))
                break;
            before = after;
        }
        if (const int error = listing.replies.back().error; error != 0)
            sink_.problem(ProblemKind::truncated, "netlink",
                          fmt::format("the list of {} objects broke off after {}: {}", kind.name,
                                      listing.entries.size(), std::strerror(error)),
                          name_);
        return listing;
    }

    bool is_wanted(const ResourceKind& kind, const Attributes& entry) const {
        if (options_.pid && !is_thread_of(*options_.pid, entry.number(RDMA_NLDEV_ATTR_RES_PID)))
            return false;
        // Netlink does not say which CQs a QP has; the walk of memory brings those.
        const bool is_qp = kind.list_command == RDMA_NLDEV_CMD_RES_QP_GET;
        return !options_.qpn || (is_qp && entry.number(RDMA_NLDEV_ATTR_RES_LQPN) == options_.qpn);
    }

    Text owner_name(const Attributes& entry) {
        const Number pid = entry.number(RDMA_NLDEV_ATTR_RES_PID);
        if (!pid)
            return entry.text(RDMA_NLDEV_ATTR_RES_KERN_NAME);
        const auto [known, is_new] = process_names_.try_emplace(*pid);
        if (is_new) // not under the options' root: netlink numbers processes as our own namespace does
            known->second = read_line(fmt::format("/proc/{}/comm", *pid));
        return known->second;
    }

    bool offers_raw_context(const ResourceKind& kind, const Attributes& entry) const {
        if (kind.raw_command == 0 || options_.no_firmware || raw_is_forbidden_ ||
            raw_failures_in_a_row_ == most_raw_failures_in_a_row)
            return false;
        // A QP can only be asked for through its port, which it lacks until INIT.
        if (kind.list_command == RDMA_NLDEV_CMD_RES_QP_GET && !entry.number(RDMA_NLDEV_ATTR_PORT_INDEX))
            return false;
        return device_.row.driver == "mlx5" || device_.row.driver == "hns";
    }

    /// Raw replies do not say whose they are, so each is asked for by id.
    void add_raw_context(const ResourceKind& kind, std::uint64_t id, const Attributes& entry, Row& row) {
        if (!offers_raw_context(kind, entry))
            return;
        Request request = single(kind.raw_command).with(kind.id_attribute, id);
        if (const Number port = entry.number(RDMA_NLDEV_ATTR_PORT_INDEX))
            request.with(RDMA_NLDEV_ATTR_PORT_INDEX, *port);
        const Reply reply = nldev_.ask(request);
        if (reply.error != 0) {
            note_raw_failure(kind, reply.error);
            return;
        }
        raw_failures_in_a_row_ = 0;
        for (const Buffer& message : reply.messages)
            if (const std::optional<Bytes> raw = Attributes(message).bytes(RDMA_NLDEV_ATTR_RES_RAW))
                rdmascope::add_raw_context(row, *raw);
    }

    void note_raw_failure(const ResourceKind& kind, int error) {
        if (error == ENOENT) // it went after it was listed
            return;
        if (error == EPERM) {
            raw_is_forbidden_ = true;
            sink_.problem(ProblemKind::missing, "netlink", "left out the hardware contexts: run as root to get them",
                          name_);
            return;
        }
        // A driver or firmware that lacks the command refuses every object, and a dead one may be slow to.
        const bool is_slow = error == ETIMEDOUT;
        if (raw_failures_in_a_row_ == 0)
            sink_.problem(
                ProblemKind::missing, "netlink",
                fmt::format("left out hardware contexts of {} objects, which this driver or firmware does not give: {}",
                            kind.name, std::strerror(error)),
                name_);
        raw_failures_in_a_row_ = is_slow ? most_raw_failures_in_a_row : raw_failures_in_a_row_ + 1;
    }

    Nldev& nldev_;
    const HostDevice& device_;
    std::string name_;
    const CaptureOptions& options_;
    Sink& sink_;
    std::map<std::string, Number> counts_;
    std::map<std::uint64_t, Text> process_names_;
    bool raw_is_forbidden_ = false;
    int raw_failures_in_a_row_ = 0;
};

Text driver_of(Nldev& nldev, std::uint64_t index) {
    Request request{RDMA_NLDEV_CMD_GET_CHARDEV};
    request.with(RDMA_NLDEV_ATTR_DEV_INDEX, index).with(RDMA_NLDEV_ATTR_CHARDEV_TYPE, "uverbs");
    for (const Buffer& message : nldev.ask(request).messages)
        if (const Number id = Attributes(message).number(RDMA_NLDEV_ATTR_UVERBS_DRIVER_ID))
            return verbs::driver_name(*id);
    return std::nullopt;
}

} // namespace

std::vector<HostDevice> netlink_devices(Nldev& nldev, bool uverbs_is_loaded) {
    const Reply reply = nldev.ask({RDMA_NLDEV_CMD_GET, true});
    if (reply.error != 0)
        throw Error(ProblemKind::missing, std::strerror(reply.error));
    std::vector<HostDevice> devices;
    for (const Buffer& message : reply.messages) {
        const Attributes attributes(message);
        HostDevice& device =
            devices.emplace_back(HostDevice{device_row(attributes), attributes.number(RDMA_NLDEV_ATTR_DEV_INDEX)});
        if (uverbs_is_loaded && device.netlink_index)
            device.row.driver = driver_of(nldev, *device.netlink_index);
    }
    return devices;
}

void read_netlink(Nldev& nldev, const HostDevice& device, const CaptureOptions& options, Sink& sink) {
    DeviceReader reader(nldev, device, options, sink);
    if (!options.no_firmware) {
        reader.read_ports();
        reader.read_counter_sets();
    }
    for (const ResourceKind& kind : resource_kinds())
        // Even the plain list of QPs queries each of them.
        if (!options.no_firmware || kind.list_command != RDMA_NLDEV_CMD_RES_QP_GET)
            reader.read_objects(kind);
}

} // namespace rdmascope::live
