#include <gmock/gmock.h>

#include <fstream>
#include <sstream>

#include "lpe/automaton.h"
#include "lpe/explain.h"
#include "support/files.h"

namespace lambent::lpe {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::ThrowsMessage;

// Rows are dialect, expression, path and verdict. Returns how many there were.
int run_cases(std::istream& rows, char separator) {
  int count = 0;
  for (std::string dialect, text, path, expected; std::getline(rows >> std::ws, dialect, separator) &&
                                                  std::getline(rows, text, separator) &&
                                                  std::getline(rows, path, separator) && rows >> expected;) {
    if (dialect == "dialect") continue;
    const Path events = parse_path(path);
    std::string verdict = "error", message;
    try {
      verdict = matches(parse(text, parse_dialect(dialect)), events) ? "match" : "no";
    } catch (const Error& error) {
      message = error.what();
    }
    EXPECT_EQ(verdict, expected) << dialect << " " << text << " on " << path << "\n" << message;
    ++count;
  }
  return count;
}

TEST(LpeLanguage, PassesTheConformanceCases) {
  SKIP_WITHOUT_CORPUS();
  std::ifstream rows(testing::corpus_folder() / "lpe/cases.tsv");
  EXPECT_EQ(run_cases(rows, '\t'), 400);
}

TEST(LpeLanguage, ReadsEachDialect) {
  std::istringstream rows(R"(
    heckbert/LGGDE/C TD RG TG Ld/match
    heckbert/LGDE|ESVL/C RS VG O/match
    heckbert/L'a'E/C La/error
    heckbert/^LE/C La/error
    iray/^(LDE)/C RD A/no
    iray/^(LDE)/C U2 La/no
    iray/^^LGE/C RG La/match
    iray/E.[^LeLp]/C RD O/match
    iray/E.[^LeLp]/C RD Ld/no
    iray/E.<L.'key'>/C RD La/error
    iray/a: LGE, b: ^$a, $b & L.E/C TD B/match
    iray/a: LGE, E$a/C TD B/error
    iray/EGL;ET*/C RG B/match
    iray/EG{1025}L/C La/error
    osl/C.*/C RD A/no
    osl/C.[^L]/C RD A/no
    osl/C<...'coat'>.*/C RG:coat:car B/match
    osl/C<RG'a''b'>L/C RG:a La/no
    osl/C[^RD]L/C TD La/no
    osl/! C <Ts>* B/C Ts Ts B/match
    osl/C<>L/C La/error
    osl/C()L/C La/error
    arnold/C<RS>L/C RG La/match
    arnold/C<TS>L/C Ts La/match
    karma/C<RG>L/C RS La/match
    karma/shadow;CGL/C RD La/no
    renderman/CO/C Le/match
    renderman/CL/C La/no
    renderman/C.*/C RD La/no
    renderman/C[^U2]L/C U3 La/no
    renderman/CGL/C RG La/error
    renderman/holdouts;C.L/C TG3!:x B/match)");
  EXPECT_EQ(run_cases(rows, '/'), 32);
}

TEST(LpeLanguage, DetectsTheDialect) {
  for (const char* text : {"lpe:CDL", "noclamp;CDL", "CD2L", "CUL", "color lpe:diffuse"}) {
    EXPECT_EQ(parse(text).dialect, Dialect::kRenderMan) << text;
  }
  for (const char* text : {"LDE", "myUD1: L'CU'E", "lpexpr=EL;ET*"}) {
    EXPECT_EQ(parse(text).dialect, Dialect::kIray) << text;
  }
  for (const char* text : {"CG'E'L", "shadow;CDL", "!CL"}) EXPECT_FALSE(parse(text).ambiguous) << text;
  EXPECT_TRUE(parse("unoccluded;CD{2}L").ambiguous);
}

TEST(LpeLanguage, ExposesNamesPrefixesAndAlpha) {
  const auto outputs = parse_outputs("one: L'b''a'E;ET*Le, ^$one");
  ASSERT_EQ(outputs.size(), 2u);
  EXPECT_EQ(outputs[0].name, "one");
  EXPECT_EQ(outputs[0].alpha_text, "ET*Le");
  EXPECT_THAT(outputs[1].labels, ElementsAre("a", "b"));
  EXPECT_TRUE(parse("lpe:shadowcollector").prefixes.shadows);
}

TEST(LpeLanguage, ErrorsPointAtTheColumn) {
  EXPECT_THAT([] { parse("C'é'?L"); }, ThrowsMessage<Error>(HasSubstr(
                                           "osl, column 5: '?' cannot stand here; it belongs to heckbert and "
                                           "iray, so write {0,1}\n  C'é'?L\n      ^")));
}

TEST(LpeLanguage, RefusesInputPastItsLimits) {
  EXPECT_THAT([] { parse(std::string(9000, '(')); }, ThrowsMessage<Error>(HasSubstr("nested")));
  EXPECT_THAT([] { parse(std::string(99000, 'C')); }, ThrowsMessage<Error>(HasSubstr("limit")));
  std::string doubling = "n0: LE";
  for (int i = 0; i < 60; ++i) doubling += fmt::format(", n{}: $n{} | $n{}", i + 1, i, i);
  EXPECT_THAT([&] { parse(doubling); }, ThrowsMessage<Error>(HasSubstr("too large")));
}

TEST(LpeLanguage, PathsSurviveTheNotation) {
  const char* text = "C RD TS8!:glass:car U12 Ts LpG:key";
  EXPECT_EQ(to_string(parse_path(text)), text);
  for (const char* bad : {"", "C RD", "RD La", "C R La", "C RD5 La", "C Rs La", "C La La", "C La:"}) {
    EXPECT_THROW(parse_path(bad), Error) << bad;
  }
}

std::vector<std::string> warnings_of(const char* text, const char* scene) {
  const Path events = parse_path(scene);
  Warnings warnings;
  check(parse(text), std::span(events).subspan(1), {}, warnings);
  return warnings.messages();
}

TEST(LpeLanguage, WarnsOfLikelyMistakes) {
  for (const char* text : {"CG", "CGL|CSL", "CG<L'key'>", "LpE"}) {
    EXPECT_THAT(warnings_of(text, "C RD La:key"), ElementsAre(HasSubstr("no path"))) << text;
  }
  EXPECT_THAT(warnings_of("E.*<L'kei'>", "C RD La:key"), ElementsAre(HasSubstr("did you mean 'key'")));
  EXPECT_THAT(warnings_of("C.*L", "C RD O"), ElementsAre(HasSubstr("emissive objects")));
  EXPECT_THAT(warnings_of("CSL", "C RG La"), ElementsAre(HasSubstr("takes the path C RG La")));
  EXPECT_THAT(warnings_of("L(D|S)*E", "C RG La"), ElementsAre(HasSubstr("glossy")));
  for (const char* text : {"CDL", "La.*E", "L.*E"}) EXPECT_THAT(warnings_of(text, "C RD RG La"), IsEmpty());
  EXPECT_THAT(warnings_of("Lp.*E", "C RD RG La"), ElementsAre(HasSubstr("nothing in this scene")));
}

TEST(LpeLanguage, ExplainsWithExamples) {
  EXPECT_THAT(explain(parse("L<RD>E")),
              HasSubstr("the camera, then an event that is reflected and diffuse, then an emitter\n"
                        "Takes:\n  C RD La\n  C RD Lp\nLeaves:\n  C La\n"));
}

}  // namespace
}  // namespace lambent::lpe
