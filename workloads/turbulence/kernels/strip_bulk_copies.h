// A strip's walk on NVIDIA's GPUs from sm_90 on, whose copy engine moves the rows. Both APIs take
// its instructions as PTX. Each helper drives the copies of one array in one direction.

// Helpers below this fetch, and the others send.
#define FETCHERS 16

#ifdef __CUDACC__
#define LOCAL_ADDRESS(pointer) ((unsigned)__cvta_generic_to_shared(pointer))
#else
#define LOCAL_ADDRESS(pointer) ((unsigned)(size_t)(pointer))
#endif

// Workers and helpers reach this barrier from loops of their own, which BARRIER() does not allow.
FORMULA void meet(void) { asm volatile("barrier.sync 0;" ::: "memory"); }

// The copy engine sees an item's accesses to local memory only after this fence.
FORMULA void release_to_copies(void) {
  asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
}

FORMULA void finish_step(void) {
  release_to_copies();
  meet();
}

FORMULA unsigned arrival_of(const Strip* strip, int step) {
  return LOCAL_ADDRESS(strip->shared->arrivals) + 8 * ((unsigned)(step - FIRST_STEP) % FETCH_DEPTH);
}

FORMULA void await_fetches(const Strip* strip, int step) {
  const unsigned parity = (unsigned)(step - FIRST_STEP) / FETCH_DEPTH % 2;
  unsigned has_arrived;
  do {
    asm volatile(
        "{ .reg .pred p; mbarrier.try_wait.parity.shared::cta.b64 p, [%1], %2; selp.u32 %0, 1, 0, "
        "p; }"
        : "=r"(has_arrived)
        : "r"(arrival_of(strip, step)), "r"(parity)
        : "memory");
  } while (!has_arrived);
}

// One helper's copies, from row to row. Sizes and addresses are in bytes.
typedef struct {
  Unsigned64 address;  // Of the next row's first float that is copied
  unsigned row_bytes, bytes;
  unsigned phase, phase_mask;  // The next row lies so far into its slot
  unsigned slot, pitch;        // In local memory, past the columns that are not active
  unsigned first_slot, end_slot;
  int begin_step, end_step;   // The steps that the rows are for
  bool starts_row, ends_row;  // Whether the copies reach the grid's west and east edge
} Stream;

FORMULA void open_stream(const Strip* strip, Ring ring, GLOBAL const void* array, int delay,
                         Stream* stream) {
  const int column_bytes = 4 * ring.width;
  const int begin = strip->begin_x - ring.west, end = strip->end_x + ring.east;
  stream->row_bytes = strip->plan->nx * column_bytes;
  stream->bytes = (end - begin) * column_bytes;
  stream->address =
      (Unsigned64)array + (Signed64)(begin * column_bytes - ring.south * (int)stream->row_bytes);
  stream->phase = 4 * phase_of(strip, ring, array, -ring.south);
  stream->phase_mask = 4 * (ring.period - 1);
  stream->pitch = 4 * ring.pitch;
  stream->first_slot =
      LOCAL_ADDRESS(strip->shared->rings) + 4 * ring.offset + strip->begin_x * column_bytes;
  stream->end_slot = stream->first_slot + ring.slots * stream->pitch;
  stream->slot = stream->first_slot + slot_of(-ring.south, ring.slots) * stream->pitch;
  stream->begin_step = delay - ring.south;
  stream->end_step = ring.width > 0 ? delay + strip->rows + ring.north : stream->begin_step;
  stream->starts_row = strip->x + begin == 0;
  stream->ends_row = strip->x + end == strip->plan->nx;
}

FORMULA Stream stream_of(const Strip* strip, int lane) {
  Ring ring = make_ring(0, 0, 0, 1, 1, 0, 0, 0, 0, 0, 0);
  GLOBAL const void* array = strip->levels;
  int fetcher = 0, sender = FETCHERS;
#define CHOOSE(type, name)                                                          \
  if ((IS_FETCHED(name) && lane == fetcher) || (IS_SENT(name) && lane == sender)) { \
    ring = RING(name);                                                              \
    array = strip->arrays.name;                                                     \
  }                                                                                 \
  fetcher += IS_FETCHED(name);                                                      \
  sender += IS_SENT(name);
  ALL_ARRAYS(CHOOSE)
  Stream stream;
  open_stream(strip, ring, array, lane < FETCHERS ? -ring.lead : ring.lag, &stream);
  return stream;
}

// The part of a row that one bulk copy moves: whole units of 16 bytes.
typedef struct {
  Unsigned64 address;
  unsigned place;  // In local memory
  unsigned bytes;
} Run;

// Moves the floats from `begin` to `end` bytes into `run`, one by one.
FORMULA void copy_floats(Run run, int begin, int end, bool fetches) {
  OUTER_LOOP for (int at = begin; at < end; at += 4) {
    if (fetches) {
      asm volatile(
          "{ .reg .b32 v; ld.global.b32 v, [%1]; st.shared.b32 [%0], v; }" ::"r"(run.place + at),
          "l"(run.address + at)
          : "memory");
    } else {
      asm volatile(
          "{ .reg .b32 v; ld.shared.b32 v, [%0]; st.global.b32 [%1], v; }" ::"r"(run.place + at),
          "l"(run.address + at)
          : "memory");
    }
  }
}

