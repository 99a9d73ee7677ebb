#pragma once
// What a grid's integral, set beside its atoms, says about how to read it.

#include <algorithm>
#include <cmath>
#include <vector>

#include "formats/grid.hpp"

namespace crosskern::formats {

/// How far a periodic density's charge may be from a whole number. A step of 0.1 Bohr with six
/// decimals makes the volume uncertain by 1.5e-5. The cap keeps a large number from always passing.
inline double charge_tolerance(double charge) {
  return std::min(2e-3 + 2e-5 * std::abs(charge), 0.02);
}

/// Zero does not count, since it is zero in every unit.
inline bool is_whole(double charge) {
  return std::round(charge) != 0 &&
         std::abs(charge - std::round(charge)) <= charge_tolerance(charge);
}

/// The electrons that a file's atoms have when they are neutral.
class NeutralAtoms {
 public:
  explicit NeutralAtoms(const std::vector<Atom>& atoms)
      : count_{static_cast<double>(atoms.size())} {
    for (const auto& atom : atoms) {
      electrons_ += atom.number;
      valence_ += atom.charge;
    }
  }

  /// Whether no ion of these atoms has that charge. A lone hydrogen is a writer's placeholder.
  [[nodiscard]] bool cannot_hold(double charge) const {
    return electrons_ > 1 && std::abs(charge) > 1.5 * electrons_ + 8;
  }

  /// Whether the charge is within `fraction` of all their electrons, or of their valence.
  [[nodiscard]] bool have(double charge, double fraction) const {
    const auto is_near = [&](double count) {
      return count > 1 && std::abs(std::abs(charge) - count) <= fraction * count;
    };
    return is_near(electrons_) || is_near(valence_);
  }

  /// Whether the charge could be that of their valence electrons, or of more of them.
  [[nodiscard]] bool could_have(double charge) const {
    return electrons_ > 1 && charge >= 2 * count_ && charge <= 1.1 * electrons_;
  }

 private:
  double count_;
  double electrons_ = 0;
  double valence_ = 0;
};

}  // namespace crosskern::formats
