#include "importers.h"
#include "log/log_reader.h"
#include "log/text_stream.h"

namespace rdmascope {

Importer log_importer() {
    return {"log", logs::is_text, [](Input& input, const ImportOptions&, Sink& sink) { read_log(input, sink); }};
}

} // namespace rdmascope
