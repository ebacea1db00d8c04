#include "memory/core_gaps.h"

#include "base/error.h"

#include <gelf.h>
#include <sys/stat.h>

#include <algorithm>
#include <bit>
#include <limits>
#include <memory>

namespace rdmascope {
namespace {

Buffer bytes_at(const File& file, std::uint64_t offset, std::size_t size) {
    Buffer bytes(size);
    read_at(file, offset, bytes);
    return bytes;
}

Error no_tables() {
    return {ProblemKind::truncated, "the dump is cut short or damaged within its header, so nothing of it can be read"};
}

std::vector<Gap> gaps_in_elf(const File& file, std::uint64_t file_size) {
    elf_version(EV_CURRENT);
    const std::unique_ptr<Elf, decltype(&elf_end)> elf(elf_begin(file.descriptor(), ELF_C_READ, nullptr), elf_end);
    std::vector<Gap> gaps;
    std::size_t count = 0;
    if (elf_getphdrnum(elf.get(), &count) != 0 || count == 0)
        throw no_tables();
    for (std::size_t index = 0; index < count; ++index) {
        GElf_Phdr segment{};
        if (gelf_getphdr(elf.get(), static_cast<int>(index), &segment) == nullptr)
            throw no_tables();
        const std::uint64_t present = file_size - std::min(file_size, segment.p_offset);
        if (segment.p_type == PT_NOTE && present < segment.p_filesz)
            throw no_tables();
        if (segment.p_type != PT_LOAD)
            continue;
        if (present < segment.p_filesz)
            gaps.push_back({segment.p_paddr + present, segment.p_paddr + segment.p_filesz - 1, true});
        if (segment.p_filesz < segment.p_memsz)
            gaps.push_back({segment.p_paddr + segment.p_filesz, segment.p_paddr + segment.p_memsz - 1, false});
    }
    return gaps;
}

/// A compressed kdump is a header, two bitmaps of pages, a descriptor for each page kept, and their data in that order.
class Kdump {
public:
    Kdump(const File& file, std::uint64_t file_size) : file_(file), size_(file_size) {
        const bool has_low_byte_first = bytes_at(file, 8, 1)[0] != 0; // Of the header's small version number.
        order_ = has_low_byte_first ? ByteOrder::little : ByteOrder::big;
        const Buffer sizes = bytes_at(file, 428, 12);
        block_ = read_uint(sizes, 0, 4, order_);
        bitmap_size_ = read_uint(sizes, 8, 4, order_) / 2 * block_;
        kept_bitmap_ = (1 + read_uint(sizes, 4, 4, order_)) * block_ + bitmap_size_;
    }

    std::uint64_t block_size() const { return block_; }

    std::vector<Gap> gaps() const {
        const bool is_page_size = std::has_single_bit(block_) && block_ >= 1U << 12 && block_ <= 1U << 18;
        if (!is_page_size || bitmap_size_ == 0 || kept_bitmap_ > size_ || bitmap_size_ > size_ - kept_bitmap_)
            throw no_tables();
        const std::uint64_t kept = scan_bitmap(std::numeric_limits<std::uint64_t>::max()).count;
        const std::uint64_t whole = whole_pages(kept);
        if (whole == kept)
            return {};
        return {{scan_bitmap(whole).frame * block_, std::numeric_limits<std::uint64_t>::max(), true}};
    }

private:
    static constexpr std::uint64_t descriptor_size = 24;
    static constexpr std::uint64_t batch = 1U << 12;

    struct Place {
        std::uint64_t count = 0;
        std::uint64_t frame = 0;
    };

    /// Counts the pages kept, and stops at the frame of the one numbered `wanted`.
    Place scan_bitmap(std::uint64_t wanted) const {
        Place place;
        for (std::uint64_t done = 0; done < bitmap_size_; done += batch * 16) {
            for (unsigned byte : bytes_at(file_, kept_bitmap_ + done, std::min(batch * 16, bitmap_size_ - done))) {
                if (place.count + std::popcount(byte) > wanted) {
                    for (; place.count < wanted; ++place.count)
                        byte &= byte - 1;
                    return {place.count, place.frame + std::countr_zero(byte)};
                }
                place = {place.count + std::popcount(byte), place.frame + 8};
            }
        }
        return place;
    }

    /// Backwards from the last page, until one has data of its own within the file. Pages of zeros share the first
    /// data.
    std::uint64_t whole_pages(std::uint64_t kept) const {
        const std::uint64_t table = kept_bitmap_ + bitmap_size_;
        const std::uint64_t first_data = table + kept * descriptor_size;
        if (first_data + block_ > size_)
            return 0;
        std::uint64_t whole = kept;
        for (std::uint64_t end = kept; end > 0;) {
            const std::uint64_t start = end - std::min(end, batch);
            const Buffer descriptors =
                bytes_at(file_, table + start * descriptor_size, (end - start) * descriptor_size);
            for (; end > start; --end) {
                const std::size_t at = (end - 1 - start) * descriptor_size;
                const std::uint64_t offset = read_uint(descriptors, at, 8, order_);
                if (offset == 0 || offset > size_ || read_uint(descriptors, at + 8, 4, order_) > size_ - offset)
                    whole = end - 1;
                else if (offset != first_data)
                    return whole;
            }
        }
        return whole;
    }

    const File& file_;
    std::uint64_t size_;
    ByteOrder order_;
    std::uint64_t block_;
    std::uint64_t bitmap_size_;
    std::uint64_t kept_bitmap_;
};

} // namespace

std::vector<Gap> gaps_in_core(const File& file) {
    struct stat status {};
    fstat(file.descriptor(), &status);
    const bool is_kdump = as_text(bytes_at(file, 0, 8)) == "KDUMP   ";
    std::vector<Gap> gaps = is_kdump ? Kdump(file, status.st_size).gaps() : gaps_in_elf(file, status.st_size);
    std::ranges::sort(gaps, {}, &Gap::first);
    // The kernel's text has a segment of its own, which overlaps another.
    std::vector<Gap> merged;
    for (const Gap& gap : gaps) {
        if (!merged.empty() && gap.first <= merged.back().last)
            merged.back().last = std::max(merged.back().last, gap.last);
        else
            merged.push_back(gap);
    }
    return merged;
}

std::uint64_t kdump_block_size(const File& file) {
    return Kdump(file, 0).block_size();
}

const Gap* gap_at(const std::vector<Gap>& gaps, std::uint64_t physical) {
    const auto gap = std::ranges::lower_bound(gaps, physical, {}, &Gap::last);
    return gap != gaps.end() && gap->first <= physical ? &*gap : nullptr;
}

} // namespace rdmascope
