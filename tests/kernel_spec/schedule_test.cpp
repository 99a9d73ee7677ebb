// A spec's steps, unrolled for one API.
#include "bench/kernel/schedule.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "tests/kernel_spec/spec_file.hpp"
#include "tests/support/errors.hpp"

namespace crosskern::user {
namespace {

using test::throws;
using testing::ElementsAre;

class Steps : public SpecFile {
 protected:
  /// A line for each command, as "k 2x4 a b+8 3": its groups and their size, and its arguments.
  std::vector<std::string> commands(const std::string& steps, Dialect api = Dialect::opencl) {
    test::write_file(folder / "k.cu", "\n");
    text = R"(cuda = "k.cu"
        opencl = "k.cl"
        kernel = "k"
        sizes.n = 8
        launch = {items = "n", group = 4}
        argument = [{name = "a", type = "int", role = "inout", length = "n", values = "i"},
                    {name = "b", type = "int", role = "scratch", length = "n"},
                    {name = "c", type = "int", role = "in", length = 2, values = [1, 2]},
                    {name = "room", type = "short", role = "local", length = "group_x"}]
        step = [)" +
           steps + "]";
    const auto spec = read();
    schedule = schedule_of(spec, settings_of(spec).at(0), api);
    std::vector<std::string> lines;
    for (const auto& [call, shape, bindings, copied_bytes] : schedule.commands) {
      auto& line = lines.emplace_back(call ? fmt::format("{} {}x{}", spec.calls[*call].kernel,
                                                         shape.groups.x, shape.group_size.x)
                                           : "copy");
      for (const auto& each : bindings) {
        const bool is_value = each.kind == Binding::Kind::value;
        line += ' ';
        line += is_value ? std::to_string(values<std::int32_t>(each.value).at(0))
                         : spec.arguments[each.slot].name;
        if (each.bytes > 0) line += fmt::format("+{}", each.bytes);
      }
    }
    return lines;
  }

  Schedule schedule;
};

TEST_F(Steps, SwapTheirBuffersAndSeeTheIndex) {
  EXPECT_THAT(commands(R"({loop = "t", range = 3, let.rest = "n - 4 * t", step = [
                            {arguments = ["a", "b", "10 * t"], launch.items = "rest"}, {swap = ["a", "b"]}]},
                          {copy = ["c", {buffer = "a", offset = 7}], count = 1})"),
              ElementsAre("k 2x4 a b 0", "k 1x4 b a 10", "copy c b+28"));
  EXPECT_EQ(schedule.commands.back().copied_bytes, 4U);
  EXPECT_THAT(schedule.last_slots, ElementsAre(1, 0, 2, 3));
}

TEST_F(Steps, NestAndCountDownAsALoopInCDoes) {
  std::vector<std::string> expected;
  for (int i = 7; i > 0; i -= 3) {
    for (int j = 1; j < i; ++j) {
      if (j % 2 == 1) expected.push_back(fmt::format("k 2x4 a {}", 100 * i + j));
    }
  }
  EXPECT_EQ(commands(R"({loop = "i", range = ["n - 1", 0, -3], step = [
                          {loop = "j", range = [1, "i"], step = [{when = "j % 2", arguments = ["a", "100 * i + j"]}]}]})"),
            expected);
}

TEST_F(Steps, TakeWhatIsMostParticularForEachApi) {
  const std::string steps = R"(
      {kernel = "first", arguments = ["a", "room"], launch.group = 2, cuda = {kernel = "own", launch.groups = 7}},
      {only = "opencl", arguments = [{buffer = "c", offset = 1}, "room"]})";
  EXPECT_THAT(commands(steps), ElementsAre("first 4x2 a room+4", "k 2x4 c+4 room+8"));
  EXPECT_THAT(commands(steps, Dialect::cuda), ElementsAre("own 7x2 a room+4"));
  EXPECT_THAT(schedule.is_used, ElementsAre(true, false, false, false));
}

TEST_F(Steps, WithAFaultAreRefusedByName) {
  for (const auto& [steps, words] : std::map<std::string, std::string>{
           {R"({swap = ["a", "d"]})", "no buffer is named 'd'"},
           {R"({swap = ["a", "c"]})", "changes 'c'"},
           {R"({copy = ["a"]})", "[from, to]"},
           {R"({copy = ["a", "b"]})", "no step launches a kernel"},
           {R"({}, {copy = ["a", {buffer = "b", offset = 1}]})", "room for 7"},
           {R"({}, {copy = ["a", {buffer = "a", offset = 3}], count = 4})", "overlap"},
           {R"({arguments = "b"})", "no step on OpenCL takes the output 'a'"},
           {R"({arguments = ["a", "z"]})", "no number is named 'z'"},
           {R"({arguments = ["n / 3"]})", "int32 cannot hold"},
           {R"({arguments = [{buffer = "a", offset = "n"}]})", "outside the 8 elements"},
           {R"({arguments = [{type = "int2", value = 1}]})", "list of 2"},
           {R"({launch = {items = "n", group = [2, 4]}})",
            "only the spec's top-level 'launch' can sweep"},
           {R"({opencl.launch.group = [2, 4]})", "only the spec's top-level 'launch' can sweep"},
           {R"({opencl = {launch.group = 2, defines.B = {value = "group_x"}}})",
            "follows the spec's group"},
           {R"({kernel = "k; #"})", "not a valid kernel name"},
           {R"({lop = "t"})", "'loop'"},
           {R"({loop = "n", range = 2, step = [{}]})", "taken"},
           {R"({loop = "t", range = [0, 1, 0], step = [{}]})", "never end"},
           {R"({loop = "t", range = 1e12, step = [{when = 0}]})", "250000"},
           {R"({loop = "t", range = 2, step = [{}]}, {arguments = "t"})", "no number is named 't'"},
           {R"({when = "n < 0"})", "launches no kernel"}}) {
    EXPECT_TRUE(throws<InputError>([&, &steps = steps] { commands(steps); }, {"k.toml", words}))
        << steps;
  }
}

}  // namespace
}  // namespace crosskern::user
