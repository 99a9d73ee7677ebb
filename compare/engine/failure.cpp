#include "compare/engine/failure.hpp"

#include "compare/engine/trial.hpp"
#include "crosskern/error.hpp"

namespace crosskern::bench {

Failure classify(const std::exception_ptr& exception) {
  try {
    std::rethrow_exception(exception);
  } catch (const ChildFailure& child) {
    return child.failure;
  } catch (const WrongResult& wrong) {
    return {Outcome::wrong, wrong.what(), wrong.error};
  } catch (const Unsupported& error) {
    return {Outcome::unsupported, error.what()};
  } catch (const OutOfMemory& error) {
    return {Outcome::unsupported, error.what()};
  } catch (const CompileError& error) {
    return {Outcome::error, error.what()};
  } catch (const InputError&) {
    throw;
  } catch (const std::bad_alloc&) {
    return {Outcome::unsupported, "the host has no memory left"};
  } catch (const std::exception& error) {
    return {Outcome::error, error.what()};
  }
}

}  // namespace crosskern::bench
