#pragma once

#include "math/vector.h"

namespace lambent::kernel {

inline constexpr uint32_t kPassesPerBlock = 32;

// An automaton of light path expressions. A path holds the states of several in one word per colour
// channel, each in its own bits; state 0 can match no more.
struct Automaton {
  uint32_t shift, mask;
  // Into `automaton_rows`: the next state by [state][scatter class], and a bit for each pass that accepts, by
  // [block of passes][state][terminal class].
  uint32_t first_next, first_accept;
  uint32_t first_pass, block_count, block_size;  // The first pass of its first block.
  uint32_t scatter_classes, terminal_classes;
};

// The controls on direct and indirect light are an automaton of their own, in the lowest bits of each word.
// It accepts nothing: each state has a gain.
inline constexpr uint32_t kControlStates = 16;
inline constexpr uint32_t kFirstIndirectState = 8;

// One trip over an iteration's samples. The first makes the beauty and nearly always every pass too.
// Another repeats the same paths for passes that need other rules, or whose automata did not fit.
struct Sweep {
  uint32_t first_automaton, automaton_count;
  uint32_t start_states;
  uint32_t albedo_class, user_end_class, backdrop_class;  // Terminal classes that no light has.
  // The visibility bits of the lobes that find lights by aiming at them alone: their own rays would
  // disagree, once shadow rays see other objects than they do.
  uint32_t aims_only;
  float clamp;
  float sign;           // Of what it adds to passes.
  uint32_t first_gain;  // Into `automaton_rows`: the bits of floats, by [channel][state of the controls].
  bool has_controls;    // They are then its first automaton.
  bool is_plain;        // It counts light as the beauty does.
  bool is_beauty;
  bool collects_albedo;
  bool unoccluded;
  bool unweighted;     // Paths forget their throughput at each bounce.
  bool unit_backdrop;  // A ray that leaves the scene finds a background of 1.
  bool shows_holdouts;
  bool is_bare;  // It lights the shadow catchers as they would be without the ordinary objects.
};

enum class Role : uint32_t { kOrdinary, kHoldout, kCatcher };

// The sums that shadow catchers need, which follow those of the light passes.
enum CatcherSum : uint32_t {
  kKeptLight,   // Reaches a catcher past the ordinary objects.
  kAddedLight,  // Reaches it from them.
  kBareLight,   // Would reach it without them.
  kCatcherCoverage,
  kPlateLight,  // Is behind everything, if the scene is composited.
  kCatcherSumCount,
};

// How an object takes part in passes and compositing.
template <class F>
struct alignas(kRecordAlignment<F>) Rules {
  // Into `event_classes`: the scatter class of its albedo as a user lobe, then those of its lobes.
  Uint<F> first_class;
  Uint<F> role;
  Uint<F> link_column;  // Into an emitter's row of `links`.
  Uint<F> flags;
};

// The flags of Rules and of Emitter.
inline constexpr uint32_t kCastsNoShadows = 1;  // Among objects, only glass is marked.
inline constexpr uint32_t kIsOrdinaryObject =
    2;  // Not a part of the real place, so a catcher counts its light as added.
inline constexpr uint32_t kGivesNoDirect = 4, kGivesNoIndirect = 8;  // Of an emitter.

// The same, for what gives light.
template <class F>
struct alignas(kRecordAlignment<F>) Emitter {
  Uint<F> terminal_class;
  Uint<F> visibility;
  Uint<F> link_row;
  Uint<F> flags;
};

enum class ProbeKind : uint32_t {
  kAlbedo,
  kNormal,
  kUv,
  kOcclusion,
  kTexture,
  kAttribute,
  kCoverageById,
  // The rest are taken once, at the pixel's centre.
  kDepth,
  kDistance,
  kPosition,
  kId,
  kMotion,
  // No stage fills these: their dots are drawn from the caches.
  kCachePoints,
  kPhotons,
};

// A pixel of kCoverageById holds this many pairs of an id and its coverage.
inline constexpr uint32_t kCoverageSlots = 8;
// Probes stop here: they are long since clean, and their sums are floats.
inline constexpr uint32_t kMostProbeSamples = 4096;

// A pass of data about what the camera sees.
struct Probe {
  ProbeKind kind;
  uint32_t layer, channels;
  uint32_t source;  // A texture, or the first of a row per vertex in `attributes` or per object in `ids`.
};

}  // namespace lambent::kernel
