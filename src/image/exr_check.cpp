#include "image/exr_check.h"

#include <openexr.h>

#include "base/diagnostics.h"

namespace lambent {
namespace {

bool unpacks(exr_const_context_t context, int64_t row) {
  exr_chunk_info_t chunk{};
  exr_decode_pipeline_t pipeline{};
  bool done = exr_read_scanline_chunk_info(context, 0, static_cast<int>(row), &chunk) == EXR_ERR_SUCCESS &&
              exr_decoding_initialize(context, 0, &chunk, &pipeline) == EXR_ERR_SUCCESS &&
              exr_decoding_choose_default_routines(context, 0, &pipeline) == EXR_ERR_SUCCESS;
  pipeline.unpack_and_convert_fn = nullptr;  // The pixels go nowhere.
  done = done && exr_decoding_run(context, 0, &pipeline) == EXR_ERR_SUCCESS;
  exr_decoding_destroy(context, &pipeline);
  return done;
}

}  // namespace

void check_exr_chunks(const std::filesystem::path& file) {
  exr_context_initializer_t quiet = EXR_DEFAULT_CONTEXT_INITIALIZER;
  quiet.error_handler_fn = [](exr_const_context_t, exr_result_t, const char*) {};
  quiet.flags = EXR_CONTEXT_FLAG_DISABLE_CHUNK_RECONSTRUCTION;
  exr_context_t context = nullptr;
  exr_attr_box2i_t window{};
  int32_t rows = 0;
  bool sound = exr_start_read(&context, file.c_str(), &quiet) == EXR_ERR_SUCCESS &&
               exr_get_data_window(context, 0, &window) == EXR_ERR_SUCCESS &&
               exr_get_scanlines_per_chunk(context, 0, &rows) == EXR_ERR_SUCCESS && rows > 0;
  for (int64_t row = window.min.y; sound && row <= window.max.y; row += rows) sound = unpacks(context, row);
  exr_finish(&context);
  if (!sound) throw Error("it is cut short or damaged");
}

}  // namespace lambent
