#pragma once

class QTextDocument;

namespace rdmascope::ui {

/// Colours keywords, strings, numbers and comments for as long as the document lives.
void highlight_sql(QTextDocument* document);

} // namespace rdmascope::ui
