// The Coulomb kernel and the seven sums along one line of the third axis. It needs
// workloads/hartree/formulas/hartree.h, whose units it shares.
//
// There G = across + u axis, where `across` is normal to the unit vector `axis`. All seven sums
// then follow from three moments of u.

typedef struct {
  Wave axis;                    // Along b3
  Wave across1, across2;        // The parts of b1 and b2 that are normal to it
  Real along1, along2, along3;  // The parts of b1, b2 and b3 along it
} Frame;

typedef struct {
  Wave across;
  Real across2;  // The squared length of `across`
  Real along;    // u at m3 = 0
} Line;

typedef struct {
  Real zeroth, first, second;
} Moments;

FORMULA Line line_of(const Frame* frame, int m1, int m2) {
  const Real x = (Real)m1;
  const Real y = (Real)m2;
  const Wave across = {x * frame->across1.x + y * frame->across2.x,
                       x * frame->across1.y + y * frame->across2.y,
                       x * frame->across1.z + y * frame->across2.z};
  const Line line = {across, squared(across), x * frame->along1 + y * frame->along2};
  return line;
}

// `re` and `im` are a slot's Fourier coefficient over G^2.
FORMULA void add_moments(Moments* moments, Real u, Real re, Real im) {
  const Real weight = re * re + im * im;
  const Real weighted = weight * u;
  moments->zeroth += weight;
  moments->first += weighted;
  moments->second += weighted * u;
}

FORMULA Sums sums_of(const Frame* frame, Line line, Moments moments, Real copies) {
  const Real zeroth = copies * moments.zeroth;
  const Real first = copies * moments.first;
  const Real second = copies * moments.second;
  const Wave p = line.across;
  const Wave e = frame->axis;
  // The weighted sums of G, and of u G.
  const Wave g = {p.x * zeroth + e.x * first, p.y * zeroth + e.y * first,
                  p.z * zeroth + e.z * first};
  const Wave ug = {p.x * first + e.x * second, p.y * first + e.y * second,
                   p.z * first + e.z * second};
  const Sums sums = {{line.across2 * zeroth + second, p.x * g.x + e.x * ug.x,
                      p.y * g.y + e.y * ug.y, p.z * g.z + e.z * ug.z, p.x * g.y + e.x * ug.y,
                      p.x * g.z + e.x * ug.z, p.y * g.z + e.y * ug.z}};
  return sums;
}
