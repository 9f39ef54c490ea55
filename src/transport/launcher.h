#pragma once

#include <functional>
#include <memory>
#include <string>

#include "transport/photon_tracer.h"
#include "transport/state.h"

namespace lambent::transport {

struct PhotonRound;

// Is told the share of an iteration that is done, from one thread at a time. Returns whether to go on.
using Heartbeat = std::function<bool(double done)>;

// Runs the kernel's stages on some device. It shades nothing itself.
class Launcher {
 public:
  virtual ~Launcher() = default;

  // Gives `end - state.samples` more samples, in every sweep and probe, to each pixel that has fewer than
  // `end` and has not stopped, and counts the rays. Then, if the scene has a `noise`, it stops the pixels
  // that are clean. Returns false if `heartbeat` ended it early. The pixels may be left on the device until
  // `collect`.
  virtual bool advance(RenderState& state, uint32_t end, const Heartbeat& heartbeat) = 0;

  // Builds now what a render of so many samples would build on its way. It changes no pixel.
  virtual void expect(uint32_t /*samples*/) {}

  // Makes `state.pixels` current. The next `advance` may be given another state.
  virtual void collect(RenderState& /*state*/) {}

  // Null if it traces none. The launcher must outlive it.
  virtual std::unique_ptr<PhotonTracer> photon_tracer() const { return nullptr; }

  // From now on paths merge with these photons, which must stay as they are until the next call; or with
  // none.
  virtual void merge_with(const PhotonRound* /*round*/) {}

  // Whether `advance` traces photons too. Finding out may take a trial.
  virtual bool traces_photons() { return false; }

  // The instruction set or the device.
  virtual std::string name() const = 0;
};

}  // namespace lambent::transport
