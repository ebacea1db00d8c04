#pragma once
// Stand-ins for what identifies a site. They are numbered in order of first use, so they say nothing of the original;
// equal values get equal stand-ins, and what rules read from a value (a P_Key's membership, an offset) is kept.

#include "model/row.h"

#include <map>

namespace rdmascope {

class StandIns {
public:
    std::string host(const std::string& name);
    /// A GID, an IP address with or without a port, "LID 5", or a host's name.
    std::string endpoint(const std::string& text);
    std::string mac(const std::string& text);
    std::string guid(const std::string& text);
    std::string file(const std::string& name);
    /// Only a name that spells out an Ethernet address or a GUID changes.
    std::string interface(const std::string& name);

    /// A port's LIDs stay neighbours if `count` is given when the first of them is met.
    std::uint64_t lid(std::uint64_t lid, std::uint64_t count = 1);
    std::uint64_t memory_key(std::uint64_t key);
    std::uint64_t partition_key(std::uint64_t key);
    std::uint64_t queue_key(std::uint64_t key);
    /// All move by one distance, so that an access stays inside or outside its region.
    std::uint64_t memory_address(std::uint64_t address);

private:
    /// From 1.
    std::uint64_t number(std::string_view kind, const std::string& value);
    std::string port_address(const std::string& address);

    std::map<std::string_view, std::map<std::string, std::uint64_t>> numbers_;
    std::map<std::uint64_t, std::uint64_t> lids_;
    std::uint64_t next_lid_ = 1;
    Number distance_;
};

} // namespace rdmascope
