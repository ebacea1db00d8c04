#include "queue/ring_view.h"

#include "common/theme.h"
#include "queue/slot_paint.h"

#include <QKeyEvent>
#include <QPainter>
#include <QPainterPath>
#include <QToolTip>

#include <numbers>

namespace rdmascope::ui {
namespace {

constexpr std::uint64_t most_segments = 64;
constexpr double thickness = 17;
constexpr double widest_ring = 320;
constexpr double rim = 17; ///< Room for the cursors around the ring.
constexpr double cell_width = 22;
constexpr double cell_height = 16;
constexpr double strip_height = 46;
constexpr double turn = 2 * std::numbers::pi;

QFont small_font() {
    QFont font;
    font.setPointSizeF(font.pointSizeF() * 0.85);
    return font;
}

/// What the ring's centre says: the gravest thing in it.
SlotKind headline_kind(const RingPicture& picture) {
    for (const SlotKind kind : {SlotKind::failed, SlotKind::flushed, SlotKind::missing, SlotKind::pending,
                                SlotKind::outstanding, SlotKind::written, SlotKind::consumed})
        if (picture.count(kind) > 0)
            return kind;
    return SlotKind::empty;
}

} // namespace

RingView::RingView(const QString& name, std::shared_ptr<const RingPicture> picture) : picture_(std::move(picture)) {
    setAccessibleName(name);
    setFocusPolicy(Qt::StrongFocus);
    setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Expanding);
    const std::uint64_t size = picture_->size(), count = std::min(size, most_segments);
    for (std::uint64_t i = 0; i < count; ++i) {
        const std::uint64_t first = i * size / count, end = (i + 1) * size / count;
        segments_.push_back({first, end, picture_->gravest(first, end)});
    }
    const SlotRun gravest = picture_->gravest(0, size);
    middle_ = gravest.kind == SlotKind::failed ? gravest.first : picture_->ring().consumer.value_or(0) % size;
    select({});
}

QSize RingView::sizeHint() const {
    return {240, 196};
}

QSize RingView::minimumSizeHint() const {
    return {150, sizeHint().height()};
}

void RingView::select(Number slot) {
    selected_ = slot;
    bool is_in_strip = false;
    for (std::uint64_t cell = 1; cell + 1 < strip_length(); ++cell)
        is_in_strip = is_in_strip || strip_slot(cell) == slot;
    if (slot && !is_in_strip)
        middle_ = *slot;
    const SlotKind headline = headline_kind(*picture_);
    setAccessibleDescription(slot ? slot_summary(*slot)
                                  : QString("%1 %2").arg(picture_->count(headline)).arg(slot_kind_name(headline)));
    update();
}

void RingView::pick(std::uint64_t slot) {
    select(slot);
    on_pick(picture_->at(slot).row);
}

double RingView::radius() const {
    return std::min({static_cast<double>(width()), height() - strip_height, widest_ring}) / 2 - rim;
}

QPointF RingView::centre() const {
    return {width() / 2.0, (height() - strip_height) / 2};
}

QPointF RingView::polar(double slot, double distance) const {
    const double angle = turn * slot / static_cast<double>(picture_->size());
    return centre() + QPointF(std::sin(angle), -std::cos(angle)) * distance;
}

QPoint RingView::ring_point(std::uint64_t slot) const {
    const Segment& segment = *std::ranges::upper_bound(segments_, slot, {}, &Segment::end);
    return polar(static_cast<double>(segment.first + segment.end) / 2, radius() - thickness / 2).toPoint();
}

std::uint64_t RingView::strip_length() const {
    return std::min(picture_->size(), static_cast<std::uint64_t>(width() / cell_width));
}

std::uint64_t RingView::strip_slot(std::uint64_t cell) const {
    const std::uint64_t size = picture_->size();
    return strip_length() == size ? cell : (middle_ + size + cell - strip_length() / 2) % size;
}

QRectF RingView::strip_cell(std::uint64_t cell) const {
    const double left = (width() - cell_width * static_cast<double>(strip_length())) / 2;
    return {left + cell_width * static_cast<double>(cell) + 1, height() - strip_height + 16, cell_width - 2,
            cell_height};
}

