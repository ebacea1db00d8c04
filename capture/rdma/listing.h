#pragma once
// From the entries of `rdma dev`, `link`, `res` and `statistic` to rows. Which it is follows from the attributes.

#include "rdma/entry.h"

namespace rdmascope::rdma {

class Listing {
public:
    Listing(std::string origin, Sink& sink) : origin_(std::move(origin)), sink_(sink) {}

    /// Throws an Error if the entry cannot be used.
    void add(const Entry& entry);

private:
    void add_counters(const Entry& entry, const std::string& prefix);
    void add_users_of_srq(const Entry& entry);

    std::string origin_;
    Sink& sink_;
};

/// "mlx5_0" of "mlx5_0/1".
Text device_of(const Entry& entry);

} // namespace rdmascope::rdma
