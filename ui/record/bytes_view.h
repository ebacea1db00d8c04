#pragma once
// A record's bytes in hex, and under them the bits of the word at the cursor. Masks have one byte for each byte shown.

#include "base/bytes.h"

#include <QAbstractScrollArea>

#include <functional>
#include <optional>

namespace rdmascope::ui {

class BytesView : public QAbstractScrollArea {
public:
    BytesView();

    /// The user picked a byte, or one bit of it.
    std::function<void(std::size_t byte, std::uint8_t bits)> on_pick;

    /// `changed` marks the bits that differ from another record's.
    void show_bytes(Buffer bytes, Buffer changed = {});
    /// Scrolls to the first of the bits, unless the cursor is already on one.
    void highlight(Buffer mask);
    const Buffer& highlighted() const { return highlighted_; }

    /// In the viewport. Bit 0 is the least significant, and only the bits of the cursor's word are shown.
    QRect byte_rect(std::size_t byte) const;
    QRect bit_rect(std::size_t byte, int bit) const;

    QSize minimumSizeHint() const override;

protected:
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    int advance() const;
    int line_height() const;
    int bytes_per_line() const;
    int visible_lines() const;
    int bits_top() const;
    std::pair<std::size_t, std::size_t> visible_bytes() const;
    std::pair<std::size_t, std::size_t> cursor_word() const;
    void update_range();
    void move_cursor(std::size_t byte);
    void pick(std::size_t byte, std::uint8_t bits);
    void paint_digits(QPainter& painter, const QRect& rect, const QString& digits, std::size_t byte,
                      std::uint8_t bits) const;
    void paint_bits(QPainter& painter) const;

    Buffer bytes_, changed_, highlighted_;
    std::size_t cursor_ = 0;
};

} // namespace rdmascope::ui