const RingView::Segment* RingView::segment_at(QPointF point) const {
    const QPointF offset = point - centre();
    if (std::abs(std::hypot(offset.x(), offset.y()) - radius() + thickness / 2) > thickness / 2 + 4)
        return nullptr;
    const double share = std::fmod(std::atan2(offset.x(), -offset.y()) / turn + 1, 1);
    const auto slot = static_cast<std::uint64_t>(share * static_cast<double>(picture_->size()));
    return &*std::ranges::upper_bound(segments_, std::min(slot, picture_->size() - 1), {}, &Segment::end);
}

Number RingView::slot_at(QPointF point) const {
    if (const Segment* segment = segment_at(point))
        return std::max(segment->first, segment->gravest.first);
    for (std::uint64_t cell = 0; cell < strip_length(); ++cell)
        if (strip_cell(cell).adjusted(-1, -4, 1, 12).contains(point))
            return strip_slot(cell);
    return std::nullopt;
}

QString RingView::slot_summary(std::uint64_t slot) const {
    const SlotRun run = picture_->at(slot);
    const QString head = dotted(
        {QString("Slot %1: %2").arg(slot).arg(slot_kind_name(run.kind)), run.is_foreign ? "another QP's" : "",
         picture_->ring().producer == slot ? "producer" : "", picture_->ring().consumer == slot ? "consumer" : ""});
    return run.row != 0 && describe ? head + '\n' + describe(run.row) : head;
}

void RingView::paint_ring(QPainter& painter) const {
    const auto circle = [&](double size) {
        return QRectF(centre() - QPointF(size, size), centre() + QPointF(size, size));
    };
    const double degrees_per_slot = 360 / static_cast<double>(picture_->size());
    const double gap = segments_.size() > 32 ? 0.9 : 1.8;
    QPainterPath outline;
    for (const Segment& segment : segments_) {
        const bool is_failed = segment.gravest.kind == SlotKind::failed;
        const double start = 90 - degrees_per_slot * static_cast<double>(segment.first) - gap / 2;
        const double sweep = degrees_per_slot * static_cast<double>(segment.end - segment.first) - gap;
        // A failure sticks out, for where a segment is too thin for its mark.
        const QRectF outer = circle(radius() + (is_failed ? 4 : 0)),
                     inner = circle(radius() - thickness - (is_failed ? 4 : 0));
        QPainterPath shape;
        shape.arcMoveTo(outer, start);
        shape.arcTo(outer, start, -sweep);
        shape.arcTo(inner, start - sweep, sweep);
        shape.closeSubpath();
        const double midway = radius() - thickness / 2;
        paint_slot(painter, shape, polar(static_cast<double>(segment.first + segment.end) / 2, midway),
                   midway * turn * sweep / 360, segment.gravest);
        if (selected_ >= segment.first && selected_ < segment.end)
            outline = shape;
    }
    painter.strokePath(outline, QPen(tone_color(Tone::plain), 1.6));
}

void RingView::paint_cursors(QPainter& painter) const {
    painter.setPen(QPen(tone_color(Tone::muted), 1.2));
    painter.drawLine(polar(0, radius() - thickness - 4), polar(0, radius() + 12));
    painter.setFont(small_font());
    painter.drawText(polar(0, radius() + 5) - QPointF(painter.fontMetrics().horizontalAdvance("wrap") + 9, 0), "wrap");
    const Ring& ring = picture_->ring();
    for (const auto& [slot, letter, distance] :
         {std::tuple{ring.producer, 'P', radius() + 9}, {ring.consumer, 'C', radius() - thickness - 9}})
        if (slot && *slot < picture_->size())
            paint_cursor(painter, polar(static_cast<double>(*slot) + 0.5, distance), letter);
}

void RingView::paint_centre(QPainter& painter) const {
    const SlotKind kind = headline_kind(*picture_);
    const QRectF line(0, centre().y(), width(), fontMetrics().height());
    QFont large;
    large.setBold(true);
    large.setPointSizeF(large.pointSizeF() * (picture_->count(kind) < 1000 ? 1.4 : 1));
    painter.setFont(large);
    painter.setPen(tone_color(kind == SlotKind::failed     ? Tone::error
                              : kind == SlotKind::consumed ? Tone::muted
                                                           : Tone::plain));
    if (kind != SlotKind::empty)
        painter.drawText(line.translated(0, -line.height()), Qt::AlignCenter | Qt::TextDontClip,
                         grouped(static_cast<std::int64_t>(picture_->count(kind))));
    painter.setFont(small_font());
    painter.setPen(tone_color(Tone::muted));
    painter.drawText(line.translated(0, kind == SlotKind::empty ? -line.height() / 2 : 0), Qt::AlignCenter,
                     slot_kind_name(kind));
}

