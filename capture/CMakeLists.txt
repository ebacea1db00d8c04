pkg_check_modules(CAPTURE REQUIRED IMPORTED_TARGET
    libkdumpfile libaddrxlat libdeflate libbpf libdw libelf libmnl libarchive re2 libpcap
    libtracecmd libtracefs libtraceevent)

rdmascope_library(capture)
target_link_libraries(capture PUBLIC decoders PRIVATE PkgConfig::CAPTURE Threads::Threads nlohmann_json::nlohmann_json)
