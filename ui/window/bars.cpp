#include "window/bars.h"

#include "common/theme.h"
#include "common/widgets.h"

#include <QPainter>
#include <QProgressBar>
#include <QToolButton>

namespace rdmascope::ui {
namespace {

constexpr int progress_steps = 1000;
constexpr int most_notice_lines = 6;

} // namespace

NoticeBar::NoticeBar() : text_(named(paragraph(), "Notice")) {
    QHBoxLayout* row = bar_of({text_, icon_button(icon(Symbol::close), "Dismiss", [this] { hide(); })});
    row->setContentsMargins(36, 4, 4, 4);
    row->setStretchFactor(text_, 1);
    setLayout(row);
    hide();
}

void NoticeBar::show_notice(Tone tone, const QString& message) {
    tone_ = tone;
    const qsizetype left_out = message.count('\n') + 1 - most_notice_lines;
    text_->setText(message.section('\n', 0, most_notice_lines - 1).left(1500) +
                   (left_out > 0 ? "\n… and " + counted(left_out, "more line") : QString()));
    text_->setToolTip(left_out > 0 ? tooltip(message) : QString());
    show();
    update();
}

void NoticeBar::paintEvent(QPaintEvent*) {
    QPainter painter(this);
    painter.fillRect(rect(), tint(wash_color(tone_), 0.14));
    painter.fillRect(0, height() - 1, width(), 1, tint(tone_color(tone_), 0.45));
    icon(tone_).paint(&painter, QRect(10, height() / 2 - 9, 18, 18));
}

JobBar::JobBar(NoticeBar& notices)
    : notices_(notices), text_(named(caption({}, Tone::plain), "Job")), progress_(named(new QProgressBar, "Progress")),
      stop_(named(push_button("Stop", [this] { cancel(); }), "Stop the job")) {
    progress_->setFixedSize(220, 8);
    progress_->setTextVisible(false);
    QHBoxLayout* row = bar_of({text_, progress_, stop_});
    row->setStretchFactor(text_, 1);
    setLayout(row);
    hide();
    task_.on_progress = [this](const QString& stage, double fraction) {
        text_->setText(dotted({title_, stage}));
        progress_->setMaximum(fraction < 0 ? 0 : progress_steps);
        progress_->setValue(qRound(std::clamp(fraction, 0.0, 1.0) * progress_steps));
    };
    task_.on_error = [this](const QString& message) {
        hide();
        notices_.show_notice(Tone::error, message);
    };
    task_.on_cancelled = [this] {
        hide();
        notices_.show_notice(Tone::info, title_ + ": stopped.");
    };
}

void JobBar::run(const QString& title, std::function<std::string(Worker&)> work, std::function<void()> then) {
    if (task_.running())
        return notices_.show_notice(Tone::warning, title_ + " is still going on. Wait for it, or stop it first.");
    title_ = title;
    notices_.hide();
    task_.on_progress({}, -1);
    stop_->setEnabled(true);
    show();
    task_.run(std::move(work), [this, then = std::move(then)](const std::string& remarks) {
        hide();
        if (!remarks.empty())
            notices_.show_notice(Tone::info, lines(remarks));
        if (then)
            then();
    });
}

void JobBar::cancel() {
    stop_->setEnabled(false);
    task_.cancel();
}

} // namespace rdmascope::ui