void RingView::paint_strip(QPainter& painter) const {
    const Ring& ring = picture_->ring();
    painter.setFont(small_font());
    const double label_width = painter.fontMetrics().horizontalAdvance(QString::number(picture_->size() - 1)) + 2;
    const auto label_step = static_cast<std::uint64_t>(std::ceil(label_width / cell_width));
    for (std::uint64_t cell = 0; cell < strip_length(); ++cell) {
        const std::uint64_t slot = strip_slot(cell);
        const QRectF box = strip_cell(cell);
        QPainterPath shape;
        shape.addRoundedRect(box, 3, 3);
        paint_slot(painter, shape, box.center(), cell_height, picture_->at(slot));
        if (slot == selected_)
            painter.strokePath(shape, QPen(tone_color(Tone::plain), 1.6));
        painter.setPen(tone_color(slot == selected_ ? Tone::plain : Tone::muted));
        if (slot == 0 && cell > 0)
            painter.drawLine(box.topLeft() - QPointF(1, 5), box.bottomLeft() + QPointF(-1, 5));
        if (label_step == 1 || (cell % label_step == 1 && cell + 1 < strip_length()))
            painter.drawText(box.translated(0, cell_height - 1), Qt::AlignCenter | Qt::TextDontClip,
                             QString::number(slot));
        const QPointF above(box.center().x(), box.top() - 8), apart(ring.producer == ring.consumer ? 6 : 0, 0);
        if (ring.consumer == slot)
            paint_cursor(painter, above - apart, 'C');
        if (ring.producer == slot)
            paint_cursor(painter, above + apart, 'P');
    }
}

void RingView::paintEvent(QPaintEvent*) {
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    if (hasFocus()) {
        painter.setPen(Qt::NoPen);
        painter.setBrush(tint(palette().color(QPalette::Link), 0.09));
        painter.drawEllipse(centre(), radius() - thickness - 2, radius() - thickness - 2);
    }
    paint_ring(painter);
    paint_centre(painter);
    paint_cursors(painter);
    paint_strip(painter);
}

bool RingView::event(QEvent* event) {
    if (event->type() != QEvent::ToolTip)
        return QWidget::event(event);
    const auto* help = static_cast<QHelpEvent*>(event);
    const Number slot = slot_at(help->pos());
    const Segment* segment = segment_at(help->pos());
    const QString range = segment && segment->end - segment->first > 1
                              ? QString("The gravest of slots %1 to %2:\n").arg(segment->first).arg(segment->end - 1)
                              : QString();
    QToolTip::showText(help->globalPos(), slot ? tooltip(range + slot_summary(*slot)) : QString(), this);
    return true;
}

void RingView::mousePressEvent(QMouseEvent* event) {
    if (const Number slot = event->button() == Qt::LeftButton ? slot_at(event->position()) : Number())
        return pick(*slot);
    event->ignore();
}

void RingView::keyPressEvent(QKeyEvent* event) {
    const std::uint64_t size = picture_->size(), now = selected_.value_or(middle_),
                        leap = segments_.back().end - segments_.back().first;
    const QHash<int, std::uint64_t> targets{{Qt::Key_Left, now + size - 1},
                                            {Qt::Key_Right, now + 1},
                                            {Qt::Key_PageUp, now + size - leap},
                                            {Qt::Key_PageDown, now + leap},
                                            {Qt::Key_Home, picture_->ring().consumer.value_or(0)},
                                            {Qt::Key_End, picture_->ring().producer.value_or(0) + size - 1},
                                            {Qt::Key_Return, now}};
    targets.contains(event->key()) ? pick(targets[event->key()] % size) : QWidget::keyPressEvent(event);
}

void RingView::wheelEvent(QWheelEvent* event) {
    if (event->position().y() < height() - strip_height || strip_length() == picture_->size() ||
        event->angleDelta().isNull())
        return event->ignore();
    middle_ = (middle_ + (event->angleDelta().x() + event->angleDelta().y() < 0 ? 1 : picture_->size() - 1)) %
              picture_->size();
    update();
}

} // namespace rdmascope::ui
