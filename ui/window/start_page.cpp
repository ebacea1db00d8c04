#include "window/start_page.h"

#include "common/theme.h"

#include <QAbstractButton>
#include <QAction>
#include <QFileInfo>
#include <QPainter>

namespace rdmascope::ui {
namespace {

constexpr int content_width = 760;

class Tile : public QAbstractButton {
public:
    explicit Tile(QAction* action) : action_(action) {
        setAccessibleName(action->iconText());
        setAccessibleDescription(action->statusTip());
        setCursor(Qt::PointingHandCursor);
        setAttribute(Qt::WA_Hover);
        setFixedHeight(fontMetrics().height() * 3 + 34);
        connect(this, &QAbstractButton::clicked, action, &QAction::trigger);
    }

protected:
    void paintEvent(QPaintEvent*) override {
        QPainter painter(this);
        painter.setRenderHint(QPainter::Antialiasing);
        const bool is_lit = underMouse() || hasFocus();
        painter.setPen(palette().color(is_lit ? QPalette::Link : QPalette::Mid));
        painter.setBrush(tint(palette().color(QPalette::Link), is_lit ? 0.06 : 0));
        painter.drawRoundedRect(QRectF(rect()).adjusted(0.5, 0.5, -0.5, -0.5), 7, 7);
        action_->icon().paint(&painter, QRect(18, height() / 2 - 14, 28, 28));
        const QRect text = rect().adjusted(62, 14, -14, -8);
        painter.setPen(tone_color(Tone::muted));
        painter.drawText(text, Qt::AlignRight, action_->shortcut().toString(QKeySequence::NativeText));
        painter.drawText(text.adjusted(0, fontMetrics().height() + 5, 0, 0), Qt::TextWordWrap, action_->statusTip());
        QFont bold = font();
        bold.setBold(true);
        painter.setFont(bold);
        painter.setPen(tone_color(Tone::plain));
        painter.drawText(text, Qt::AlignLeft, action_->iconText());
    }

private:
    QAction* action_;
};

QLayout* masthead() {
    auto* words = new QVBoxLayout;
    words->setSpacing(0);
    words->addWidget(heading("rdmascope", 2.2));
    words->addWidget(caption("See what the queues held when it hung. Drop a file anywhere in this window."));
    QHBoxLayout* row = row_of({picture(icon(Symbol::application), 60)}, 16);
    row->addLayout(words, 1);
    return row;
}

} // namespace

void StartPage::show_choices(const QList<QAction*>& ways_in, const QStringList& recent,
                             const std::function<void(const QString&)>& open) {
    auto* content = new QWidget;
    content->setMaximumWidth(content_width);
    QVBoxLayout* column = column_in(content, 0, 6);
    column->addLayout(masthead());
    column->addSpacing(18);
    auto* tiles = new QGridLayout;
    tiles->setSpacing(12);
    for (int i = 0; i < ways_in.size(); ++i)
        tiles->addWidget(new Tile(ways_in[i]), i / 2, i % 2);
    column->addLayout(tiles);
    column->addSpacing(18);
    column->addWidget(heading("Recent"));
    if (recent.isEmpty())
        column->addWidget(label("What you open will be listed here.", Tone::muted));
    for (const QString& path : recent) {
        const QFileInfo file(path);
        column->addLayout(row_of({link_button(one_line(file.fileName().toStdString()), [=] { open(path); }),
                                  caption(one_line(file.path().toStdString())), nullptr}));
    }
    QHBoxLayout* centred = row_of({nullptr, content, nullptr});
    centred->setStretchFactor(content, 100);
    QVBoxLayout* page = renew();
    page->addStretch(2);
    page->addLayout(centred);
    page->addStretch(3);
}

} // namespace rdmascope::ui