// Gives the stream's run for `step`, which may be empty, and copies the floats beside it. A fetch
// takes up to three floats too many at each end instead, unless they may lie outside the array.
FORMULA Run next_run(Stream* stream, int step, bool fetches) {
  Run run = {stream->address, stream->slot + stream->phase, 0};
  if (step < stream->begin_step || step >= stream->end_step) return run;
  const int low = (int)run.address, bytes = stream->bytes;
  const bool has_room_before = fetches && !(stream->starts_row && step == stream->begin_step);
  const bool has_room_after = fetches && !(stream->ends_row && step == stream->end_step - 1);
  const int begin = has_room_before ? -(low & 15) : -low & 15;
  const int end = begin + ((bytes - begin + (has_room_after ? 15 : 0)) & -16);
  if (begin > 0 || end < bytes) {
    copy_floats(run, 0, begin, fetches);
    copy_floats(run, end, bytes, fetches);
  }
  run.address += (Signed64)begin;
  run.place += begin;
  run.bytes = end - begin;

  stream->address += stream->row_bytes;
  stream->phase = (stream->phase + 4 * ROW_PHASE) & stream->phase_mask;
  stream->slot += stream->pitch;
  if (stream->slot == stream->end_slot) stream->slot = stream->first_slot;
  return run;
}

FORMULA void fetch(Run run, unsigned arrival) {
  asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(arrival),
               "r"(run.bytes)
               : "memory");
  if (run.bytes == 0) return;
  asm volatile(
      "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];" ::
          "r"(run.place),
      "l"(run.address), "r"(run.bytes), "r"(arrival)
      : "memory");
}

FORMULA void send(Run run) {
  if (run.bytes == 0) return;
  asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], %2;" ::"l"(run.address),
               "r"(run.place), "r"(run.bytes)
               : "memory");
  asm volatile("cp.async.bulk.commit_group;" ::: "memory");
}

// After this, the rows that were sent have left their slots.
FORMULA void await_sends(void) { asm volatile("cp.async.bulk.wait_group.read 0;" ::: "memory"); }

#define PREFETCH_END(name) \
  if (IS_SENT(name)) PREFETCH(GLOBAL_ROW(name, row) + cell)

// A step with no TKEMY is shorter than the latency of kept cells. On an H200, asking for them three
// rows ahead gains it 4 to 17%, and costs a step with TKEMY 8%.
FORMULA void prefetch_ends(const Strip* strip, int lane, int step) {
  const int row = step + 3;
  if (!FIXED_FILLS && !HAS(STAGE_TKEMY)) FOR_ENDS(PREFETCH_END)
}

FORMULA void help(const Strip* strip, int lane) {
  Stream stream = stream_of(strip, lane);
  const bool fetches = lane < FETCHERS;
  if (lane < FETCH_DEPTH) {
    asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(arrival_of(strip, lane)),
                 "n"(FETCHERS)
                 : "memory");
  }
  finish_step();
  Ends ends;
  OUTER_LOOP for (int step = FIRST_STEP - FETCH_DEPTH + 1; step < end_step(strip); ++step) {
    const int fetched_step = step + FETCH_DEPTH - 1;
    const Run run = next_run(&stream, fetches ? fetched_step : step, fetches);
    if (fetches && fetched_step < strip->rows) fetch(run, arrival_of(strip, fetched_step));
    if (!fetches) send(run);
    if (SEEKS_ICE) meet();
    if (HAS(STAGE_TKEMY) && step >= FIRST_STEP && step < strip->rows) await_fetches(strip, step);
    tend_columns(strip, lane, step);
    write_ends(strip, lane, step, &ends);
    release_to_copies();
    read_ends(strip, lane, step + 1, &ends);  // After the fence, which would wait for the loads
    prefetch_ends(strip, lane, step);
    await_sends();
    meet();
  }
}

FORMULA void idle_step(void) {
  if (SEEKS_ICE) meet();
  meet();
}

FORMULA void work_step(const Strip* strip, Walk* walk, int step) {
  await_fetches(strip, step);
  if (SEEKS_ICE) {
    find_ice_levels(strip, step);
    meet();
  }
  Gradients gradients[WALK_WIDTH];
  find_gradients(strip, walk, step, gradients);
  finish_row(strip, walk, step, gradients);
  finish_step();
}

FORMULA void work(const Strip* strip) {
  Walk walk;
  Gradients gradients[WALK_WIDTH];
  start_walk(strip, &walk);
  meet();
  EACH(step, FETCH_DEPTH - 1) idle_step();
  OUTER_LOOP for (int step = FIRST_STEP; step < 0; ++step) {
    await_fetches(strip, step);
    find_gradients(strip, &walk, step, gradients);
    idle_step();
  }
  // Taken in pairs, the steps move nothing that the walk carries from register to register. A
  // moist step is too long for that to show.
  OUTER_LOOP for (int step = 0; step < strip->rows; step += IS_MOIST ? 1 : 2) {
    work_step(strip, &walk, step);
    if (IS_MOIST) continue;
    if (step + 1 == strip->rows) break;
    work_step(strip, &walk, step + 1);
  }
  for (int step = strip->rows; step < end_step(strip); ++step) idle_step();
}

FORMULA void walk_strip(const Strip* strip) {
  if (ITEM < WORKERS) {
    work(strip);
  } else {
    help(strip, ITEM - WORKERS);
  }
}
