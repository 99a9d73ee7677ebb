#pragma once
/// @file
/// The attribute that exports a name from the shared library.

#define CROSSKERN_API __attribute__((visibility("default")))
