# One program a parser. They share a source, and each knows its parser by the name that it is built with.
foreach(parser gzip idx literal npy pickle pnm safetensors table tiff torch)
  add_executable(fuzz_${parser} fuzzer.cpp)
  target_compile_definitions(fuzz_${parser} PRIVATE FOVEA_PARSER="${parser}")
  target_link_libraries(fuzz_${parser} PRIVATE fovea_core)
  target_link_options(fuzz_${parser} PRIVATE -fsanitize=fuzzer)
endforeach()
