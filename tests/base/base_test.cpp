#include <gtest/gtest.h>

#include <cmath>
#include <limits>

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/java_hash.hpp"
#include "base/random.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "base/version.hpp"

namespace mirrorlab {
namespace {

TEST(Errors, GiveThePlaceTheCauseAndTheFix) {
  EXPECT_STREQ(InputError({"a.yaml", 3}, "no unit", "write 5 s").what(), "a.yaml:3: no unit; fix: write 5 s");
  EXPECT_STREQ(InputError({"--set", 0}, "no unit", "").what(), "--set: no unit");
  EXPECT_STREQ(InputError({}, "no unit", "").what(), "no unit");
  EXPECT_EQ(InputError({"a.yaml", 3}, "no unit", "").diagnostic().where.line, 3);
}

TEST(Errors, ABrokenInvariantEndsTheRun) {
  EXPECT_NO_THROW(ensure(true, "holds"));
  EXPECT_THROW(ensure(false, "holds"), RunError);
}

TEST(Units, RoundToTheNanosecondAndSaturate) {
  EXPECT_EQ(from_seconds(0.3), 300ms);
  EXPECT_EQ(from_seconds(-0.3), -300ms);
  EXPECT_EQ(from_seconds(1e300), forever);
  EXPECT_EQ(from_millis(1500), 1500ms);
  EXPECT_EQ(from_millis(std::numeric_limits<std::int64_t>::max()), forever);
  EXPECT_EQ(from_millis(std::numeric_limits<std::int64_t>::min()), -forever);
  EXPECT_EQ(scaled(forever, 2), forever);
  EXPECT_EQ(transfer_time(500, 1000), 500ms);
}

TEST(Format, PicksTheUnitAfterRounding) {
  EXPECT_EQ(format_seconds(0), "0 s");
  EXPECT_EQ(format_duration(12340us), "12.3 ms");
  EXPECT_EQ(format_seconds(0.9999), "1 s");
  EXPECT_EQ(format_seconds(-0.25), "-250 ms");
  EXPECT_EQ(format_duration(30min), "30 min");
  EXPECT_EQ(format_duration(7 * 24h), "7 d");
  EXPECT_EQ(format_bytes(999), "999 B");
  EXPECT_EQ(format_bytes(999'900), "1 MB");
  EXPECT_EQ(format_bytes(2e15), "2000 TB");
  EXPECT_EQ(format_rate(2.5e6), "2.5 MB/s");
}

TEST(Format, CountsInFull) {
  EXPECT_EQ(format_count(999), "999");
  EXPECT_EQ(format_count(1048576), "1,048,576");
  EXPECT_EQ(format_count(-100000), "-100,000");
  EXPECT_EQ(counted(1, "task"), "1 task");
  EXPECT_EQ(counted(0, "task"), "0 tasks");
  EXPECT_EQ(counted(2000, "batch"), "2,000 batches");
}

TEST(JavaHash, OverflowsAsJavasDoes) {
  EXPECT_EQ(java_hash(""), 0U);
  EXPECT_EQ(java_hash("hello"), 99162322U);
  EXPECT_EQ(java_hash("polygenelubricants"), 0x80000000U);
}

TEST(Text, TrimsSplitsAndJoins) {
  EXPECT_EQ(trim(" \ta b\r\n"), "a b");
  EXPECT_EQ(trim("é"), "é");
  EXPECT_EQ(lowercase("AcKs"), "acks");
  EXPECT_EQ(split("a, b,,", ','), (std::vector<std::string>{"a", "b", "", ""}));
  EXPECT_EQ(join({"", "a", "b"}, "|"), "|a|b");
}

TEST(Text, AnIntegerIsTheWholeText) {
  EXPECT_EQ(parse_integer("+4"), 4);
  EXPECT_EQ(parse_integer("-1"), -1);
  for (const auto* text : {"", "+", "+-1", "4 # four", "1.0", "0x10", "9223372036854775808"}) {
    EXPECT_EQ(parse_integer(text), std::nullopt) << text;
  }
}

TEST(Text, SuggestsOnlyWhatIsClose) {
  const std::vector<std::string> keys{"linger.ms", "tasks.max", "acks"};
  EXPECT_EQ(nearest("lingre.ms", keys), "linger.ms");
  EXPECT_EQ(nearest("max_tasks", keys), "tasks.max");
  EXPECT_EQ(nearest("ACKS", keys), "acks");
  EXPECT_EQ(nearest("retries", keys), std::nullopt);
}

TEST(Versions, WithoutAPatchMeanTheLastOfTheirLine) {
  EXPECT_GT(Version::parse("3.0").value(), Version::parse("3.0.2").value());
  EXPECT_LT(Version::parse("2.8").value(), Version::parse("2.10").value());
  EXPECT_EQ(Version::parse("3.9").value().text(), "3.9");
  EXPECT_EQ(Version::parse("3.9.0").value().text(), "3.9.0");
  for (const auto* text : {"", "3", "3.x", "3.-1", "1.2.3.4"}) EXPECT_FALSE(Version::parse(text)) << text;
}

TEST(RandomStreams, DependOnSeedAndNameAlone) {
  EXPECT_EQ(Random(1, "a").next(), Random(1, "a").next());
  EXPECT_NE(Random(1, "a").next(), Random(2, "a").next());
  EXPECT_NE(Random(1, "a").next(), Random(1, "b").next());
  Random used(1, "a");
  used.next();
  EXPECT_EQ(used.fork("part").next(), Random(1, "a").fork("part").next());
}

TEST(RandomStreams, CoverTheirRangesAndStayWithinThem) {
  Random random(1, "ranges");
  std::vector<int> hits(4);
  for (int draw = 0; draw < 4000; ++draw) {
    ++hits.at(static_cast<std::size_t>(random.below(4)));
    const auto time = random.between(1s, 2s);
    ASSERT_TRUE(time >= 1s && time <= 2s);
  }
  for (const int count : hits) EXPECT_NEAR(count, 1000, 110);
}

TEST(RandomStreams, PoissonHasItsMeanAsItsVariance) {
  constexpr int draws = 20000;
  for (const double mean : {0.1, 20.0, 5000.0}) {
    Random random(1, "poisson");
    double sum = 0;
    double squares = 0;
    for (int draw = 0; draw < draws; ++draw) {
      const double deviation = static_cast<double>(random.poisson(mean)) - mean;
      sum += deviation;
      squares += deviation * deviation;
    }
    EXPECT_NEAR(sum / draws, 0, 4 * std::sqrt(mean / draws));
    EXPECT_NEAR(squares / draws, mean, 0.1 * mean);
  }
}

}  // namespace
}  // namespace mirrorlab
