#include "common/theme.h"

#include <QApplication>
#include <QFontDatabase>
#include <QPainter>
#include <QPalette>
#include <QProxyStyle>
#include <QStyleOption>

#include <array>

namespace rdmascope::ui {
namespace {

struct Scheme {
    QRgb window, base, alternate, button, text, faint, line, highlight, link;
};

constexpr Scheme light_scheme{0xf3f4f6, 0xffffff, 0xf7f8fa, 0xf6f7f9, 0x1c2128, 0x656d76, 0xd0d5dc, 0x2468c8, 0x0b5cc4};
constexpr Scheme dark_scheme{0x272b31, 0x1b1e23, 0x21252b, 0x343941, 0xe2e6eb, 0x98a1ac, 0x454c56, 0x2f6cc0, 0x74b2ff};

constexpr const char* style_sheet = R"(
QToolBar { background: palette(window); border: none; border-bottom: 1px solid palette(mid); padding: 3px 6px; spacing: 2px; }
QToolBar::separator { background: palette(mid); width: 1px; margin: 5px 6px; }
QToolButton { border: 1px solid transparent; border-radius: 4px; padding: 3px 4px; }
QToolButton:hover, QToolButton:focus { border-color: palette(mid); background: palette(base); }
QToolButton:checked, QToolButton:pressed { background: ACCENT; }
QMenuBar { background: palette(window); border: none; }
QStatusBar { border-top: 1px solid palette(mid); }
QStatusBar::item { border: none; }
QSplitter::handle { background: palette(mid); }
QMainWindow QTableView, QMainWindow QTreeView, QMainWindow QPlainTextEdit { border: none; }
QHeaderView { background: palette(base); }
QHeaderView::section { background: palette(base); border: none; border-bottom: 1px solid palette(mid);
                       border-top: 1px solid palette(mid); padding: 3px 3px; font-weight: 600; }
QTableView QHeaderView::section { padding: 3px 8px; }
QTabBar::tab { background: transparent; border: none; border-bottom: 2px solid transparent; padding: 4px 10px; }
QTabBar::tab:hover { border-bottom-color: palette(mid); }
QTabBar::tab:selected { border-bottom-color: palette(link); color: palette(link); }
QScrollBar, QAbstractScrollArea::corner { background: palette(base); border: none; }
QScrollBar:vertical { width: 12px; }
QScrollBar:horizontal { height: 12px; }
QScrollBar::handle { background: palette(mid); border-radius: 3px; margin: 3px; }
QScrollBar::handle:vertical { min-height: 30px; }
QScrollBar::handle:horizontal { min-width: 30px; }
QScrollBar::add-line, QScrollBar::sub-line { width: 0; height: 0; }
QScrollBar::add-page, QScrollBar::sub-page { background: none; }
)";

QPalette palette_of(const Scheme& scheme) {
    QPalette palette{QColor(scheme.button), QColor(scheme.window)};
    palette.setColor(QPalette::Base, scheme.base);
    palette.setColor(QPalette::AlternateBase, scheme.alternate);
    palette.setColor(QPalette::Mid, scheme.line);
    palette.setColor(QPalette::Highlight, scheme.highlight);
    palette.setColor(QPalette::HighlightedText, Qt::white);
    palette.setColor(QPalette::Link, scheme.link);
    palette.setColor(QPalette::PlaceholderText, scheme.faint);
    for (const auto text_role : {QPalette::Text, QPalette::WindowText, QPalette::ButtonText}) {
        palette.setColor(text_role, scheme.text);
        palette.setColor(QPalette::Disabled, text_role,
                         QColor(scheme.line).lighter(&scheme == &dark_scheme ? 150 : 75));
    }
    return palette;
}

bool is_dark(const QPalette& palette) {
    return palette.color(QPalette::Base).lightness() < 128;
}

/// Fusion draws outlines darker than the window, and a dark palette hides them.
class Style : public QProxyStyle {
public:
    Style() : QProxyStyle("fusion") {}

    void drawPrimitive(PrimitiveElement element, const QStyleOption* option, QPainter* painter,
                       const QWidget* widget) const override {
        QProxyStyle::drawPrimitive(element, option, painter, widget);
        const bool is_box = element == PE_IndicatorCheckBox || element == PE_IndicatorItemViewItemCheck;
        if (!is_dark(option->palette) ||
            !(is_box || (element == PE_FrameLineEdit && !option->state.testFlag(State_HasFocus))))
            return;
        painter->save();
        painter->setPen(option->palette.color(is_box ? QPalette::PlaceholderText : QPalette::Mid));
        painter->setBrush(Qt::NoBrush);
        painter->drawRect(option->rect.adjusted(0, 0, -1, -1));
        painter->restore();
    }
};

QColor for_theme(QRgb on_light, QRgb on_dark) {
    return is_dark(QApplication::palette()) ? on_dark : on_light;
}

} // namespace

void apply_theme(Theme theme) {
    static const bool desktop_is_dark = is_dark(QApplication::palette());
    // Other styles ignore the palette.
    [[maybe_unused]] static const bool is_styled = (QApplication::setStyle(new Style), true);
    const bool dark = theme == Theme::system ? desktop_is_dark : theme == Theme::dark;
    qApp->setStyleSheet({});
    QApplication::setPalette(palette_of(dark ? dark_scheme : light_scheme));
    qApp->setStyleSheet(QString(style_sheet).replace("ACCENT", tint(tone_color(Tone::info), 0.2).name()));
}

QColor tone_color(Tone tone) {
    switch (tone) {
    case Tone::muted:
        return QApplication::palette().color(QPalette::PlaceholderText);
    case Tone::good:
        return for_theme(0x1a7f37, 0x5cc472);
    case Tone::info:
        return for_theme(0x1f66c7, 0x6aabf7);
    case Tone::warning:
        return for_theme(0x9a6200, 0xe5b04a);
    case Tone::error:
        return for_theme(0xc8202c, 0xff7b76);
    case Tone::plain:
        break;
    }
    return QApplication::palette().color(QPalette::Text);
}

QColor wash_color(Tone tone) {
    return tone == Tone::warning ? for_theme(0xeaa300, 0xe5b04a) : tone_color(tone);
}

QColor tint(const QColor& color, double strength) {
    const QColor base = QApplication::palette().color(QPalette::Base);
    const auto mix = [&](int from, int to) { return from + qRound((to - from) * strength); };
    return {mix(base.red(), color.red()), mix(base.green(), color.green()), mix(base.blue(), color.blue())};
}

QColor series_color(std::size_t index) {
    constexpr std::array<QRgb, 6> on_light{0x1f66c7, 0xc75b00, 0x1a7f37, 0x8250df, 0x00838f, 0xbf3989};
    constexpr std::array<QRgb, 6> on_dark{0x6aabf7, 0xffa657, 0x5cc472, 0xbc8cff, 0x4dd0e1, 0xff8ac8};
    return for_theme(on_light[index % on_light.size()], on_dark[index % on_dark.size()]);
}

QFont fixed_font() {
    QFont font = QFontDatabase::systemFont(QFontDatabase::FixedFont);
    font.setStyleHint(QFont::Monospace);
    font.setPointSizeF(QApplication::font().pointSizeF());
    return font;
}

} // namespace rdmascope::ui
