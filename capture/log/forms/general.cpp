// Any other program that prints a completion's status, with or without its vendor code.

#include "base/text.h"
#include "log/reading.h"
#include "log/status_words.h"
#include "model/verbs.h"

#include <algorithm>
#include <array>

namespace rdmascope::logs {
namespace {

constexpr std::uint64_t last_status = 21;
constexpr std::uint64_t last_qpn = 0xffffff;

/// The vendor codes that Mellanox's adapters give with a status. They settle what the text leaves open.
bool go_together(std::string_view status, Number vendor) {
    struct Usual {
        std::string_view status;
        std::uint64_t first, last;
    };
    constexpr std::array<Usual, 11> usual{{
        {"LOC_LEN_ERR", 0x68, 0x69},
        {"LOC_QP_OP_ERR", 0x68, 0x70},
        {"LOC_PROT_ERR", 0x30, 0x37},
        {"LOC_PROT_ERR", 0x50, 0x57},
        {"WR_FLUSH_ERR", 0xf4, 0xf9},
        {"MW_BIND_ERR", 0x78, 0x7f},
        {"REM_INV_REQ_ERR", 0x8a, 0x8a},
        {"REM_ACCESS_ERR", 0x88, 0x88},
        {"REM_OP_ERR", 0x89, 0x89},
        {"RETRY_EXC_ERR", 0x81, 0x81},
        {"RNR_RETRY_EXC_ERR", 0x87, 0x87},
    }};
    return std::any_of(usual.begin(), usual.end(), [&](const Usual& each) {
        return each.status == status && vendor >= each.first && vendor <= each.last;
    });
}

/// Hex if it has 0x or a letter.
Number plain_reading(const std::string& digits) {
    const Number number = parse_number(digits);
    return number ? number : parse_hex(digits);
}

void set_vendor_code(Completion& row, const Match& match) {
    const std::string digits = match.text("_vendor").value_or("");
    const std::string status = row.status.value_or("");
    row.vendor_err = match.text("_kernel_spelling") ? parse_hex(digits) : plain_reading(digits);
    if (go_together(status, row.vendor_err))
        return;
    if (go_together(status, parse_hex(digits))) {
        row.vendor_err = parse_hex(digits);
        row.detail("assumed", "the vendor code is hex");
    } else if (row.vendor_err != parse_hex(digits)) {
        row.detail("assumed", "the vendor code is decimal");
    }
}

void read_general(const Match& match, Reading& reading) {
    Completion row;
    const Number named = status_from_words(match.text("_words").value_or(""));
    const Number numbered = match.number("_status");
    const Number status = named ? named : numbered;
    const bool is_stated_twice = named && match.number("_beside_words");
    if (status.value_or(0) == 0 || (is_stated_twice && named != match.number("_beside_words")))
        return;
    if (!is_stated_twice && !match.text("_context"))
        return;
    if (*status <= last_status)
        row.status = verbs::status_name(*status);
    set_vendor_code(row, match);
    // A program that polls the ring itself prints the adapter's syndrome.
    if (!named && !go_together(row.status.value_or(""), row.vendor_err) &&
        go_together(verbs::hardware_status_name(*status), row.vendor_err))
        row.status = verbs::hardware_status_name(*status);
    const bool may_be_vendor_id = !match.text("_code") && !match.text("_kernel_spelling") && row.vendor_err > 0xffU;
    if (!row.status || may_be_vendor_id)
        return;
    if (const Number qpn = plain_reading(match.text("_qpn").value_or("")); qpn <= last_qpn)
        row.qpn = qpn;
    reading.completions().add(std::move(row), match, Voice::consumer);
}

} // namespace

Forms general_forms() {
    const std::string is = R"(['"]? (is)? [:=(#]? ['"]?)";
    const std::string digits = R"(0x[\da-f]+|[a-f]*\d[\da-f]*|[a-f]{2})";
    const std::string vendor =
        R"(({_kernel_spelling:vend_err}|vend(or)?(\s*|[_.-]){_code:err(or)?((\s*|_)(code|num|no|synd(rome?)?))?|synd(rome?)?|code}?))" +
        is + "{_vendor:" + digits + R"(}\b)";
    const std::string status = R"((status|with error|completion error|wc error|{_words:status}))";
    const std::vector<Pattern> extras{
        "{_words:status}",
        R"({_w:status}['"]? \({_beside_words:n}\)|\({_beside_words:n}\):? {_w:status})",
        Pattern(R"((status((\s*|_)(code|number))?|with error|completion error|wc error))" + is + "{_status:n}"),
        R"(status[^,;()\n]*\({_status:n}\))",
        Pattern(R"((\b|_)qp(n|(\s*|_)num(ber)?))" + is + "{_qpn:" + digits + R"(}\b)"),
        Pattern(R"(\bqp)" + is + R"({_qpn:0x[\da-f]+}\b)"), // A bare "qp 3" is as often the program's own index.
        Pattern(R"(\bwr_?id)" + is + "{wr_id:n}"),
        R"(\b{device:(mlx[45]_(bond_)?|hns_|hfi1_)\d+})",
        R"({_context:vend(or)?_err|vendor[\s_]+synd|completion|\b(wc|cqe?|wr|qp|ibv?)(\b|_)|rdma|verbs|poll|work request|retry count|_WC_})",
    };
    const char* implied = "reporter=application";
    return {
        {"synd", R"(\bsyndrome? [:=]? {_syndrome:n},? vendor[\s_]+(err(or)?[\s_]+)?synd(rome?)? [:=]? {vendor_err:n})",
         from_consumer, implied},
        {"vend", Pattern(status + R"({...}\b)" + vendor), read_general, implied, extras},
        {"vend", Pattern(R"(\b)" + vendor + "{...}" + status + is + R"(\w*)"), read_general, implied, extras},
        {status_cues,
         R"((status|(completion|\bwc|\bcqe?)( with)? (error|failed)( with)?)[\s:='"(\d)]*{_words:status}|{_words:status} \(\d+\)|failed.*: {_words:status}$)",
         read_general, implied, extras},
    };
}

} // namespace rdmascope::logs
