#pragma once
// How the window reports: a banner for what happened, and a bar for what is still going on.

#include "common/format.h"
#include "common/task.h"

#include <QWidget>

class QAbstractButton;
class QLabel;
class QProgressBar;

namespace rdmascope::ui {

class NoticeBar : public QWidget {
public:
    NoticeBar();
    void show_notice(Tone tone, const QString& message);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    QLabel* text_;
    Tone tone_ = Tone::info;
};

/// Runs one long job at a time, with its progress and a button to stop it.
class JobBar : public QWidget {
public:
    explicit JobBar(NoticeBar& notices);

    /// `work` returns remarks for the user. `then` follows if it succeeds.
    void run(const QString& title, std::function<std::string(Worker&)> work, std::function<void()> then = {});
    void cancel();

private:
    NoticeBar& notices_;
    QString title_;
    QLabel* text_;
    QProgressBar* progress_;
    QAbstractButton* stop_;
    Task task_;
};

} // namespace rdmascope::ui
