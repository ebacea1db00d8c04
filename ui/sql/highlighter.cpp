#include "sql/highlighter.h"

#include "common/theme.h"

#include <QRegularExpression>
#include <QSyntaxHighlighter>

namespace rdmascope::ui {
namespace {

class Highlighter : public QSyntaxHighlighter {
public:
    using QSyntaxHighlighter::QSyntaxHighlighter;

protected:
    void highlightBlock(const QString& text) override {
        static const QRegularExpression token(
            R"((--.*)|('[^']*'?)|"[^"]*"?|\b(0x[0-9a-f]+|\d+)\b|\b(select|distinct|from|where|join|left|cross|on|using|)"
            R"(group|order|by|having|limit|offset|as|and|or|not|in|is|null|like|between|case|when|then|else|end|)"
            R"(with|recursive|union|all|except|exists|asc|desc|over|partition)\b)",
            QRegularExpression::CaseInsensitiveOption);
        const std::array colors{tone_color(Tone::muted), tone_color(Tone::good), series_color(1),
                                tone_color(Tone::info)};
        for (const QRegularExpressionMatch& match : token.globalMatch(text))
            if (const int group = match.lastCapturedIndex(); group > 0)
                setFormat(static_cast<int>(match.capturedStart()), static_cast<int>(match.capturedLength()),
                          colors.at(group - 1));
    }
};

} // namespace

void highlight_sql(QTextDocument* document) {
    delete document->findChild<QSyntaxHighlighter*>();
    new Highlighter(document);
}

} // namespace rdmascope::ui
