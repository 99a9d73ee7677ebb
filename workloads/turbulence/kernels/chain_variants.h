// What each variant of the chain kernel runs.
#ifdef WALK_WIDTH
// The host chooses it for strips, and for some tiles.
#elif defined(BRUVAIS) || defined(BRUVAIS_MOIST) || defined(TKEMY)
#define WALK_WIDTH 1
#else
// If the active columns end on the first of a pair, the second is the inactive column that STRAIN
// needs on every side, and can be read.
#define WALK_WIDTH 2
#endif

#if defined(SPLIT_STRAIN)
#define STAGES STAGE_STRAIN
#elif defined(FULL_STRAIN)
#define STAGES (STAGE_STRAIN | STAGE_FULL)
#elif defined(BRUVAIS) || defined(BRUVAIS_MOIST)
#define STAGES STAGE_BRUVAIS
#elif defined(TKEMY)
#define STAGES STAGE_TKEMY
#elif defined(OPTION_1) || defined(OPTION_1_MOIST)
#define STAGES (STAGE_STRAIN | STAGE_BRUVAIS | STAGE_HORIZONTAL | STAGE_TKEMY)
#elif defined(OPTION_2) || defined(OPTION_2_MOIST)
#define STAGES (STAGE_STRAIN | STAGE_BRUVAIS | STAGE_MIXING)
#else
#define STAGES (STAGE_STRAIN | STAGE_FULL | STAGE_BRUVAIS | STAGE_MIXING)
#endif

#if defined(BRUVAIS_MOIST) || defined(OPTION_1_MOIST) || defined(OPTION_2_MOIST) || \
    defined(OPTION_3_MOIST)
#define IS_MOIST 1
#else
#define IS_MOIST 0
#endif

// The steps that spill under ocloc 22.43: on Arc the moist ones and the strips of option 1 with a
// tracer, and all on Ponte Vecchio, whose narrowest sub-groups have 16 items.
#if defined(OPTION_1_MOIST) || defined(OPTION_2_MOIST) || defined(OPTION_3_MOIST)
#define STEP_REGISTERS DOUBLED_REGISTERS
#elif defined(OPTION_1) && defined(FIELDS_ARE_LOCAL) && HAS_TRACER
#define STEP_REGISTERS DOUBLED_REGISTERS
#elif CROSSKERN_SUB_GROUP_SIZE > 8 && (defined(OPTION_1) || defined(OPTION_2) || defined(OPTION_3))
#define STEP_REGISTERS DOUBLED_REGISTERS
#else
#define STEP_REGISTERS
#endif

#define QUICK_MIXING

#define HAS(stage) ((STAGES & (stage)) != 0)
#define HAS_SITES HAS(~(STAGE_STRAIN | STAGE_FULL))
#define HAS_CLOSURE HAS(STAGE_TKEMY | STAGE_MIXING)

// The host turns this off where the tracers' coefficient is not wanted. A prebuilt step serves both
// kinds.
#ifndef HAS_TRACER
#define HAS_TRACER HAS(STAGE_HORIZONTAL | STAGE_MIXING)
#endif

#define EACH_COEFFICIENT(ACTION)                                         \
  if (HAS(STAGE_HORIZONTAL | STAGE_MIXING)) ACTION(horizontal_momentum); \
  if (HAS_CLOSURE) ACTION(vertical_momentum);                            \
  if (HAS_CLOSURE) ACTION(vertical_scalar);                              \
  if (HAS(STAGE_MIXING)) ACTION(richardson);                             \
  if (HAS(STAGE_TKEMY)) ACTION(vertical_tke);                            \
  if (HAS_TRACER) ACTION(horizontal_tracer)

#define EACH_DEFORMATION(ACTION)                         \
  if (HAS(STAGE_STRAIN)) ACTION(horizontal_deformation); \
  if (HAS(STAGE_STRAIN)) ACTION(vertical_deformation)
