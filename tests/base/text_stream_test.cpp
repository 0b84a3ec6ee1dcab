#include "ocltune/base/text_stream.hpp"

#include <doctest/doctest.h>

#include <vector>

#include "ocltune/base/files.hpp"

using namespace ocltune;

TEST_CASE("lines are the same wherever the pieces end") {
  for (const std::string_view text : {"ab\n\ncd", "ab\r\n\r\ncd\r\n", "ab\r\rcd\r"}) {
    for (std::size_t cut = 4; cut < text.size(); ++cut) {
      const std::vector<std::string_view> pieces = {text.substr(0, cut), text.substr(cut)};
      std::size_t next = 0;
      LineReader reader([&] { return next < pieces.size() ? pieces[next++] : ""; });
      std::string lines;
      while (reader.advance()) lines += std::string(reader.text()) + "/";
      CHECK_MESSAGE(lines == "ab//cd/", cut);
    }
  }
}

TEST_CASE("a gzip file that is too large is refused early, and one that is cut off says so") {
  const TemporaryFolder folder;
  write_file(folder.path("x.gz"), {std::string(40 * mebibyte, 'a')});
  std::size_t seen = 0;
  const auto note = [&](std::string_view text, std::string_view) { seen = text.size(); };
  CHECK_THROWS_WITH(read_text(folder.path("x.gz"), 24 * mebibyte, note),
                    doctest::Contains("limit of 24 MiB"));
  CHECK(seen < 16 * mebibyte);
  CHECK(read_text(folder.path("x.gz"), 40 * mebibyte).size() == 40 * mebibyte);

  std::string cut = read_bytes(folder.path("x.gz"), mebibyte);
  cut.resize(cut.size() / 2);
  cut += "\x7F\x7F\x7F\x7F";
  CHECK_THROWS_WITH(read_text(folder.write("cut.gz", cut), 64 * mebibyte),
                    doctest::Contains("cannot read"));
}
