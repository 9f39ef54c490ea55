#pragma once

// The last steps of a frame. One that fails is reported, and does not cost the render or the other files.

#include "cli/messages.h"
#include "cli/verbs.h"
#include "render/finish.h"
#include "render/outputs.h"

namespace lambent::cli {

template <class Step>
bool attempt(const Step& step) {
  try {
    step();
    return true;
  } catch (const std::exception& failure) {
    report(failure);
    return false;
  }
}

// A long render is first written as it is to one of `files`, since running out of memory while denoising or a
// second Ctrl-C ends the process.
bool finish_safely(const ImageWriter& writer, const Paths& files, Finishing finishing, RenderResult& result);

bool write_all(const ImageWriter& writer, const Paths& files, const RenderResult& result);

}  // namespace lambent::cli
