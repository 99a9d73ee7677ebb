#pragma once

#include "crosskern/array.hpp"
#include "crosskern/buffer.hpp"
#include "crosskern/cache.hpp"
#include "crosskern/context.hpp"
#include "crosskern/device.hpp"
#include "crosskern/error.hpp"
#include "crosskern/hartree.hpp"
#include "crosskern/phases.hpp"
#include "crosskern/program.hpp"
#include "crosskern/queue.hpp"
#include "crosskern/turbulence.hpp"
