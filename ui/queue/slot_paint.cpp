#include "queue/slot_paint.h"

#include "common/theme.h"
#include "common/widgets.h"

#include <QPainter>
#include <QPainterPath>

namespace rdmascope::ui {
namespace {

QColor slot_color(SlotKind kind) {
    switch (kind) {
    case SlotKind::written:
        return tint(series_color(4), 0.6);
    case SlotKind::consumed:
        return tint(tone_color(Tone::muted), 0.5);
    case SlotKind::outstanding:
        return tone_color(Tone::info);
    case SlotKind::pending:
        return series_color(3);
    case SlotKind::flushed:
        return wash_color(Tone::warning);
    case SlotKind::failed:
        return tone_color(Tone::error);
    default:
        return tint(tone_color(Tone::muted), 0.17);
    }
}

void paint_mark(QPainter& painter, QPointF centre, double reach, SlotKind kind) {
    const QColor ink = tint(Qt::black, 0);
    painter.setPen(QPen(ink, 1.6, Qt::SolidLine, Qt::RoundCap));
    painter.setBrush(kind == SlotKind::pending ? QBrush(ink) : QBrush());
    const QPointF down(reach, reach), up(reach, -reach);
    if (kind == SlotKind::failed)
        painter.drawLine(centre - down, centre + down);
    if (kind == SlotKind::failed || kind == SlotKind::flushed)
        painter.drawLine(centre - up, centre + up);
    if (kind == SlotKind::pending)
        painter.drawEllipse(centre, reach * 0.5, reach * 0.5);
    if (kind == SlotKind::outstanding)
        painter.drawEllipse(centre, reach * 0.85, reach * 0.85);
}

class Swatch : public QWidget {
public:
    Swatch(SlotKind kind, QChar cursor, const QString& text) : kind_(kind), cursor_(cursor), text_(text) {
        setFixedSize(fontMetrics().horizontalAdvance(text) + 21, fontMetrics().height() + 4);
    }

protected:
    void paintEvent(QPaintEvent*) override {
        QPainter painter(this);
        painter.setRenderHint(QPainter::Antialiasing);
        const QRectF box(1, height() / 2.0 - 7, 14, 14);
        QPainterPath shape;
        shape.addRoundedRect(box, 3, 3);
        if (cursor_.isNull())
            paint_slot(painter, shape, box.center(), box.width(), {0, 1, kind_});
        else
            paint_cursor(painter, box.center(), cursor_);
        painter.setPen(tone_color(Tone::muted));
        painter.drawText(rect().adjusted(20, 0, 0, 0), Qt::AlignVCenter, text_);
    }

private:
    SlotKind kind_;
    QChar cursor_;
    QString text_;
};

} // namespace

void paint_slot(QPainter& painter, const QPainterPath& shape, QPointF centre, double room, const SlotRun& slot) {
    painter.fillPath(shape, tint(slot_color(slot.kind), slot.is_foreign ? 0.45 : 1));
    if (slot.kind == SlotKind::missing)
        painter.fillPath(shape, QBrush(tone_color(Tone::warning), Qt::BDiagPattern));
    if (room >= 8)
        paint_mark(painter, centre, std::min(3.2, room * 0.24), slot.kind);
}

void paint_cursor(QPainter& painter, QPointF centre, QChar letter) {
    painter.save();
    painter.setPen(Qt::NoPen);
    painter.setBrush(tone_color(Tone::plain));
    painter.drawEllipse(centre, 6.5, 6.5);
    QFont font;
    font.setBold(true);
    font.setPixelSize(9);
    painter.setFont(font);
    painter.setPen(tint(Qt::black, 0));
    painter.drawText(QRectF(centre - QPointF(7, 7), QSizeF(14, 14)), Qt::AlignCenter, letter);
    painter.restore();
}

QWidget* slot_legend(bool has_unknown_states) {
    auto* legend = named(new QWidget, "Legend");
    legend->setLayout(flow_layout());
    legend->layout()->addWidget(new Swatch({}, 'P', "producer"));
    legend->layout()->addWidget(new Swatch({}, 'C', "consumer"));
    for (const SlotKind kind : {SlotKind::outstanding, SlotKind::pending, SlotKind::failed, SlotKind::flushed,
                                SlotKind::consumed, SlotKind::written, SlotKind::missing, SlotKind::empty})
        if (kind != SlotKind::written || has_unknown_states)
            legend->layout()->addWidget(new Swatch(kind, {}, slot_kind_name(kind)));
    return legend;
}

} // namespace rdmascope::ui
