#pragma once
// Rows from entries that hold raw bytes. These say neither what kind of object they describe nor, for hns, which one.

#include "rdma/entry.h"

namespace rdmascope::rdma {

struct Segment;

class RawEntries {
public:
    RawEntries(std::string origin, Sink& sink) : origin_(std::move(origin)), sink_(sink) {}

    /// `kind` is "qp", "cq", "srq" or "mr" if the user or a pasted command says so, else empty.
    /// Bytes that cannot be decoded are kept, with a problem.
    void add(const Entry& entry, const std::string& kind);

private:
    void add_hns(const Entry& entry, const std::string& kind);
    void add_resource_dump(const Entry& entry, const std::string& kind);
    void add_mlx5_resource(const Entry& entry, const Segment& segment, const std::string& kind);
    void add_unidentified(const Entry& entry, const Row& object);
    void keep(const Entry& entry, const Record* head, Bytes bytes);
    void note(const Entry& entry, const Error& error);

    std::string origin_;
    Sink& sink_;
    std::uint64_t kept_ = 0;
};

} // namespace rdmascope::rdma
