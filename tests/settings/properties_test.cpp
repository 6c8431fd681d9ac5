#include "settings/formats/syntax.hpp"
#include "tests/settings/support.hpp"

namespace mirrorlab::settings {
namespace {

using namespace std::string_literals;

class Properties : public SettingsTest {
 protected:
  // Each entry as "line:key=value|".
  std::string read(std::string_view text) {
    std::string all;
    for (const auto& entry : file(text))
      all += std::to_string(entry.where.line) + ":" + entry.key + "=" + entry.value + "|";
    return all;
  }
};

TEST_F(Properties, KeysEndAtTheFirstSeparatorAndValuesKeepTrailingBlanks) {
  EXPECT_EQ(read("a=1\n b : 2 \n\tc 3\nd\ne==5\nf = : 6\ng\\ h\\=i=7\nj\f8"),
            "1:a=1|2:b=2 |3:c=3|4:d=|5:e==5|6:f=: 6|7:g h=i=7|8:j=8|");
  EXPECT_THAT(warnings(), IsEmpty());
}

TEST_F(Properties, LinesEndInAnyOfThreeWays) { EXPECT_EQ(read("a=1\r\n\r\nb=2\rc=3\n"), "1:a=1|3:b=2|4:c=3|"); }

TEST_F(Properties, CommentsAreWholeLinesAndNeverContinue) {
  EXPECT_EQ(read("# one\\\na=1 # two\n  ! three\nb=\"4\""), "2:a=1 # two|4:b=\"4\"|");
}

TEST_F(Properties, AnOddNumberOfBackslashesJoinsTheNextLine) {
  EXPECT_EQ(read("a=1,\\\r\n   #2\nb=3\\\\\nc=4\\\n\nd=5\\"), "1:a=1,#2|3:b=3\\|4:c=4|6:d=5|");
}

TEST_F(Properties, EscapesAreDecoded) {
  EXPECT_EQ(read(R"(a=\t\n\u0041\u00e9\u20AC\\)"), "1:a=\t\nAé€\\|");
  EXPECT_THAT(error_of([&] { file("\nlog.dirs=C:\\users"); }), StartsWith("f:2: \\u is not followed"));
  EXPECT_THAT(error_of([&] { file("a=\\u12"); }), StartsWith("f:1: \\u is not followed"));
}

TEST_F(Properties, ALineThatIsAdvisedSetsItsValue) {
  for (const std::string value : {" a", "\ta", "a\rb\nc", "a\\"})
    EXPECT_EQ(read(setting_line(Syntax::properties, "k", value)), "1:k=" + value + "|");
}

TEST_F(Properties, OtherBackslashesVanishWithAWarning) {
  EXPECT_EQ(read(R"(topics=a\.b\d+)"), "1:topics=a.bd+|");
  EXPECT_THAT(warnings(), ElementsAre(AllOf(StartsWith("f:1:"), HasSubstr("write each backslash twice"))));
}

TEST_F(Properties, TheLastDuplicateWins) {
  EXPECT_EQ(read("acks=1\nb=2\nacks=0"), "2:b=2|3:acks=0|");
  EXPECT_THAT(warnings(), ElementsAre(StartsWith("f:1: acks is set again on line 3")));
}

TEST_F(Properties, BlanksBesideAnArrowEndTheKey) {
  EXPECT_EQ(read("A -> B.enabled=true"), "1:A=-> B.enabled=true|");
  EXPECT_THAT(warnings(), ElementsAre(HasSubstr("a blank beside ->")));
}

TEST_F(Properties, AByteOrderMarkHidesTheFirstKeyAsItDoesFromJava) {
  const auto producer = resolve_producer(newest_client(), file("\xEF\xBB\xBFlinger.ms=70\nbatch.size=9"), warnings_);
  EXPECT_EQ(producer.linger, 5ms);
  EXPECT_EQ(producer.batch_size, 9);
  EXPECT_THAT(warnings(), ElementsAre(AllOf(StartsWith("f:1:"), HasSubstr("byte-order mark"), HasSubstr("linger.ms"))));
}

TEST_F(Properties, AByteOrderMarkBeforeACommentOrAnEmptyLineIsHarmless) {
  for (const char* first : {"\xEF\xBB\xBF# note", "\xEF\xBB\xBF", "\xEF\xBB\xBF  !note"}) {
    EXPECT_EQ(read(first + "\r\na=1"s), "2:a=1|");
    EXPECT_THAT(warnings(), IsEmpty());
  }
}

TEST_F(Properties, AnErrorBlamesTheByteOrderMarkOnlyIfItIsTheCause) {
  const auto error = [&](const std::string& rest) {
    return error_of(
        [&] { resolve_producer(newest_client(), file("\xEF\xBB\xBFrequest.timeout.ms=1000\n" + rest), warnings_); });
  };
  EXPECT_THAT(error("delivery.timeout.ms=5000"), StartsWith("f:1: the file starts with a byte-order mark"));
  EXPECT_THAT(error("acks=2"), AllOf(StartsWith("f:2: acks=2"), Not(HasSubstr("byte-order"))));
}

TEST_F(Properties, Utf16AndBinaryFilesAreRefused) {
  EXPECT_THAT(error_of([&] {
                file(
                    "\xFF\xFE"
                    "a\0=\0"s);
              }),
              HasSubstr("UTF-16"));
  EXPECT_THAT(error_of([&] { file("\0a\0=\0b"s); }), HasSubstr("UTF-16"));
  EXPECT_THAT(error_of([&] { file("PK\3\4\0\0"s); }), HasSubstr("binary"));
}

TEST_F(Properties, NoMessageRepeatsASecretThatASlipHasMoved) {
  const auto producer = resolve_producer(newest_client(), file(R"(ssl.key.password=hush\hush
ssl.key.password=hush
sasl.jaas.confg=Login required password="hush";
ssl.keystore.key=-----BEGIN PRIVATE KEY-----
MIIEvQhush9w0BAQEFAASC+KcwggSjAgEAAoIBAQC7
hushAQAB==
hush
)"),
                                         warnings_);
  EXPECT_EQ(warnings().size(), 6);
  EXPECT_THAT(warnings(), testing::Each(Not(HasSubstr("hush"))));
  EXPECT_THAT(producer.origins, IsEmpty());
  EXPECT_THAT(
      error_of([&] { resolve_producer(newest_client(), file("batch.size=1\\\nssl.key.password=hush"), warnings_); }),
      AllOf(StartsWith("f:1: batch.size is not valid"), Not(HasSubstr("hush"))));
}

}  // namespace
}  // namespace mirrorlab::settings
