#pragma once

#include <boost/iostreams/device/back_inserter.hpp>
#include <boost/iostreams/filter/gzip.hpp>
#include <string>

namespace crosskern::test {

inline std::string gzipped(const std::string& bytes) {
  namespace io = boost::iostreams;
  std::string packed;
  auto sink = io::back_inserter(packed);
  io::gzip_compressor compressor{io::gzip::best_speed};
  compressor.write(sink, bytes.data(), std::ssize(bytes));
  compressor.close(sink, std::ios_base::out);
  return packed;
}

}  // namespace crosskern::test
