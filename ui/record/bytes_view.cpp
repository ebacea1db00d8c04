#include "record/bytes_view.h"

#include "base/text.h"
#include "common/theme.h"

#include <QClipboard>
#include <QGuiApplication>
#include <QKeyEvent>
#include <QPainter>
#include <QScrollBar>

namespace rdmascope::ui {
namespace {

constexpr int margin = 6;
constexpr int word_size = 4;
constexpr int offset_columns = 5;
constexpr int word_columns = word_size * 3 + 1;
constexpr int bit_columns = word_size * 9 - 1;

std::uint8_t bits_at(const Buffer& mask, std::size_t byte) {
    return byte < mask.size() ? mask[byte] : 0;
}

QString padded_hex(std::size_t value, int digits) {
    return QString::number(value, 16).rightJustified(digits, '0');
}

} // namespace

BytesView::BytesView() {
    setAccessibleName("Bytes");
    setFont(fixed_font());
    setFrameShape(NoFrame);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
}

void BytesView::show_bytes(Buffer bytes, Buffer changed) {
    bytes_ = std::move(bytes);
    changed_ = std::move(changed);
    highlighted_.clear();
    update_range();
    move_cursor(0);
}

void BytesView::highlight(Buffer mask) {
    highlighted_ = std::move(mask);
    const auto first = std::find_if(highlighted_.begin(), highlighted_.end(), [](auto bits) { return bits != 0; });
    if (first != highlighted_.end() && !bits_at(highlighted_, cursor_))
        move_cursor(first - highlighted_.begin());
    viewport()->update();
}

int BytesView::advance() const {
    return qCeil(QFontMetricsF(font()).horizontalAdvance('0') - 0.3);
}

int BytesView::line_height() const {
    return fontMetrics().height() + 2;
}

int BytesView::bytes_per_line() const {
    const int wide = 2 * margin + (offset_columns + 4 * word_columns) * advance();
    return width() >= wide + verticalScrollBar()->sizeHint().width() ? 16 : 8;
}

int BytesView::bits_top() const {
    return viewport()->height() - 2 * line_height() - margin;
}

int BytesView::visible_lines() const {
    return std::max(1, (bits_top() - margin) / line_height());
}

std::pair<std::size_t, std::size_t> BytesView::visible_bytes() const {
    const std::size_t first = verticalScrollBar()->value() * bytes_per_line();
    return {first, std::min(bytes_.size(), first + visible_lines() * bytes_per_line())};
}

std::pair<std::size_t, std::size_t> BytesView::cursor_word() const {
    const std::size_t first = cursor_ / word_size * word_size;
    return {first, std::min(bytes_.size(), first + word_size)};
}

QRect BytesView::byte_rect(std::size_t byte) const {
    const int line = static_cast<int>(byte) / bytes_per_line() - verticalScrollBar()->value();
    const int place = static_cast<int>(byte) % bytes_per_line();
    const int column = offset_columns + place * 3 + place / word_size;
    return {margin + column * advance(), margin / 2 + line * line_height(), 3 * advance(), line_height()};
}

QRect BytesView::bit_rect(std::size_t byte, int bit) const {
    const int column = static_cast<int>(byte % word_size) * 9 + 7 - bit;
    return {margin + column * advance(), bits_top() + line_height() + margin / 2, advance(), line_height()};
}

QSize BytesView::minimumSizeHint() const {
    return {2 * margin + bit_columns * advance() + verticalScrollBar()->sizeHint().width() + 2, 5 * line_height()};
}

void BytesView::update_range() {
    const int line_count = (static_cast<int>(bytes_.size()) + bytes_per_line() - 1) / bytes_per_line();
    verticalScrollBar()->setRange(0, std::max(0, line_count - visible_lines()));
    verticalScrollBar()->setPageStep(visible_lines());
}

void BytesView::move_cursor(std::size_t byte) {
    cursor_ = byte;
    const int line = static_cast<int>(byte) / bytes_per_line();
    QScrollBar& bar = *verticalScrollBar();
    if (line < bar.value() || line >= bar.value() + visible_lines())
        bar.setValue(line - visible_lines() / 2);
    if (byte < bytes_.size())
        setAccessibleDescription(QString("Byte %1 is 0x%2").arg(byte).arg(padded_hex(bytes_[byte], 2)));
    viewport()->update();
}

void BytesView::pick(std::size_t byte, std::uint8_t bits) {
    move_cursor(byte);
    if (on_pick)
        on_pick(byte, bits);
}

void BytesView::paint_digits(QPainter& painter, const QRect& rect, const QString& digits, std::size_t byte,
                             std::uint8_t bits) const {
    const std::uint8_t lit = bits_at(highlighted_, byte) & bits;
    const bool changed = (bits_at(changed_, byte) & bits) != 0;
    QColor ink = tone_color(changed ? Tone::warning : (bytes_[byte] & bits) ? Tone::plain : Tone::muted);
    if (lit == bits) {
        painter.fillRect(rect, palette().highlight());
        ink = palette().color(QPalette::HighlightedText);
    } else if (lit) {
        painter.fillRect(rect, tint(palette().color(QPalette::Highlight), 0.35));
        ink = tone_color(Tone::plain);
    } else if (changed) {
        painter.fillRect(rect, tint(wash_color(Tone::warning), 0.22));
    }
    QFont face = font();
    face.setBold(changed);
    face.setUnderline(changed);
    painter.setFont(face);
    painter.setPen(ink);
    painter.drawText(rect, Qt::AlignCenter | Qt::TextDontClip, digits);
    painter.setFont(font());
}

void BytesView::paint_bits(QPainter& painter) const {
    painter.fillRect(0, bits_top(), width(), height(), palette().alternateBase());
    painter.setPen(palette().color(QPalette::Mid));
    painter.drawLine(0, bits_top(), width(), bits_top());
    const auto [first, end] = cursor_word();
    for (std::size_t byte = first; byte < end; ++byte) {
        painter.setPen(tone_color(Tone::muted));
        painter.drawText(bit_rect(byte, 7).translated(0, -line_height()), Qt::AlignVCenter | Qt::TextDontClip,
                         padded_hex(byte, 4));
        for (int bit = 0; bit < 8; ++bit)
            paint_digits(painter, bit_rect(byte, bit), (bytes_[byte] >> bit & 1) ? "1" : "0", byte, 1U << bit);
    }
}

void BytesView::paintEvent(QPaintEvent*) {
    if (bytes_.empty())
        return;
    QPainter painter(viewport());
    const auto [first, end] = visible_bytes();
    for (std::size_t byte = first; byte < end; ++byte) {
        const QRect rect = byte_rect(byte);
        painter.setPen(tone_color(Tone::muted));
        if (byte % bytes_per_line() == 0)
            painter.drawText(QRect(margin, rect.y(), width(), rect.height()), Qt::AlignVCenter, padded_hex(byte, 4));
        paint_digits(painter, rect, padded_hex(bytes_[byte], 2), byte, 0xff);
        if (byte == cursor_ && hasFocus()) {
            painter.setPen(tone_color(Tone::plain));
            painter.drawRect(rect.adjusted(0, 0, -1, -1));
        }
    }
    paint_bits(painter);
}

void BytesView::resizeEvent(QResizeEvent*) {
    update_range();
    move_cursor(cursor_);
}

void BytesView::mousePressEvent(QMouseEvent* event) {
    for (auto [byte, end] = visible_bytes(); byte < end; ++byte)
        if (byte_rect(byte).contains(event->pos()))
            return pick(byte, 0xff);
    for (auto [byte, end] = cursor_word(); byte < end; ++byte)
        for (int bit = 0; bit < 8; ++bit)
            if (bit_rect(byte, bit).contains(event->pos()))
                return pick(byte, 1U << bit);
}

void BytesView::keyPressEvent(QKeyEvent* event) {
    if (event->matches(QKeySequence::Copy))
        return QGuiApplication::clipboard()->setText(QString::fromStdString(hex_bytes(bytes_)));
    const QHash<int, int> steps{
        {Qt::Key_Left, -1}, {Qt::Key_Right, 1}, {Qt::Key_Up, -bytes_per_line()}, {Qt::Key_Down, bytes_per_line()}};
    if (!steps.contains(event->key()))
        return QAbstractScrollArea::keyPressEvent(event);
    const std::size_t byte = cursor_ + steps[event->key()];
    if (byte < bytes_.size())
        pick(byte, 0xff);
}

} // namespace rdmascope::ui
