#include "compare/engine/failure.hpp"

#include "crosskern/compare.hpp"

namespace crosskern::engine {

Failure classify(const std::exception_ptr& exception, bool is_screening) {
  try {
    std::rethrow_exception(exception);
  } catch (const WrongResult& wrong) {
    return {Outcome::wrong, wrong.what(), wrong.error};
  } catch (const Unsupported& error) {
    return {Outcome::unsupported, error.what()};
  } catch (const OutOfMemory& error) {
    return {.outcome = Outcome::unsupported, .reason = error.what(), .lacks_memory = true};
  } catch (const std::bad_alloc&) {
    return {.outcome = Outcome::unsupported,
            .reason = "the host has no memory left",
            .lacks_memory = true};
  } catch (const CompileError& error) {
    return {.reason = error.what(), .is_input_at_fault = is_screening};
  } catch (const InputError& error) {
    return {.reason = error.what(), .is_input_at_fault = true};
  } catch (const std::exception& error) {
    return {.reason = error.what()};
  } catch (...) {
    return {.reason = "it threw something that is not a std::exception"};
  }
}

}  // namespace crosskern::engine
