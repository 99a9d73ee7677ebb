#pragma once

#define CROSSKERN_API __attribute__((visibility("default")))
