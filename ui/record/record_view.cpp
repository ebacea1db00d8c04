#include "record/record_view.h"

#include "common/widgets.h"
#include "record/bytes_view.h"
#include "record/field_tree.h"

#include <QSplitter>
#include <QTreeWidget>

namespace rdmascope::ui {
namespace {

Buffer differing_bits(const Buffer& bytes, const Buffer& other) {
    Buffer mask(bytes.size(), 0xff);
    for (std::size_t byte = 0; byte < std::min(bytes.size(), other.size()); ++byte)
        mask[byte] = bytes[byte] ^ other[byte];
    return mask;
}

} // namespace

RecordView::RecordView(const QString& name, Qt::Orientation orientation)
    : fields_(tree_widget("Fields", {"Field", "Value", "Meaning"})), bytes_(new BytesView) {
    setAccessibleName(name);
    setFocusProxy(fields_);
    column_in(this, 0, 0)->addWidget(splitter(orientation, name + " panes", {{fields_, 70}, {bytes_, 30}}));
    connect(fields_, &QTreeWidget::currentItemChanged, this, [this](QTreeWidgetItem* item) { highlight(item); });
    bytes_->on_pick = [this](std::size_t byte, std::uint8_t bits) { select_field_at(byte, bits); };
}

void RecordView::show_record(const Record& record, Radix radix, const Record* other) {
    const QString selected = fields_->currentItem() ? item_path(*fields_->currentItem()) : QString();
    fields_->clear();
    record_ = record;
    bytes_->show_bytes(record.bytes, other ? differing_bits(record.bytes, other->bytes) : Buffer());
    fill_field_tree(*fields_, record_, other, radix);
    fit_tree_columns(*fields_, 26);
    select_field(selected);
}

void RecordView::clear() {
    fields_->clear();
    record_ = {};
    bytes_->show_bytes({});
}

void RecordView::select_field(const QString& path) {
    for (QTreeWidgetItemIterator item(fields_); *item && !path.isEmpty(); ++item)
        if (item_path(**item) == path) {
            fields_->setCurrentItem(*item);
            return fields_->scrollToItem(*item);
        }
}

void RecordView::add_bits(const QTreeWidgetItem& item, Buffer& mask) const {
    if (const auto index = field_index(item)) {
        const Buffer bits = field_mask(record_.layout->fields()[*index], mask.size());
        std::transform(bits.begin(), bits.end(), mask.begin(), mask.begin(), std::bit_or<>());
        return;
    }
    for (int child = 0; child < item.childCount(); ++child)
        add_bits(*item.child(child), mask);
}

void RecordView::highlight(const QTreeWidgetItem* item) {
    Buffer mask(record_.bytes.size());
    if (item)
        add_bits(*item, mask);
    bytes_->highlight(std::move(mask));
}

void RecordView::select_field_at(std::size_t byte, std::uint8_t bits) {
    // Of the fields there: one in an active arm, that is not derived, that holds all the bits, and the narrowest.
    const Field* best = nullptr;
    std::tuple<bool, bool, bool, std::uint64_t> best_rank;
    for (const Field& field : record_.layout->fields()) {
        const std::uint8_t held = field_mask(field, record_.bytes.size())[byte] & bits;
        const std::tuple rank{!is_active(record_, field), field.derivation.has_value(), held != bits,
                              std::uint64_t{field.width} * field.count};
        if (held && (!best || rank < best_rank)) {
            best = &field;
            best_rank = rank;
        }
    }
    if (best)
        select_field(QString::fromStdString(best->path));
    else
        fields_->setCurrentItem(nullptr);
}

QString provenance(const Record& record, const Text& row_origin) {
    const QString origin = one_line(record.origin.empty() ? row_origin.value_or("") : record.origin);
    const char* trust = record.trust == Trust::cached     ? "Cached copy: the adapter may have moved on"
                        : record.trust == Trust::inferred ? "Inferred: found by a rule that could be wrong"
                                                          : "";
    return dotted({trust, counted(static_cast<std::int64_t>(record.bytes.size()), "byte") +
                              (origin.isEmpty() ? "" : " from " + origin)});
}

} // namespace rdmascope::ui
