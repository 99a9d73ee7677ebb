#pragma once
// EXPECT_TRUE(throws<InputError>([&] { ... }, {"words", "of the message"}));

#include <gtest/gtest.h>

#include <exception>
#include <functional>
#include <string>
#include <vector>

#include "crosskern/error.hpp"

namespace crosskern::test {

/// Succeeds if `action` throws an `Expected` whose message holds each of `words`.
template <class Expected>
testing::AssertionResult throws(const std::function<void()>& action,
                                const std::vector<std::string>& words = {}) {
  try {
    action();
  } catch (const Expected& error) {
    const std::string message = error.what();
    for (const auto& word : words) {
      if (message.find(word) == std::string::npos) {
        return testing::AssertionFailure() << "the message lacks '" << word << "': " << message;
      }
    }
    return testing::AssertionSuccess() << message;
  } catch (const std::exception& error) {
    return testing::AssertionFailure() << "the exception has another type: " << error.what();
  }
  return testing::AssertionFailure() << "nothing was thrown";
}

}  // namespace crosskern::test
