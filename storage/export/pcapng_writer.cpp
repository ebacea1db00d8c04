// pcapng, which libpcap cannot write: a section header, and interfaces described just before their first packet.

#include "base/text.h"
#include "export/frame.h"

#include <map>

namespace rdmascope {
namespace {

class Block {
public:
    enum Type : std::uint32_t { interface = 1, packet = 6, section = 0x0a0d0d0a };
    enum Option : std::uint8_t { comment = 1, interface_name = 2, application = 4 };

    explicit Block(Type type) { put(type, 4).put(0, 4); }

    Block& put(std::uint64_t value, std::size_t size) {
        append_uint(bytes_, value, size, ByteOrder::little);
        return *this;
    }

    Block& put_padded(Bytes bytes) {
        bytes_.insert(bytes_.end(), bytes.begin(), bytes.end());
        bytes_.resize((bytes_.size() + 3) / 4 * 4);
        return *this;
    }

    Block& option(Option code, std::string_view untrusted) {
        constexpr std::size_t longest = 4096; // fits an option even if every byte needs escaping
        const std::string text = printable(untrusted.substr(0, longest));
        return text.empty() ? *this : put(code, 2).put(text.size(), 2).put_padded(as_bytes(text));
    }

    void write_to(OutputFile& file) {
        put(0, 4); // the end of the options
        put(bytes_.size() + 4, 4);
        std::copy(bytes_.end() - 4, bytes_.end(), bytes_.begin() + 4);
        file.write(bytes_);
    }

private:
    Buffer bytes_;
};

class PcapngWriter : public FrameWriter {
public:
    explicit PcapngWriter(OutputFile& file) : file_(file) {
        constexpr std::uint64_t byte_order_magic = 0x1a2b3c4d, unknown_length = UINT64_MAX;
        Block block(Block::section);
        block.put(byte_order_magic, 4).put(1, 2).put(0, 2).put(unknown_length, 8);
        block.option(Block::application, "rdmascope").write_to(file_);
    }

    bool add(const Frame& frame) override {
        const std::uint64_t time = microseconds_of(frame.time);
        Block block(Block::packet);
        block.put(interface_number(frame.link, frame.interface), 4).put(time >> 32, 4).put(time & UINT32_MAX, 4);
        block.put(frame.bytes.size(), 4).put(frame.bytes.size() + frame.missing, 4).put_padded(frame.bytes);
        block.option(Block::comment, frame.comment).write_to(file_);
        return true;
    }

    void flush() override {
        // Readers refuse a file with no interface.
        if (interfaces_.empty())
            interface_number(LinkType::ethernet, "rdmascope");
        file_.flush();
    }

private:
    std::size_t interface_number(LinkType link, const std::string& name) {
        const auto [entry, is_new] = interfaces_.try_emplace({link, name}, interfaces_.size());
        if (is_new) {
            Block block(Block::interface);
            block.put(static_cast<std::uint64_t>(link), 2).put(0, 2).put(snapshot_length, 4);
            block.option(Block::interface_name, name).write_to(file_);
        }
        return entry->second;
    }

    OutputFile& file_;
    std::map<std::pair<LinkType, std::string>, std::size_t> interfaces_;
};

} // namespace

std::unique_ptr<FrameWriter> pcapng_writer(OutputFile& file) {
    return std::make_unique<PcapngWriter>(file);
}

} // namespace rdmascope
